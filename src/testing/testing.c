#include "testing/testing.h"

#include <stdio.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "config/foundry_filter.h"
#include "project/load/enclosing.h"
#include "project/load/load.h"
#include "store/stored.h"
#include "testing/pool.h"
#include "testing/print.h"

static const struct {
    const char *file;
    void (*print)(Text *text, const TestPlan *plan, const TestTotals *totals);
} DOCUMENTS[] = {
    [TESTS_AS_JSON] = {"tests.json", tests_print_json}, [TESTS_AS_JUNIT] = {"junit.xml", tests_print_junit}};

static void override_settings(Project *project, const json_t *overrides) {
    json_t *settings = project->forge_config ? json_deep_copy(project->forge_config) : json_object();
    json_object_update_recursive(settings, (json_t *)overrides);
    json_array_append_new(project->documents, settings);
    project->forge_config = settings;
}

static uint64_t choose_seed(const Project *project, const TestOptions *options) {
    if (options->seed != UINT64_MAX) return options->seed;
    const char *setting = json_string_at(project->forge_config, "fuzz.seed");
    Word word;
    if (setting && word_parse(&word, setting)) return word.limb[0] & INT64_MAX;
    uint32_t seed;
    return getentropy(&seed, sizeof seed) < 0 ? 1 : seed;
}

static void list_as_json(const TestPlan *plan) {
    json_t *tests = json_array();
    FOR_EACH (tested, &plan->contracts)
        FOR_EACH (test, &tested->tests)
            json_array_append_new(tests, json_pack("{ss ss ss}", "file", tested->contract->source_name, "contract",
                                                   tested->contract->name, "name", test->name));
    format_print_json(json_pack("{si so}", "format", 1, "tests", tests));
}

static void list(const TestPlan *plan) {
    Text text = {0};
    FOR_EACH (tested, &plan->contracts) {
        FOR_EACH (test, &tested->tests) {
            text_add_printable(&text, tested->contract->source_name);
            text_printf(&text, ":%s.%s\n", tested->contract->name, test->name);
        }
    }
    format_print_text(&text);
}

static bool write_documents(TestPlan *plan, const TestTotals *totals, const TestOptions *options, Error *error) {
    bool written = true;
    for (TestFormat format = TESTS_AS_JSON; format <= TESTS_AS_JUNIT; format++) {
        if (!options->out && format != options->format) continue;
        Text text = {0};
        DOCUMENTS[format].print(&text, plan, totals);
        if (format == options->format) fputs(text_string(&text), stdout);
        if (options->out)
            written &=
                file_write(path_join(&plan->arena, options->out, DOCUMENTS[format].file), text_bytes(&text), error);
        text_free(&text);
    }
    return written;
}

static ExitStatus run_plan(TestPlan *plan, const Project *project, const TestOptions *options, Error *error) {
    TestTotals totals = {.seed = choose_seed(project, options)};
    PoolOptions pool = {totals.seed, options->jobs, options->traces_passes, options->fails_fast,
                        options->format == TESTS_AS_TEXT ? tests_show_contract : NULL};
    double began = clock_seconds();
    if (!pool_run(plan, project, &pool, error)) return EXIT_ERROR;
    totals.seconds = clock_seconds() - began;
    FOR_EACH (tested, &plan->contracts)
        FOR_EACH (test, &tested->tests) totals.counts[test->status]++;
    if (options->format == TESTS_AS_TEXT) tests_show_totals(plan, &totals);
    if (!write_documents(plan, &totals, options, error)) return EXIT_ERROR;
    return totals.counts[TEST_FAILED] ? EXIT_FINDING : totals.counts[TEST_UNDECIDED] ? EXIT_ERROR : EXIT_CLEAN;
}

static ExitStatus run_project(Project *project, const TestOptions *options, Error *error) {
    const Contract *only = options->request.contract ? project_find(project, options->request.contract, error) : NULL;
    TestPlan plan = {0};
    ExitStatus status = EXIT_ERROR;
    if ((only || !options->request.contract) && test_plan_make(&plan, project, only, error)) {
        if (!plan.contracts.count) {
            error_format(error, "%s has no Foundry test that passes the filters", options->request.target);
        } else if (options->only_lists) {
            (options->format == TESTS_AS_JSON ? list_as_json : list)(&plan);
            status = EXIT_CLEAN;
        } else {
            status = run_plan(&plan, project, options, error);
        }
    }
    test_plan_free(&plan);
    return status;
}

// A pattern that is not valid admits all, and is reported later.
static bool passes_filters(void *context, const json_t *forge_config, const char *path, const char *contract) {
    json_t *settings = json_copy((json_t *)forge_config);
    json_object_update(settings, context);
    Arena arena = {0};
    Error invalid = {0};
    const char *key;
    bool passes = !foundry_filter_contract(&arena, &key, settings, path, contract, &invalid) || !key;
    error_free(&invalid);
    arena_free(&arena);
    json_decref(settings);
    return passes;
}

// Tests need their project's settings, so a folder within a Foundry project stands for a filter on paths.
static void widen_to_project(Arena *arena, ProjectRequest *request, json_t *settings) {
    if (!file_is_folder(request->target)) return;
    const char *folder = path_absolute(arena, request->target), *root = enclosing_project(arena, folder);
    if (enclosing_tool(arena, folder) != TOOL_NONE || !root || enclosing_tool(arena, root) != TOOL_FORGE) return;
    request->target = root;
    if (!json_object_get(settings, "match_path"))
        json_object_set_new(settings, "match_path",
                            json_string_nocheck(path_join(arena, path_relative(arena, root, folder), "**")));
}

static bool remove_documents(const TestOptions *options, Error *error) {
    const char *names[] = {DOCUMENTS[TESTS_AS_JSON].file, DOCUMENTS[TESTS_AS_JUNIT].file};
    return !options->out || options->only_lists ||
           stored_remove_reports(options->out, (Strings){names, COUNT_OF(names)}, error);
}

ExitStatus testing_abandon(const TestOptions *options) {
    Error lesser = {0};
    remove_documents(options, &lesser);
    error_free(&lesser);
    return EXIT_ERROR;
}

ExitStatus testing_run(const TestOptions *options) {
    Error error = {0};
    Arena arena = {0};
    ProjectRequest request = options->request;
    json_t *settings = json_copy((json_t *)options->settings);
    widen_to_project(&arena, &request, settings);
    // Then the other contracts need not be built.
    if (json_object_get(settings, "match_contract") || json_object_get(settings, "match_path"))
        request.tests = (TestFilter){passes_filters, settings};
    Project *project = remove_documents(options, &error) ? project_load(&request, &error) : NULL;
    if (project) override_settings(project, settings);
    ExitStatus status = project ? run_project(project, options, &error) : EXIT_ERROR;
    if (error.text.length) format_print_error(options->format == TESTS_AS_JSON, &error);
    error_free(&error);
    if (project) project_free(project);
    json_decref(settings);
    arena_free(&arena);
    return status;
}
