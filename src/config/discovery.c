#include "config/discovery.h"

#include <strings.h>

#include "base/file.h"
#include "base/map.h"
#include "project/config_name.h"

ConfigFile config_file_at(Arena *arena, const char *path) {
    static const char *const usual[] = {"config", "yaml", "yml", "json"};
    Text subject = {0};
    for (const char *word = path_name(path); *word;) {
        size_t length = strcspn(word, ".-_");
        const char *alone = arena_substring(arena, word, length);
        if (!strings_contain((Strings){usual, COUNT_OF(usual)}, alone) && !dialect_has_word(alone))
            text_append(&subject, word, length);
        word += length + (word[length] != '\0');
    }
    return (ConfigFile){.path = path, .subject = text_finish(&subject, arena), .dialect = dialect_of_file(path)};
}

bool config_file_names(Arena *arena, const ConfigFile *file, const Contract *contract) {
    if (!*file->subject) return false;
    if (strcasecmp(file->subject, config_file_at(arena, contract->name).subject) == 0) return true;
    const char *source = path_name(contract->source_name);
    return strcasecmp(file->subject,
                      config_file_at(arena, arena_substring(arena, source, strcspn(source, "."))).subject) == 0;
}

// Echidna's manual calls its file config.yaml, and so do other tools.
static bool is_echidnas_by_its_keys(Arena *arena, const char *path) {
    static const char *const keys[] = {
        "\ntestMode:", "\ntestLimit:", "\nseqLen:", "\ncorpusDir:", "\ncheckAsserts:", "\nprefix:"};
    if (!string_equal(path_name(path), "config.yaml") && !string_equal(path_name(path), "config.yml")) return false;
    const char *lines = arena_printf(arena, "\n%s", file_peek_text(arena, path) ?: "");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strstr(lines, keys[i])) return true;
    return false;
}

void config_files_in(Arena *arena, ConfigFiles *files, const char *folder) {
    Strings names = file_list(arena, folder);
    FOR_EACH (name, &names) {
        const char *path = path_join(arena, folder, *name);
        if ((name_could_be_config(*name) || is_echidnas_by_its_keys(arena, path)) && !file_is_folder(path))
            vector_push(files, config_file_at(arena, path));
    }
}

static void add_folder(Arena *arena, ConfigFiles *files, const Project *project, const char *folder,
                       const char *scope) {
    ConfigFiles found = {0};
    config_files_in(arena, &found, folder);
    FOR_EACH (file, &found) {
        const char *name = path_name(file->path);
        bool is_config = name_has_fuzzer(name) || !name_could_be_config(name);
        if (project->request.target[0] != '/') file->path = path_relative(arena, path_absolute(arena, "."), file->path);
        file->folder = folder;
        file->scope = scope;
        FOR_EACH (contract, &project->own) is_config = is_config || config_file_names(arena, file, *contract);
        if (is_config) vector_push(files, *file);
    }
    vector_free(&found);
}

void config_files_find(Arena *arena, ConfigFiles *files, const Project *project) {
    const char *target = project->request.target;
    if (!project->is_folder) {
        if (string_ends_with_any_case(target, ".sol") || name_is_vyper(target))
            add_folder(arena, files, project, path_folder(arena, path_absolute(arena, target)), NULL);
        return;
    }
    Map seen = {0};
    static const char *const common[] = {"test", "tests", "config", "configs"};
    map_add(&seen, hash_string(project->root));
    add_folder(arena, files, project, project->root, NULL);
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        const char *folder = path_join(arena, project->root, common[i]);
        map_add(&seen, hash_string(folder));
        add_folder(arena, files, project, folder, NULL);
    }
    const char *inside = path_join(arena, project->root, "");
    FOR_EACH (contract, &project->own) {
        if (!(*contract)->source) continue;
        for (const char *folder = path_folder(arena, (*contract)->source->absolute_path);
             string_starts_with(folder, inside) && map_add(&seen, hash_string(folder));
             folder = path_folder(arena, folder))
            add_folder(arena, files, project, folder, folder);
    }
    map_free(&seen);
}
