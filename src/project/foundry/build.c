// forge's own cache notices a change to a source's text, but not every change to what an import means or to the
// compiler. So it is kept only while the *basis* stays: all that decides a build, apart from the sources.
#include "project/foundry/build.h"
#include "project/foundry/evm_version.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "project/foundry/forge.h"
#include "project/foundry/submodules.h"
#include "project/load/loader.h"
#include "project/load/stamp.h"
#include "project/load/tree.h"
#include "project/solidity/compiler.h"
#include "project/vyper/compiler.h"

enum { RECORD_FORMAT = 4 };

static const char *const OWN_FOLDERS[] = {"src", "test", "script"};

typedef struct ForgeBuild {
    Arena *arena;
    FoundryBuild *build;
    Forge forge;
    Compiler compiler;     // has no version if forge chooses it
    const char *requested; // the program for --solc; may be null
    const char *suite;     // the name of a file that is built apart from the project; may be null
    const char *basis;
} ForgeBuild;

// One for each project, forge, requested compiler and environment, so that none makes another's build stale.
static const char *build_folder(const ForgeBuild *builder) {
    const Forge *forge = &builder->forge;
    const char *solc = builder->requested;
    uint64_t key = hash_string(arena_printf(builder->arena, "%s\n%s\n%s\n%s\n%s", forge->root, forge->program,
                                            forge->profile, solc ? solc : "",
                                            builder->suite ? path_join(builder->arena, "apart", builder->suite) : ""));
    FOR_EACH (setting, &forge->settings)
        if (forge_setting_affects_build(strchr(*setting, '_') + 1)) key += hash_string(*setting);
    return path_in_cache(builder->arena, arena_printf(builder->arena, "foundry/%016" PRIx64, key));
}

static bool lock_folder(FoundryBuild *build, const char *folder, Error *error) {
    if (!file_make_folders(folder, error)) return false;
    build->lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (build->lock < 0) return FAIL(error, "cannot open %s: %s", folder, strerror(errno));
    if (flock(build->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        log_progress("Waiting for another run that is building this project");
        flock(build->lock, LOCK_EX);
    }
    return true;
}

// The setting is a program's path, or a version. What is wrong with either is left for forge to explain.
static void identify_compiler(ForgeBuild *builder, const char *setting) {
    Error unusable = {0};
    if (setting && setting[0] == '/' && !compiler_at(builder->arena, &builder->compiler, setting, &unusable))
        builder->compiler = (Compiler){0};
    error_free(&unusable);
}

// forge is asked on every load, since its answer may depend on files of any name, and on the folders of each library.
static bool read_config(ForgeBuild *builder, const char *solc, Error *error) {
    Arena *arena = builder->arena;
    Forge *forge = &builder->forge;
    if (solc && !(forge->solc = compiler_program(arena, &builder->compiler, solc, forge->root, forge->trust, error)))
        return false;
    builder->requested = forge->solc;
    if (!forge_choose_compiler(arena, forge, error)) return false;
    if (!solc) identify_compiler(builder, forge->solc);
    builder->build->config = forge_config(arena, forge, builder->compiler.version, error);
    return builder->build->config && evm_version_restore(arena, forge, builder->build->config, error);
}

static const char *basis_of(const ForgeBuild *builder) {
    Arena *arena = builder->arena;
    uint64_t hash = hash_mix(hash_string(stamp_state(arena, builder->forge.program)), builder->compiler.version);
    if (builder->compiler.path) hash = hash_mix(hash, hash_string(stamp_state(arena, builder->compiler.path)));
    const char *key;
    const json_t *value;
    json_object_foreach(builder->build->config, key, value) {
        if (!forge_setting_affects_build(key)) continue;
        char *text = memory_checked(json_dumps(value, JSON_ENCODE_ANY | JSON_SORT_KEYS));
        hash += hash_mix(hash_string(key), hash_string(text));
        free(text);
    }
    return arena_printf(arena, "%016" PRIx64, hash);
}

// How many characters of the source's path the folder makes up; 0 if the path does not go through it. So a link in
// `src` to a file elsewhere is a source in `src`.
static size_t depth_in(Arena *arena, const FoundryBuild *build, const char *path, const json_t *setting) {
    if (!json_is_string(setting)) return 0;
    const char *folder = path_absolute(arena, path_join(arena, build->root, json_string_value(setting)));
    for (const char *above = path_folder(arena, path); strlen(above) > 1; above = path_folder(arena, above)) {
        if (string_equal(path_absolute(arena, above), folder)) return strlen(above);
        if (string_equal(path_name(above), "..")) break;
    }
    return 0;
}

static bool is_built_unasked(Arena *arena, const FoundryBuild *build, const char *name) {
    for (size_t i = 0; i < COUNT_OF(OWN_FOLDERS); i++)
        if (depth_in(arena, build, path_join(arena, build->root, name), json_at(build->config, OWN_FOLDERS[i])))
            return true;
    return false;
}

// Equal for two paths that lead to one file.
static uint64_t identity_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? hash_mix(hash_mix(0, status.st_dev), status.st_ino) : 0;
}

