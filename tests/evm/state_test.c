// Runs Ethereum's state tests for London and later on each tier, comparing the state root and the hash of the logs,
// and whether the transaction is valid.
//
//     evm_state_test [FILTER]
//
// The tests are the JSON files under $ASSAY_STATE_TESTS, by default ../shared/state-tests. A case is named
// FILE:TEST:FORK:dDATA-gGAS-vVALUE, and runs if its name contains the filter. It is a failure if none runs, unless
// the variable is not set and the default folder is not there.
#include <stdio.h>

#include "base/file.h"
#include "check.h"
#include "commitment.h"
#include "state_case.h"
#include "testbed.h"

enum { EXIT_SKIPPED = 77 };

typedef struct Run {
    const char *folder, *filter;
    size_t cases, passed;
    size_t cases_of[FORK_OSAKA + 1];
} Run;

static bool passes_on(Arena *arena, Vm *vm, Tier tier, const char *name, const json_t *test, const json_t *expected) {
    Error invalid = {0};
    bool ran = state_case_run(arena, vm, test, expected, &invalid);
    const char *wrong = NULL;
    if (ran == (json_at(expected, "expectException") != NULL))
        wrong = ran ? "it is not valid" : error_message(&invalid);
    else if (!word_equal(commitment_to_state(arena, &vm->state), state_case_number(json_at(expected, "hash"))))
        wrong = "wrong state root";
    else if (ran && !word_equal(commitment_to_logs(arena, &vm->record), state_case_number(json_at(expected, "logs"))))
        wrong = "wrong logs";
    if (wrong) printf("FAILED %s on the %s: %s\n", name, tier_name(tier), wrong);
    error_free(&invalid);
    state_rollback(&vm->state, 0);
    vm_tidy(vm);
    return !wrong;
}

static const char *case_name(Arena *arena, const char *test_name, const json_t *indexes) {
    return arena_printf(arena, "%s:d%d-g%d-v%d", test_name, (int)json_integer_value(json_at(indexes, "data")),
                        (int)json_integer_value(json_at(indexes, "gas")),
                        (int)json_integer_value(json_at(indexes, "value")));
}

static Vm *load(Arena *arena, const json_t *test, Fork fork, Tier tier) {
    Vm *vm = vm_new(fork);
    tier_choose(vm, tier);
    vm->code_limit = CODE_SIZE_LIMIT;
    vm->memory_limit = SIZE_MAX; // one case holds a megabyte in each of 1,024 frames
    vm->governor.growth_limit = SIZE_MAX;
    vm->governor.price_limit = UINT64_MAX;
    state_case_load(arena, vm, test);
    return vm;
}

// A test's cases share their Vms, so that later ones run on what earlier ones translated.
static void run_cases(Run *run, const char *test_name, const json_t *test, Fork fork, const json_t *cases) {
    Arena arena = {0};
    Vm *vms[TIER_COUNT] = {0};
    for (size_t i = 0; i < json_array_size(cases); i++) {
        arena_reset(&arena);
        const json_t *expected = json_array_get(cases, i);
        const char *name = case_name(&arena, test_name, json_at(expected, "indexes"));
        if (!strstr(name, run->filter)) continue;
        bool passed = true;
        for (Tier tier = 0; tier < TIER_COUNT; tier++) {
            if (!vms[tier]) vms[tier] = load(&arena, test, fork, tier);
            passed &= passes_on(&arena, vms[tier], tier, name, test, expected);
        }
        run->cases++;
        run->cases_of[fork]++;
        run->passed += passed;
    }
    for (Tier tier = 0; tier < TIER_COUNT; tier++) vm_free(vms[tier]);
    arena_free(&arena);
}

static void run_forks(Run *run, const char *test_name, const json_t *test) {
    Arena arena = {0};
    const char *name;
    json_t *cases;
    json_object_foreach(json_at(test, "post"), name, cases) {
        Fork fork;
        if (fork_parse(&fork, name) && fork >= FORK_LONDON)
            run_cases(run, arena_printf(&arena, "%s:%s", test_name, name), test, fork, cases);
    }
    arena_free(&arena);
}

// Runs a file, or all under a folder. The name is relative to the tests' own folder.
static void run_path(Run *run, const char *path, const char *name) {
    Arena arena = {0};
    if (file_is_folder(path)) {
        Strings entries = file_list(&arena, path);
        FOR_EACH (entry, &entries)
            run_path(run, path_join(&arena, path, *entry), name ? path_join(&arena, name, *entry) : *entry);
    } else if (string_ends_with(path, ".json")) {
        json_error_t fault; // some are too large for json_read()
        json_t *tests = json_load_file(path, JSON_ALLOW_NUL, &fault), *test;
        if (!tests) fail_msg("%s:%d: %s", path, fault.line, fault.text);
        const char *key;
        json_object_foreach(tests, key, test) {
            run_forks(run, arena_printf(&arena, "%s:%s", name, key), test);
        }
        json_decref(tests);
    }
    arena_free(&arena);
}

static void every_case_passes(void **state) {
    Run *run = *state;
    run_path(run, run->folder, NULL);
    printf("State tests: %zu of %zu cases passed on each tier", run->passed, run->cases);
#define X(name, version, short_name) \
    if (run->cases_of[FORK_##name]) printf("; %zu are for " version, run->cases_of[FORK_##name]);
    FORKS(X)
#undef X
    putchar('\n');
    if (!run->cases) fail_msg("no case under %s has a name that contains \"%s\"", run->folder, run->filter);
    assert_int_equal(run->cases - run->passed, 0);
}

int main(int argc, char **argv) {
    const char *folder = getenv("ASSAY_STATE_TESTS") ?: "";
    Run run = {.folder = *folder ? folder : "../shared/state-tests", .filter = argc > 1 ? argv[1] : ""};
    if (!file_is_folder(run.folder)) {
        bool is_expected = *folder || file_exists(run.folder);
        printf("State tests: NOT RUN, since there is no folder %s\n", run.folder);
        return is_expected ? EXIT_FAILURE : EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(every_case_passes, &run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
