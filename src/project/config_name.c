#include "project/config_name.h"

#include "base/file.h"
#include "base/vector.h"

static bool is_yaml(const char *name) {
    return string_ends_with_any_case(name, ".yaml") || string_ends_with_any_case(name, ".yml");
}

bool name_has_fuzzer(const char *name) {
    return is_yaml(name) ? strcasestr(name, "echidna") != NULL
                         : string_ends_with_any_case(name, ".json") && strcasestr(name, "medusa");
}

bool name_could_be_config(const char *name) {
    return name_has_fuzzer(name) || (is_yaml(name) && strstr(name, ".config."));
}

bool config_files_are_in(Arena *arena, const char *folder) {
    Strings names = file_list(arena, folder);
    FOR_EACH (name, &names)
        if (name_could_be_config(*name)) return true;
    return false;
}
