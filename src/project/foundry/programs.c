#include "project/foundry/programs.h"

#include <ctype.h>
#include <unistd.h>

#include "base/file.h"
#include "base/platform.h"
#include "base/vector.h"
#include "project/foundry/toml_strings.h"

// forge takes a key in any case, with or without marks between its words.
static const char *fold(Arena *arena, const char *name, size_t length) {
    char *folded = arena_alloc(arena, length + 1), *next = folded;
    for (size_t i = 0; i < length; i++)
        if (isalnum((unsigned char)name[i])) *next++ = (char)tolower((unsigned char)name[i]);
    return folded;
}

static bool is_solc_key(const char *folded) {
    return (string_ends_with(folded, "solc") && !string_ends_with(folded, "autodetectsolc")) ||
           string_ends_with(folded, "solcversion");
}

bool setting_names_solc(const char *setting) {
    Arena arena = {0};
    bool names = is_solc_key(fold(&arena, setting, strcspn(setting, "=")));
    arena_free(&arena);
    return names;
}

static bool is_version(const char *choice) {
    return isdigit((unsigned char)*choice) && !strchr(choice, '/');
}

const char *programs_resolve(Arena *arena, const char *root, const char *choice) {
    return strchr(choice, '/') ? path_join(arena, root, choice) : arena_string(arena, choice);
}

static const char *read_global_config(Arena *arena) {
    return file_peek_text(arena, path_join(arena, getenv("HOME") ?: "/", ".foundry/foundry.toml")) ?: "";
}

// In the environment, or in the configuration for all projects.
static bool is_users_choice(Arena *arena, const char *value) {
    TomlStrings strings = toml_strings(arena, read_global_config(arena));
    FOR_EACH (string, &strings) {
        const char *key = string->keys.items[string->keys.count - 1];
        if ((string_starts_with(key, "solc") || string_equal(key, "path")) && string_equal(string->value, value))
            return true;
    }
    for (char **setting = environ; *setting; setting++)
        if ((setting_names_solc(*setting) || string_starts_with(*setting, "FOUNDRY_VYPER_PATH=")) &&
            strchr(*setting, '=') && string_equal(strchr(*setting, '=') + 1, value))
            return true;
    return false;
}

bool programs_check_choice(Arena *arena, const ForgeFiles *files, const char *choice, const char *stem,
                           const char *chooser, Error *error) {
    if (is_version(choice) || is_users_choice(arena, choice) ||
        trust_check(files->trust, programs_resolve(arena, files->root, choice), stem, chooser, error))
        return true;
    if (string_equal(stem, "solc")) text_add(&error->text, " To choose the compiler yourself, give --solc VERSION.");
    return false;
}

static bool is_for_other_profile(Arena *arena, const ForgeFiles *files, Strings keys) {
    if (keys.count < 3 || !string_equal(keys.items[0], "profile")) return false;
    const char *own[] = {"default", "global", fold(arena, files->profile, strlen(files->profile))};
    return !strings_contain((Strings){own, COUNT_OF(own)}, fold(arena, keys.items[1], strlen(keys.items[1])));
}

// `extends = "FILE"` or `extends.path = "FILE"`.
static bool names_base(Strings keys) {
    const char *last = keys.items[keys.count - 1];
    return string_equal(keys.count > 1 && string_equal(last, "path") ? keys.items[keys.count - 2] : last, "extends");
}

// A base cannot have one of its own.
static bool check_file(Arena *arena, const ForgeFiles *files, Text *inputs, const char *path, bool is_base,
                       Error *error) {
    const char *text = is_base || file_exists(path) ? file_read_text(arena, path, error) : "";
    if (!text) return FAIL_WITHIN(error, "forge's configuration");
    text_printf(inputs, "%s %zu\n%s", path, strlen(text), text);
    TomlStrings strings = toml_strings(arena, text);
    FOR_EACH (string, &strings) {
        const char *key = string->keys.items[string->keys.count - 1];
        if (is_for_other_profile(arena, files, string->keys)) continue;
        if (is_solc_key(fold(arena, key, strlen(key))) &&
            strlen(fold(arena, key, strlen(key))) <= strlen("solcversion") &&
            !programs_check_choice(arena, files, string->value, "solc", path, error))
            return false;
        if (!is_base && names_base(string->keys) &&
            !check_file(arena, files, inputs, path_join(arena, path_folder(arena, path), string->value), true, error))
            return false;
    }
    return true;
}

const char *programs_check(Arena *arena, const ForgeFiles *files, Error *error) {
    Text inputs = {0};
    text_printf(&inputs, "%s\n%s\n", files->profile, read_global_config(arena));
    bool is_allowed = check_file(arena, files, &inputs, files->config, false, error);
    FOR_EACH (setting, &files->settings) {
        text_printf(&inputs, "\n%s", *setting);
        if (is_allowed && setting_names_solc(*setting) && strchr(*setting, '='))
            is_allowed =
                programs_check_choice(arena, files, strchr(*setting, '=') + 1, "solc", "The project's .env", error);
    }
    const char *text = text_finish(&inputs, arena);
    return is_allowed ? text : NULL;
}
