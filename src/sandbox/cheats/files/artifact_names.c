#include "sandbox/cheats/files/artifact_names.h"

#include "base/file.h"
#include "sandbox/cheats/files/access.h"

// Any part may be null.
typedef struct ArtifactName {
    const char *file, *contract, *version;
} ArtifactName;

// One of the two is null.
typedef struct Artifact {
    const Contract *contract;
    const json_t *json;
} Artifact;

// "File.sol:Name:0.8.28", with the file or the name, and the version, left out at will. Cuts the text up.
static ArtifactName parse_name(char *text) {
    ArtifactName name = {0};
    const char *part = strsep(&text, ":");
    if (part && strchr(part, '.')) {
        name.file = string_starts_with(part, "./") ? part + 2 : part;
        part = strsep(&text, ":");
    }
    if (part && !strchr(part, '.')) {
        name.contract = part;
        part = strsep(&text, ":");
    }
    name.version = part;
    return name;
}

// "out/File.sol/Name.json"
static ArtifactName name_of_path(Arena *arena, const char *path) {
    const char *name = path_name(path);
    return (ArtifactName){path_name(path_folder(arena, path)), arena_substring(arena, name, strcspn(name, ".")), NULL};
}

// From 1.8 on, forge also takes a file by its longest remapping. remappings_resolve() would look at the disk, which a
// suite must not make assay do.
static const char *remapped(const Cheat *cheat, const char *file) {
    const Project *project = cheat_project(cheat);
    if (project->forge_version < VERSION(1, 8, 0)) return file;
    const json_t *remappings = json_at(project->forge_config, "remappings");
    const char *importer = cheat->sandbox->subject->contract->source_name, *path = file;
    for (size_t i = 0, longest = 0; i < json_array_size(remappings); i++) {
        char *target = arena_string(cheat_arena(cheat), json_string_value(json_array_get(remappings, i)) ?: "");
        char *prefix = strsep(&target, "=");
        const char *context = prefix && strchr(prefix, ':') ? strsep(&prefix, ":") : "";
        if (!prefix || !target || !string_starts_with(importer, context) || !string_starts_with(file, prefix) ||
            strlen(prefix) <= longest)
            continue;
        longest = strlen(prefix);
        path = arena_printf(cheat_arena(cheat), "%s%s", target, file + longest);
    }
    return path;
}

static bool is_named(const Contract *contract, ArtifactName name) {
    return (!name.contract || string_equal(contract->name, name.contract)) &&
           (!name.file || path_ends_with(contract->source_name, name.file)) &&
           (!name.version || string_equal(contract->compiler_version, name.version));
}

// The same contract may be there once for each profile that built it. False if different ones fit.
static bool find_only(const Project *project, const Contract **found, ArtifactName name) {
    *found = NULL;
    FOR_EACH (item, &project->contracts) {
        const Contract *contract = *item;
        if (!is_named(contract, name)) continue;
        if (!*found) *found = contract;
        if (!string_equal((*found)->name, contract->name) ||
            !string_equal((*found)->source_name, contract->source_name) ||
            !string_equal((*found)->compiler_version, contract->compiler_version))
            return false;
    }
    return true;
}

// Of several, the one that was built by the suite's own compiler. False after failing the cheatcode.
static bool find_contract(const Cheat *cheat, const Contract **found, ArtifactName name) {
    if (find_only(cheat_project(cheat), found, name)) return true;
    name.version = name.version ? name.version : cheat->sandbox->subject->contract->compiler_version;
    return (find_only(cheat_project(cheat), found, name) && *found) ||
           CHEAT_FAIL(cheat, "multiple matching artifacts found");
}

// Where forge would have put it, had it built it.
static const char *usual_path(const Cheat *cheat, ArtifactName name) {
    Arena *arena = cheat_arena(cheat);
    const char *file = name.file ? name.file : arena_printf(arena, "%s.sol", name.contract);
    int length = (int)strlen(file) - (string_ends_with(file, ".sol") ? 4 : 0);
    return path_join(arena, cheat_project(cheat)->out,
                     name.contract ? arena_printf(arena, "%s/%s.json", file, name.contract)
                                   : arena_printf(arena, "%s/%.*s.json", file, length, file));
}

// False after failing the cheatcode.
static bool find_artifact(const Cheat *cheat, Artifact *artifact) {
    cheat->sandbox->cheats.has_read_artifact = true;
    *artifact = (Artifact){0};
    const Project *project = cheat_project(cheat);
    char *text = cheat_string(cheat, 0);
    const char *path = string_ends_with(text, ".json") ? text : NULL;
    if (!path || !project->out) {
        ArtifactName name = path ? name_of_path(cheat_arena(cheat), path) : parse_name(text);
        if (name.version && !strchr(name.version, '.')) {
            if (project->forge_version < VERSION(1, 8, 0))
                return CHEAT_FAIL(cheat, "failed parsing version: %s", name.version);
            cheat_refuse(cheat, "assay cannot choose an artifact by the profile that built it");
            return false;
        }
        if (name.file && !path) name.file = remapped(cheat, name.file);
        if (!find_contract(cheat, &artifact->contract, name)) return false;
        if (artifact->contract) return true;
        if (!project->out) return CHEAT_FAIL(cheat, "no matching artifact found");
        path = usual_path(cheat, name);
    }
    if (!(path = access_path(cheat, bytes_of_string(path), ACCESS_READ))) return false;
    if (view_inspect(cheat, path).kind == FILE_ABSENT) return CHEAT_FAIL(cheat, "no matching artifact found");
    return (artifact->json = access_read_json(cheat, path));
}

// As forge, Hardhat, solc and Vyper lay it out. Null if it has none.
static const char *digits_in(const json_t *json, bool is_deployed) {
    static const char *const KEYS[][4] = {
        {"bytecode", "bin", "evm.bytecode"},
        {"deployedBytecode", "deployedbytecode", "deployed_bytecode", "evm.deployedBytecode"}};
    for (size_t i = 0; i < COUNT_OF(*KEYS) && KEYS[is_deployed][i]; i++) {
        const json_t *code = json_at(json, KEYS[is_deployed][i]);
        if (json_is_object(code)) code = json_at(code, "object");
        if (document_is_string(code)) return json_string_value(code);
    }
    return NULL;
}

bool artifact_code(const Cheat *cheat, Bytes *code, bool is_deployed) {
    Artifact artifact;
    if (!find_artifact(cheat, &artifact)) return false;
    const char *digits = digits_in(artifact.json, is_deployed);
    if (digits)
        return bytes_from_hex(cheat_arena(cheat), code, digits) ||
               CHEAT_FAIL(cheat, "expected bytecode, found unlinked bytecode with placeholder");
    if (!artifact.contract || !artifact.contract->creation.size)
        return CHEAT_FAIL(cheat, "no bytecode for contract; is it abstract or unlinked?");
    *code = is_deployed ? artifact.contract->runtime : artifact.contract->creation;
    return true;
}

bool artifact_abi(const Cheat *cheat, Abi *abi) {
    Artifact artifact;
    if (!find_artifact(cheat, &artifact)) return false;
    if (artifact.contract) *abi = artifact.contract->abi;
    if (artifact.contract) return true;
    if (!json_at(artifact.json, "abi")) return CHEAT_FAIL(cheat, "no `abi` field in artifact JSON");
    if (abi_parse(cheat_arena(cheat), abi, json_at(artifact.json, "abi"), cheat_fault(cheat))) return true;
    cheat_fail_with_fault(cheat);
    return false;
}
