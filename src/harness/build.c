#include "harness/build.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "config/foundry.h"
#include "config/suites.h"
#include "harness/print.h"
#include "mutation/literal.h"
#include "project/load/load.h"

enum { DEPTH = 64, FAULT_LIMIT = 400, PRUNING_LIMIT = 8 };

static ProjectRequest request_for(const Project *tested, const char *path, const atomic_bool *stop) {
    ProjectRequest request = tested->request;
    request.target = path;
    request.config = request.mode = request.contract = request.abi = NULL;
    request.within = tested->root;
    request.options.ignores_tool = !is_built_by_forge(tested);
    request.stop = stop;
    request.depth = DEPTH;
    return request;
}

static HarnessPart *part_at(const Harness *harness, unsigned line) {
    FOR_EACH (part, &harness->parts)
        if (part->first_line <= line && line <= part->last_line) return part;
    return NULL;
}

// The code generator through IR gives no line, but names the function.
static HarnessPart *part_named_in(Arena *arena, const Harness *harness, const char *message) {
    FOR_EACH (part, &harness->parts)
        if (strstr(message,
                   arena_printf(arena, "fun_%s%s_", part->kind == PART_PROPERTY ? CHECK_PREFIX : "", part->name)))
            return part;
    return NULL;
}

// One of the compiler's messages: its sentence, a line with "--> FILE:LINE", and then the source after "LINE | ".
static void blame(Harness *harness, const char *message, const char *file) {
    Arena *arena = &harness->arena;
    static const char HEADER[] = "Compiler run failed:"; // forge's, before the first
    if (strstr(message, HEADER)) message = strstr(message, HEADER) + strlen(HEADER);
    const char *sentence = strstr(message, "Error") ?: strstr(message, "exception");
    if (!sentence || string_starts_with(message, "Warning (")) return;
    const char *place = strstr(sentence, file);
    HarnessPart *part = place ? part_at(harness, (unsigned)strtoul(place + strlen(file) + 1, NULL, 10))
                              : part_named_in(arena, harness, message);
    if (!part || part->fault) return;
    sentence += strcspn(sentence, ":\n");
    sentence += strspn(sentence, ": ");
    Text fault = {0};
    text_add_escaped(&fault, (Bytes){(const uint8_t *)sentence, MIN(strcspn(sentence, "\n"), FAULT_LIMIT)}, "");
    const char *code = place ? strstr(place, " | ") : NULL;
    if (code) {
        code += strspn(code, " |");
        text_add(&fault, " At: ");
        text_add_escaped(&fault, (Bytes){(const uint8_t *)code, MIN(strcspn(code, "\n"), FAULT_LIMIT)}, "");
    }
    part->fault = text_finish(&fault, arena);
}

static void blame_all(Harness *harness, const char *messages, const char *file) {
    for (const char *end; *messages; messages = end + strspn(end, "\n")) {
        end = strstr(messages, "\n\n") ?: messages + strlen(messages);
        blame(harness, arena_substring(&harness->arena, messages, (size_t)(end - messages)), file);
    }
}

// The project's filters and limits for its own tests do not apply.
static Subject *suite_of(Project *project, const char *name, Error *error) {
    const Contract *contract = project_find(project, name, error);
    Suites suites = {0};
    bool is_found = contract && foundry_add_suites(&project->arena, &suites, project, contract, true, error) &&
                    (suites.list.count || FAIL(error, "the project's settings leave %s no invariant", name));
    Subject *suite = is_found ? subject_of_suite(project, suites.list.items, error) : NULL;
    suites_free(&suites);
    if (!suite) return NULL;
    suite->rules.cheats.are_confined = true;
    suite->rules.fails_on_revert = false;
    suite->rules.code_limit = 0;
    suite->rules.gas_limit = suite->rules.check_gas_limit = HANDLER_GAS;
    return suite;
}

// forge finds a project's own sources only for a file that lies in the project.
static const char *folder_for(Arena *arena, const Project *project, const char *out) {
    bool is_inside = *path_within(arena, project->root, path_absolute(arena, out)) != '/';
    if (is_inside || !is_built_by_forge(project)) return path_join(arena, out, "harness");
    return path_from_here(arena, path_join(arena, project->root, ".assay/harness"));
}

bool harness_build(HarnessBuild *build, Harness *harness, BuildOptions options, Error *error) {
    Arena *arena = &harness->arena;
    FOR_EACH (part, &harness->parts) part->fault = NULL;
    const char *folder = folder_for(arena, harness->audit->project, options.out);
    const char *source = harness_print(arena, harness, path_absolute(arena, folder));
    const char *name = arena_printf(arena, "%sInvariants", harness->name);
    const char *path =
        path_join(arena, folder, arena_printf(arena, "%s-%08" PRIx32 ".t.sol", name, (uint32_t)hash_string(source)));
    // An earlier run's finding may need the same file.
    *build = (HarnessBuild){.path = path, .is_kept = file_exists(path)};
    if (!file_write(path, bytes_of_string(source), error)) return false;

    ProjectRequest request = request_for(harness->audit->project, path, options.stop);
    build->project = (options.is_literal ? literal_project_load : project_load)(&request, error);
    if (!build->project) {
        blame_all(harness, error_message(error), path_name(path));
        return false;
    }
    // It may outlast the harness.
    build->path = build->project->request.target = arena_string(&build->project->arena, path);
    return (build->suite = suite_of(build->project, name, error));
}

bool harness_build_rest(HarnessBuild *build, Harness *harness, BuildOptions options, Error *error) {
    for (int attempt = 1; !harness_build(build, harness, options, error); attempt++) {
        harness_build_free(build);
        if (attempt == PRUNING_LIMIT || !harness_remove_faulty(harness)) return false;
        error_free(error);
    }
    return true;
}

static void remove_with_empty_folders(const char *path) {
    Arena arena = {0};
    const char *folder = path_folder(&arena, path);
    if (unlink(path) == 0 && rmdir(folder) == 0 && string_equal(path_name(path_folder(&arena, folder)), ".assay"))
        rmdir(path_folder(&arena, folder));
    arena_free(&arena);
}

void harness_build_free(HarnessBuild *build) {
    if (build->path && !build->is_kept) remove_with_empty_folders(build->path);
    subject_free(build->suite);
    project_free(build->project);
    *build = (HarnessBuild){0};
}

HarnessPart *harness_property_of(const Harness *harness, const Function *invariant) {
    const char *name = invariant->abi->name;
    return string_starts_with(name, INVARIANT_PREFIX)
               ? harness_find(harness, PART_PROPERTY, name + strlen(INVARIANT_PREFIX))
               : NULL;
}
