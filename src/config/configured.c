#include "config/configured.h"

#include "base/file.h"
#include "config/build_options.h"
#include "config/discovery.h"
#include "project/load/load.h"

static bool asks_for_something(const CompilerOptions *options) {
    return options->ignores_tool || options->version || options->remappings.count || options->settings ||
           options->libraries;
}

// What is wrong with the file is reported once it is read for its rules.
static CompilerOptions read_options(Arena *arena, const ConfigFile *file) {
    Error unreadable = {0};
    CompilerOptions options = {0};
    json_t *document = file->dialect->parse(file->path, &unreadable);
    Config config = {.arena = arena, .path = file->path, .document = document, .error = &unreadable};
    file->dialect->read_build(&config, &options);
    config_free(&config);
    json_decref(document);
    error_free(&unreadable);
    return options;
}

// A configuration that was only found does not take a project from its build tool, nor leave out a part of it: other
// suites run too.
static CompilerOptions find_options(Arena *arena, const ProjectRequest *request) {
    bool is_folder = file_is_folder(request->target);
    const char *target = path_absolute(arena, request->target);
    ConfigFiles files = {0};
    config_files_in(arena, &files, is_folder ? target : path_folder(arena, target));
    const Contract namesake = {.name = "", .source_name = target};
    CompilerOptions chosen = {0};
    FOR_EACH (file, &files) {
        if (*file->subject && (is_folder || !config_file_names(arena, file, &namesake))) continue;
        CompilerOptions options = read_options(arena, file);
        bool is_for_another = !is_folder && options.file && !string_equal(options.file, target);
        if (is_for_another || asks_for_something(&chosen) || !asks_for_something(&options))
            build_options_free(&options);
        else
            chosen = options;
    }
    vector_free(&files);
    chosen.file = NULL;
    chosen.ignores_tool &= !is_folder && !string_ends_with(target, ".t.sol");
    return chosen;
}

Project *configured_project_load(const ProjectRequest *request, Error *error) {
    if (!request->target || request->within) return project_load(request, error);
    Arena arena = {0};
    ConfigFile given = request->config ? config_file_at(&arena, request->config) : (ConfigFile){0};
    CompilerOptions options = request->config ? read_options(&arena, &given) : find_options(&arena, request);
    // solc alone is given one file. A folder has others, which perhaps only its own tool can build.
    options.ignores_tool &= options.file || !file_is_folder(request->target);
    ProjectRequest configured = *request;
    configured.options = options;
    Project *project = project_load(&configured, error);
    if (project) project->request.options = (CompilerOptions){0};
    build_options_free(&options);
    arena_free(&arena);
    return project;
}