// The index also keeps files that nothing imports any longer, and those that other requests needed.
static void find_current(Arena *arena, FoundryBuild *build) {
    Map imports = {0}, selected = {0};
    VECTOR(uint64_t) due = {0};
    FOR_EACH (path, &build->selection.files) map_add(&selected, identity_of(*path));
    FOR_EACH_MEMBER (file, build->files) {
        const char *name = skim_string(arena, file.key);
        if (!name) continue;
        Skim list = skim_at(file.value, "imports");
        map_at(&imports, hash_string(name))->pointer = arena_copy(arena, &list, sizeof list);
        if (selected.count ? !!map_find(&selected, identity_of(path_join(arena, build->root, name)))
                           : is_built_unasked(arena, build, name))
            vector_push(&due, hash_string(name));
    }
    map_clear(&build->current);
    for (size_t i = 0; i < due.count; i++) {
        const MapValue *list = map_find(&imports, due.items[i]);
        if (!list || !map_add(&build->current, due.items[i])) continue;
        FOR_EACH_MEMBER (import, *(Skim *)list->pointer) {
            const char *name = skim_string(arena, import.value);
            if (name) vector_push(&due, hash_string(name));
        }
    }
    vector_free(&due);
    map_free(&imports);
    map_free(&selected);
}

static bool read_index(Arena *arena, FoundryBuild *build, Error *error) {
    const char *path = path_join(arena, build->folder, "cache/solidity-files-cache.json");
    Skim index = {0};
    if (file_exists(path) && !skim_read(arena, &index, path, error)) return false; // absent without sources
    build->files = skim_at(index, "files");
    return true;
}

bool foundry_build_read_index(Arena *arena, FoundryBuild *build, Error *error) {
    if (!read_index(arena, build, error)) return false;
    find_current(arena, build);
    return true;
}

// In how many ways each source is compiled, by the hash of its name.
static Map count_variants(Arena *arena, Skim files) {
    Map counts = {0};
    FOR_EACH_MEMBER (file, files) {
        const char *name = skim_string(arena, file.key);
        SkimMember contract = {0};
        if (!name || !skim_next(&contract, skim_at(file.value, "artifacts"))) continue;
        FOR_EACH_MEMBER (version, contract.value)
            FOR_EACH_MEMBER (profile, version.value) map_at(&counts, hash_string(name))->number++;
    }
    return counts;
}

// When forge moves an unchanged source to another compiler, the index keeps the old artifacts beside the new.
static bool has_new_variant(Arena *arena, Skim old_files, Skim files) {
    Map before = count_variants(arena, old_files), after = count_variants(arena, files);
    bool found = false;
    for (size_t i = 0; i < before.capacity; i++) {
        const MapEntry *old = &before.entries[i];
        const MapValue *now = old->used ? map_find(&after, old->key) : NULL;
        found |= now && now->number > old->value.number;
    }
    map_free(&before);
    map_free(&after);
    return found;
}

static void stamp_sources(Stamp *stamp, const ForgeBuild *builder) {
    Arena *arena = builder->arena;
    const FoundryBuild *build = builder->build;
    for (size_t i = 0; i < COUNT_OF(OWN_FOLDERS); i++) {
        const char *folder = json_string_at(build->config, OWN_FOLDERS[i]);
        if (folder) stamp_add_folders(stamp, arena, path_join(arena, build->root, folder));
    }
    FOR_EACH_MEMBER (file, build->files) {
        const char *name = skim_string(arena, file.key);
        if (name) stamp_add(stamp, path_join(arena, build->root, name));
    }
    // forge prefers the newest compiler that it has installed.
    Strings stores = builder->compiler.version ? (Strings){0} : compiler_stores(arena);
    FOR_EACH (store, &stores) stamp_add(stamp, *store);
}

// Without a stamp, the next load builds again on top of this. `built` has the files of a build that is not whole.
static bool write_record(const ForgeBuild *builder, const Stamp *stamp, json_t *built, Error *error) {
    json_t *states = stamp && !stamp->is_unsure ? stamp->states : NULL;
    json_t *record = json_pack("{sisssO?sO*}", "format", RECORD_FORMAT, "basis", builder->basis,
                               built ? "partial_stamp" : "stamp", states, "built", built);
    bool written = json_write(path_join(builder->arena, builder->build->folder, "record.json"), record, error);
    json_decref(record);
    return written;
}

