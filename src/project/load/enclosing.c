#include "project/load/enclosing.h"

#include "base/file.h"
#include "project/foundry/forge.h"
#include "project/hardhat/build.h"

bool enclosing_has_forge(Arena *arena, const char *folder) {
    Forge forge;
    Error absent = {0};
    bool found = forge_find(arena, &forge, folder, &absent);
    error_free(&absent);
    return found;
}

BuildTool enclosing_tool(Arena *arena, const char *folder) {
    bool has_hardhat = hardhat_config(arena, folder);
    if (file_exists(path_join(arena, folder, "foundry.toml")) && (!has_hardhat || enclosing_has_forge(arena, folder)))
        return TOOL_FORGE;
    return has_hardhat ? TOOL_HARDHAT : TOOL_NONE;
}

static const char *project_above(Arena *arena, const char *path) {
    for (const char *folder = path_folder(arena, path);; folder = path_folder(arena, folder)) {
        const char *name = path_name(folder);
        if (string_equal(name, ".") || string_equal(name, "..")) folder = path_absolute(arena, folder);
        if (enclosing_tool(arena, folder)) return path_absolute(arena, folder);
        if (strlen(folder) == 1 && (*folder == '/' || *folder == '.')) return NULL;
    }
}

const char *enclosing_project(Arena *arena, const char *path) {
    const char *found = project_above(arena, path);
    return found ? found : project_above(arena, path_absolute(arena, path));
}
