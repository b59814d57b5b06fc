#include "testing/stateless.h"

#include <inttypes.h>

#include "evm/transaction.h"
#include "oracle/suite_rules.h"
#include "sandbox/print/names.h"
#include "sandbox/setup/fixtures.h"

enum { REFUND_QUOTIENT = 5 };

static int64_t gas_as_forge_counts(const Vm *vm, Bytes data, const Outcome *outcome) {
    int64_t billed = outcome->gas_used - MIN(vm->refund, outcome->gas_used / REFUND_QUOTIENT);
    return MAX(billed - transaction_intrinsic_gas(&(Transaction){.data = data}, vm->fork), 0);
}

static void fail(TestCase *test, const Sandbox *sandbox, const Outcome *outcome) {
    const CheatEffects *cheats = &sandbox->latest->cheats;
    test_end(test, TEST_FAILED, "%s", "");
    if (cheats->is_discarded)
        text_add(&test->reason, "vm.assume() failed, and there is no other input to try");
    else if (cheats->soft_failure.size)
        names_print_failure(&test->reason, sandbox, STATUS_REVERT, cheats->soft_failure);
    else if (outcome->status == STATUS_SUCCESS)
        text_add(&test->reason, "an assertion set the failure flag");
    else
        names_print_failure(&test->reason, sandbox, outcome->status, outcome->output);
}

static void skip(TestCase *test, const Sandbox *sandbox, const Outcome *outcome) {
    test_end(test, TEST_SKIPPED, "%s", "");
    text_add_escaped(&test->reason, bytes_after(outcome->output, strlen(CHEAT_SKIP)), "");
    secrets_mask(sandbox->subject->project->secrets, &test->reason, 0);
}

static bool returns_as_declared(const TestCase *test, const Outcome *outcome) {
    Arena arena = {0};
    bool decodes = abi_decode(&arena, &(AbiValue){0}, test->function->outputs, outcome->output);
    arena_free(&arena);
    return decodes;
}

// False if a fuzz test discarded the input. Ends the test unless it passes.
static bool try_input(Tester *tester, TestCase *test, Call *call, Bytes data, bool is_last) {
    Sandbox *sandbox = tester->sandbox;
    const CheatEffects *cheats = &sandbox->latest->cheats;
    call->data = data;
    feedback_clear(&sandbox->vm->feedback);
    Outcome outcome = sandbox_run(sandbox, call);
    bool is_fuzzed = test->type == TEST_FUZZ, is_accepted = !(is_fuzzed && cheats->is_discarded);
    bool holds = outcome.status == STATUS_SUCCESS && !sandbox->latest->has_failure_flag;
    test->gas = gas_as_forge_counts(sandbox->vm, data, &outcome);
    test->runs += is_accepted;
    if (!test_end_if_void(test, sandbox, outcome.status) && !holds) {
        if (cheats->is_skipped)
            skip(test, sandbox, &outcome);
        else if (!is_fuzzed || suite_breach(sandbox, call, &outcome))
            fail(test, sandbox, &outcome);
    }
    if (!test->has_ended && !is_fuzzed && !returns_as_declared(test, &outcome))
        test_end(test, TEST_FAILED, "it does not return what it declares");
    sandbox_reset(sandbox);
    if (test->has_ended ? test->status == TEST_FAILED : tester->traces_passes && is_last && is_accepted) {
        test_trace(test, sandbox, call);
        sandbox_reset(sandbox);
    }
    return is_accepted;
}

static void run_fuzz(Tester *tester, TestCase *test, Call *call) {
    const Subject *subject = tester->sandbox->subject;
    const Rules *rules = &subject->rules;
    tester->drawer.sandbox = tester->sandbox;
    tester->drawer.random =
        random_seeded(hash_mix(hash_mix(tester->seed, hash_string(subject->contract->name)), hash_string(test->name)));
    for (uint64_t rejects = 0; test->runs < rules->call_limit && !test->has_ended;) {
        Bytes data = drawer_draw(&tester->drawer, test->function);
        if (!try_input(tester, test, call, data, test->runs + 1 == rules->call_limit) &&
            ++rejects > rules->reject_limit)
            test_end(test, TEST_FAILED, "vm.assume() rejected more than %" PRIu64 " inputs", rules->reject_limit);
    }
}

// The number of rows that the fixtures of its parameters make. Ends the test if they make no table.
static size_t count_rows(const Sandbox *sandbox, TestCase *test) {
    size_t rows = 0;
    FOR_EACH (parameter, test->function->inputs) {
        const Fixture *fixture = fixtures_for(sandbox, parameter);
        if (!fixture || (rows && fixture->count != rows)) {
            test_end(test, TEST_FAILED, "its parameter %s has %s", parameter->name,
                     fixture ? "another number of fixtures than the first" : "no fixture");
            return 0;
        }
        rows = fixture->count;
    }
    if (!rows) test_end(test, TEST_FAILED, "a table test needs a parameter");
    return rows;
}

static void run_table(Tester *tester, TestCase *test, Call *call) {
    Arena arena = {0};
    AbiValue arguments = abi_zero(&arena, test->function->inputs);
    for (size_t row = 0, rows = count_rows(tester->sandbox, test); row < rows && !test->has_ended; row++) {
        for (size_t i = 0; i < arguments.count; i++)
            arguments.items[i] = fixtures_for(tester->sandbox, &test->function->inputs->items[i])->items[row];
        try_input(tester, test, call, abi_encode(&arena, test->function->prefix, &arguments), row + 1 == rows);
    }
    arena_free(&arena);
}

void tester_run(Tester *tester, TestCase *test) {
    const Sandbox *sandbox = tester->sandbox;
    const Subject *subject = sandbox->subject;
    Call call = {.function = subject_find_function(subject, subject->contract, test->name),
                 .target = *sandbox->catalog.harnesses.items,
                 .sender = *sandbox->senders.items};
    if (test->type == TEST_FUZZ)
        run_fuzz(tester, test, &call);
    else if (test->type == TEST_TABLE)
        run_table(tester, test, &call);
    else
        try_input(tester, test, &call, test->function->prefix, true);
    test->has_ended = true;
}