// Each build writes a new record.
static uint64_t state_of(const ForgeBuild *builder) {
    return hash_string(stamp_state(builder->arena, path_join(builder->arena, builder->build->folder, "record.json")));
}

// forge keeps byte-order marks, and what then goes wrong does not show why.
static void explain_marks(Arena *arena, const char *root, Error *error) {
    Bytes remappings;
    Error absent = {0};
    bool is_marked =
        file_read_within(arena, &remappings, path_join(arena, root, "remappings.txt"), TEXT_SIZE_LIMIT, &absent) &&
        string_starts_with((const char *)remappings.data, BYTE_ORDER_MARK);
    error_free(&absent);
    if (!is_marked && !strstr(error_message(error), "| " BYTE_ORDER_MARK)) return;
    error_format(error, "%s\n%s starts with a byte-order mark, which forge does not skip: save it without one",
                 error_message(error), is_marked ? "remappings.txt" : "That source");
}

static bool discard(const ForgeBuild *builder, const char *name, Error *error) {
    const char *path = path_join(builder->arena, builder->build->folder, name);
    return file_remove(path) || FAIL(error, "cannot remove %s: %s", path, strerror(errno));
}

// forge has one Vyper for all sources, and installs none. Where the pragmas allow none, that is left for it to explain.
static const char *choose_vyper(Arena *arena, const FoundryBuild *build) {
    Text versions = {0};
    bool has_sources = false;
    for (size_t i = 0; i < COUNT_OF(OWN_FOLDERS) && !json_string_at(build->config, "vyper.path"); i++) {
        const char *folder = json_string_at(build->config, OWN_FOLDERS[i]);
        Strings paths =
            folder ? files_under(arena, path_join(arena, build->root, folder), ".vy", (Strings){0}) : (Strings){0};
        FOR_EACH (path, &paths) {
            const char *pragma = vyper_pragma(arena, file_peek_text(arena, *path) ?: "");
            if (!strstr(text_string(&versions), pragma))
                text_printf(&versions, "%s%s", versions.length ? "," : "", pragma);
            has_sources |= string_ends_with(*path, ".vy");
        }
    }
    Compiler compiler = {0};
    Error failure = {0};
    bool found = has_sources && vyper_find(arena, &compiler, text_string(&versions), false, &failure);
    if (has_sources && !found) log_warning("%s", error_message(&failure));
    error_free(&failure);
    text_free(&versions);
    return found ? compiler.path : NULL;
}

// There is no record while forge runs: if it is killed, its artifacts and its index may disagree. `earlier` has the
// files of a partial build that is still current, and may be null.
static bool run_forge(const ForgeBuild *builder, bool is_afresh, json_t *earlier, Error *error) {
    Arena *arena = builder->arena;
    FoundryBuild *build = builder->build;
    if (!discard(builder, "record.json", error) || !discard(builder, "digests", error)) return false;
    if (is_afresh && !(discard(builder, "cache", error) && discard(builder, "out", error))) return false;
    if (!read_index(arena, build, error)) return false;
    Skim old_files = build->files;
    Forge forge = builder->forge;
    forge.vyper = choose_vyper(arena, build);
    Stamp stamp = stamp_begin();
    bool built = forge_build(arena, &forge, build->folder, build->selection.files, builder->suite, error);
    // After an error in a source, forge has written nothing.
    bool is_intact = !built && strstr(error_message(error), "Compiler run failed");
    if (!built && (!is_intact || write_record(builder, NULL, NULL, error))) explain_marks(arena, build->root, error);
    built = built && read_index(arena, build, error);
    if (built && has_new_variant(arena, old_files, build->files)) {
        built = run_forge(builder, true, NULL, error);
    } else if (built) {
        json_t *files = build->selection.files.count ? json_copy(earlier) ?: json_object() : NULL;
        FOR_EACH (path, &build->selection.files) json_object_set_new(files, *path, json_true());
        stamp_sources(&stamp, builder);
        if (forge.vyper) stamp_add(&stamp, forge.vyper);
        built = write_record(builder, &stamp, files, error);
        build->state = stamp.is_unsure ? 0 : state_of(builder);
        json_decref(files);
    }
    json_decref(stamp.states);
    return built;
}

static bool bring_up_to_date(const ForgeBuild *builder, Error *error) {
    FoundryBuild *build = builder->build;
    Error absent = {0};
    json_t *record = json_read(path_join(builder->arena, build->folder, "record.json"), &absent);
    error_free(&absent);
    const char *basis = json_string_at(record, "basis");
    json_t *built = json_at(record, "built");
    bool has_basis = basis && string_equal(basis, builder->basis);
    bool is_current = has_basis && stamp_holds(json_at(record, built ? "partial_stamp" : "stamp"));
    bool has_all = !built || build->selection.files.count;
    FOR_EACH (path, &build->selection.files) has_all &= !built || json_object_get(built, *path);
    build->state = state_of(builder);
    bool is_built = (is_current && has_all) || run_forge(builder, !has_basis, is_current ? built : NULL, error);
    json_decref(record);
    return is_built;
}

