#include "testing/plan.h"

#include <strings.h>

#include "config/foundry_filter.h"
#include "config/suites.h"

static int by_place(const void *a, const void *b) {
    const Contract *left = ((const TestedContract *)a)->contract, *right = ((const TestedContract *)b)->contract;
    return strcmp(left->source_name, right->source_name) ?: strcmp(left->name, right->name);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const TestCase *)a)->name, ((const TestCase *)b)->name);
}

static bool choose_tests(TestPlan *plan, const Project *project, const Contract *contract, Error *error) {
    const char *key = NULL;
    bool is_deployed = contract->kind == CONTRACT_CONCRETE || contract->kind == CONTRACT_LIBRARY;
    if (!is_deployed || contract->abi.constructor.inputs->count) return true;
    TestedContract tested = {.contract = contract};
    FOR_EACH (function, &contract->abi.functions)
        if (foundry_runs(function))
            vector_push(&tested.tests, (TestCase){function->signature, function, .type = foundry_test_type(function)});
    bool is_read = !tested.tests.count || foundry_filter_contract(&plan->arena, &key, project->forge_config,
                                                                  contract_path(contract), contract->name, error);
    size_t kept = 0;
    for (size_t i = 0; is_read && !key && i < tested.tests.count; i++) {
        const char *test_key = NULL;
        is_read =
            foundry_filter(&plan->arena, &test_key, project->forge_config, "test", tested.tests.items[i].name, error);
        if (!test_key) tested.tests.items[kept++] = tested.tests.items[i];
    }
    tested.tests.count = kept;
    SORT(&tested.tests, by_name);
    if (kept)
        vector_push(&plan->contracts, tested);
    else
        vector_free(&tested.tests);
    return is_read;
}

static size_t count_in_any_case(const Contract *contract, const char *name) {
    size_t count = 0;
    FOR_EACH (function, &contract->abi.functions) count += strcasecmp(function->name, name) == 0;
    return count;
}

// Why forge cannot set the contract up, with the step that it blames; else null.
static const char *find_bad_hook(const Contract *contract, const char **step) {
    *step = "setUp()";
    if (count_in_any_case(contract, "setUp") > 1) return "several functions are called setUp, in some spelling";
    FOR_EACH (function, &contract->abi.functions)
        if (string_equal(function->name, "setUp") && function->inputs->count) return "it must take no arguments";
    *step = "afterInvariant()";
    return count_in_any_case(contract, "afterInvariant") > 1
               ? "several functions are called afterInvariant, in some spelling"
               : NULL;
}

// A contract with a bad hook or a testFail function has no other test run.
static void refuse_as_forge_does(TestedContract *tested) {
    const char *step, *fault = find_bad_hook(tested->contract, &step);
    if (fault) {
        tested->tests.count = 1;
        tested->tests.items->failed_step = step;
        test_end(tested->tests.items, TEST_FAILED, "%s", fault);
        return;
    }
    size_t refused = 0;
    FOR_EACH (test, &tested->tests) {
        if (!string_starts_with(test->name, "testFail")) continue;
        test_end(test, TEST_FAILED, "forge no longer runs testFail; use vm.expectRevert");
        tested->tests.items[refused++] = *test;
    }
    if (refused) tested->tests.count = refused;
    FOR_EACH (test, &tested->tests)
        if (test->type == TEST_INVARIANT && test->function->inputs->count)
            test_end(test, TEST_FAILED, "an invariant must take no arguments");
}

static bool add_batches(TestPlan *plan, const Project *project, TestedContract *tested, Error *error) {
    refuse_as_forge_does(tested);
    AbiFunction *functions = ARENA_ARRAY(&plan->arena, AbiFunction, tested->tests.count);
    size_t count = 0;
    FOR_EACH (test, &tested->tests)
        if (!test->has_ended) functions[count++] = *test->function;
    Suites suites = {0};
    bool is_read =
        foundry_add_tests(&plan->arena, &suites, project, tested->contract, (AbiFunctions){functions, count}, error);
    FOR_EACH (suite, &suites.list) {
        Batch batch = {.suite = *suite};
        FOR_EACH (test, &tested->tests)
            if (strings_contain(suite->rules.checks, test->name)) vector_push(&batch.tests, test);
        vector_push(&plan->batches, batch);
    }
    suites_free(&suites);
    return is_read;
}

bool test_plan_make(TestPlan *plan, const Project *project, const Contract *only, Error *error) {
    // forge also runs the tests that a project imports.
    Contracts contracts = only ? (Contracts){&only, 1} : project->is_folder ? project->contracts : project->own;
    Map seen = {0}; // a contract is there once for each compiler that built it
    bool is_read = true;
    FOR_EACH (contract, &contracts)
        if (is_read && map_add(&seen, hash_string((*contract)->unique_name)))
            is_read = choose_tests(plan, project, *contract, error);
    map_free(&seen);
    SORT(&plan->contracts, by_place);
    FOR_EACH (tested, &plan->contracts) is_read = is_read && add_batches(plan, project, tested, error);
    return is_read;
}

void test_plan_free(TestPlan *plan) {
    FOR_EACH (tested, &plan->contracts) {
        FOR_EACH (test, &tested->tests) test_free(test);
        vector_free(&tested->tests);
    }
    FOR_EACH (batch, &plan->batches) vector_free(&batch->tests);
    vector_free(&plan->contracts);
    vector_free(&plan->batches);
    arena_free(&plan->arena);
}
