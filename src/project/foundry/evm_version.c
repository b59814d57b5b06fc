#include "project/foundry/evm_version.h"

#include "base/file.h"
#include "evm/fork.h"

#define X(name, version, short_name) version,
static const char *const NAMES[] = {FORKS(X)};
#undef X

// All that could set it.
static const char *settings_text(Arena *arena, const Forge *forge) {
    const char *path = path_join(arena, forge->root, forge_setting(forge, "FOUNDRY_CONFIG") ?: "foundry.toml");
    const char *text = file_peek_text(arena, path);
    return arena_printf(arena, "%s %s", text ?: "", forge_setting(forge, "FOUNDRY_EVM_VERSION") ?: "");
}

bool evm_version_restore(Arena *arena, const Forge *forge, json_t *config, Error *error) {
    Fork fork;
    if (!json_string_at(config, "solc") || !fork_parse(&fork, json_string_at(config, "evm_version") ?: "")) return true;
    const char *text = settings_text(arena, forge);
    bool names_later = false;
    while (++fork < COUNT_OF(NAMES)) names_later |= strcasestr(text, NAMES[fork]) != NULL;
    if (!names_later) return true;
    // With a compiler that knows them all, it gives the one that is set, or else its own default.
    json_t *unbounded = forge_config(arena, forge, VERSION(0, 99, 0), error);
    if (!unbounded) return false;
    const char *name = json_string_at(unbounded, "evm_version");
    if (name && strcasestr(text, name)) json_object_set_new(config, "evm_version", json_string(name));
    json_decref(unbounded);
    return true;
}