static bool open_folder(ForgeBuild *builder, Error *error) {
    Arena *arena = builder->arena;
    FoundryBuild *build = builder->build;
    if (build->lock >= 0) close(build->lock);
    build->lock = -1;
    uint64_t selected = 0;
    FOR_EACH (path, &build->selection.files) selected = hash_mix(selected, hash_string(*path));
    build->folder = build_folder(builder);
    build->out = path_join(arena, build->folder, "out");
    build->digest = arena_printf(arena, "%s/digests/%016" PRIx64, build->folder, selected);
    return lock_folder(build, build->folder, error) && bring_up_to_date(builder, error);
}

// `skip` keeps a file out of the index, unless another imports it.
static bool has_built(Arena *arena, FoundryBuild *build, const char *path, Error *error) {
    if (!foundry_build_read_index(arena, build, error)) return false;
    FOR_EACH_MEMBER (file, build->files) {
        const char *name = skim_string(arena, file.key);
        if (name && map_find(&build->current, hash_string(name)) &&
            file_is_same(path_join(arena, build->root, name), path))
            return skim_next(&(SkimMember){0}, skim_at(file.value, "artifacts"));
    }
    return false;
}

bool foundry_build_open(Arena *arena, FoundryBuild *build, const Project *project, const char *root, Error *error) {
    *build = (FoundryBuild){.root = root, .lock = -1};
    ForgeBuild builder = {.arena = arena, .build = build};
    if (!forge_find(arena, &builder.forge, root, error)) return false;
    forge_take_settings(arena, &builder.forge, project);
    if (!read_config(&builder, project->request.solc, error)) return false;
    builder.basis = basis_of(&builder);
    build->selection = foundry_select(arena, project, root, build->config);
    // All that assay writes shares one build, in which only the latest file is new.
    if (project->request.within) builder.suite = "";
    bool is_built = open_folder(&builder, error);
    if (project->request.within) return is_built;
    // The remappings depend on what is there.
    if (!is_built && builder.forge.trust != TRUST_ALL && submodules_fetch(arena, root, error)) {
        foundry_build_close(build);
        return foundry_build_open(arena, build, project, root, error);
    }
    if (project->is_folder || (is_built && has_built(arena, build, project->path, error))) return is_built;
    if (!is_built && build->selection.files.count == 1) return false; // it would fail by itself too
    builder.suite = path_within(arena, root, project->path);
    log_progress("%s is built by itself, since the project's build %s.", project->request.target,
                 is_built ? "leaves it out" : "fails");
    error_free(error);
    build->selection.files = (Strings){&project->path, 1};
    return open_folder(&builder, error);
}

void foundry_build_close(FoundryBuild *build) {
    json_decref(build->config);
    map_free(&build->current);
    map_free(&build->selection.declared);
    if (build->lock >= 0) close(build->lock);
}

// The innermost of the project's folders decides: `src` may lie in a library's folder, or the other way round.
SourceRole foundry_build_role(Arena *arena, const FoundryBuild *build, const char *name) {
    if (!map_find(&build->current, hash_string(name))) return SOURCE_LEFT_OVER;
    const char *path = path_join(arena, build->root, name);
    size_t own = MAX(depth_in(arena, build, path, json_at(build->config, "src")),
                     depth_in(arena, build, path, json_at(build->config, "test")));
    size_t script = depth_in(arena, build, path, json_at(build->config, "script")), library = 0, i;
    const json_t *folder;
    json_array_foreach(json_at(build->config, "libs"), i, folder) {
        // Some projects list their root among the libraries, or a folder above it.
        if (!depth_in(arena, build, path_join(arena, build->root, "foundry.toml"), folder))
            library = MAX(library, depth_in(arena, build, path, folder));
    }
    if (library > MAX(own, script)) return SOURCE_DEPENDENCY;
    if (script > own || string_ends_with(name, ".s.sol")) return SOURCE_SCRIPT;
    // Where `src` is the root itself, only the usual names tell.
    if (own && !string_equal(arena_substring(arena, path, own), build->root))
        return strstr(path + own, "/node_modules/") ? SOURCE_DEPENDENCY : SOURCE_OWN;
    return source_name_is_dependency(name) || name[0] == '/' || string_starts_with(name, "../") ? SOURCE_DEPENDENCY
                                                                                                : SOURCE_OWN;
}
