// The input as a program, which must do the same on the fast tier as on the trace tier. It is its own calldata too.
#include "evm/facts.h"
#include "evm/testbed.h"
#include "target.h"
#include "trace/trace.h"

enum { GAS = 200000, TRANSACTIONS = 3 };

// The second transaction finds the first one's storage, and the third has no calldata.
static void run(Testbed *testbed, Bytes code, Facts facts[TRANSACTIONS]) {
    for (int i = 0; i < TRANSACTIONS; i++) {
        Transaction transaction = testbed_transaction(testbed, TESTBED_CONTRACT, i < 2 ? code : (Bytes){0});
        transaction.gas = GAS;
        transaction.value = word_of((uint64_t)i);
        Result result = transaction_run(testbed->vm, &transaction);
        facts_note(&facts[i], testbed->vm, &result);
        feedback_clear(&testbed->vm->feedback);
    }
}

void fuzz_one(Arena *arena UNUSED, Bytes input, Error *error UNUSED) {
    static Testbed fast, traced;
    static const Project project;
    static const Subject subject = {.project = &project};
    static Latest latest;
    static Sandbox sandbox = {.subject = &subject, .latest = &latest};
    static Trace trace;
    static Facts by_fast[TRANSACTIONS], by_trace[TRANSACTIONS];
    if (!fast.vm) fast = testbed_new(FORK_OSAKA, TIER_NATIVE);
    if (!traced.vm) traced = testbed_new(FORK_OSAKA, TIER_FAST);
    testbed_set_code(&fast, TESTBED_CONTRACT, input);
    testbed_set_code(&traced, TESTBED_CONTRACT, input);
    fast.vm->notes_wraps = input.size % 2;
    run(&fast, input, by_fast);
    sandbox.vm = traced.vm;
    trace_start(&trace, &sandbox);
    run(&traced, input, by_trace);
    trace_stop(&trace);
    for (int i = 0; i < TRANSACTIONS; i++) EXPECT(facts_shared(&by_fast[i], &by_trace[i]) == by_fast[i].count);
    state_rollback(&fast.vm->state, 0);
    state_rollback(&traced.vm->state, 0);
    vm_tidy(fast.vm);
    vm_tidy(traced.vm);
}
