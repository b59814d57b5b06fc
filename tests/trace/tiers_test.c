// Holds the trace tier to the fast one on random programs, and each shadow to the word that it stands for.
//
//     trace_tiers_test [ROUNDS [FIRST_SEED]]
//
// A round is three programs that call one another and several transactions to them, and follows from its seed alone.
#include <stdio.h>

#include "check.h"
#include "evm/facts.h"
#include "evm/generator.h"
#include "evm/testbed.h"
#include "trace/shadow.h"
#include "trace/trace.h"

enum { DEFAULT_ROUNDS = 600, TRANSACTIONS = 8, AMPLE_GAS = 150000 };

typedef enum Lane { LANE_TRACED, LANE_FAST, LANE_NOTING_WRAPS, LANE_COUNT } Lane;

typedef struct Run {
    Observer auditor; // stands between the stepper and the trace
    Trace trace;
    Map audited;

    uint64_t first_seed, rounds, seed;
    Testbed testbeds[LANE_COUNT];
    Facts facts[LANE_COUNT];
    uint64_t expressions, from_earlier_transactions, wraps;
    unsigned taints;
} Run;

static bool keep_operands(const Substitution *substitution, const Expr *expr, Word *value) {
    *value = expr->value;
    return expr != substitution->context;
}

static bool keep_nothing(const Substitution *substitution UNUSED, const Expr *expr UNUSED, Word *value UNUSED) {
    return false;
}

static void check_value(const Run *run, const Expr *expr, Word value, const char *what) {
    if (!word_equal(expr->value, value))
        fail_msg("seed %lu: a shadow with operation %#x holds %s, but %s is %s", run->seed, expr->op,
                 word_hex(expr->value, 1).text, what, word_hex(value, 1).text);
}

// Each node follows from its operands' values, so the whole tree follows from its leaves.
static void audit(Run *run, const Expr *expr) {
    if (!map_add(&run->audited, (uintptr_t)expr)) return;
    check_value(run, expr, expr_evaluate(expr, &(Substitution){~0u, keep_operands, expr}), "its operands' result");
    run->expressions++;
    run->wraps += expr->wrap != 0;
    run->taints |= expr->taint;
    for (uint32_t i = 0; i < expr->count; i++) {
        run->from_earlier_transactions += expr->in[i]->transaction < expr->transaction;
        audit(run, expr->in[i]);
    }
}

static void enter(Observer *observer, const Frame *frame) {
    Observer *trace = &((Run *)observer)->trace.observer;
    trace->enter(trace, frame);
}

static void step(Observer *observer, const Frame *frame, const Step *done) {
    Run *run = (Run *)observer;
    const Expr *const *above = run->trace.shadow->frames.items[frame->depth]->stack + done->height;
    uint8_t opcode = done->opcode;
    bool takes_operands = done->status <= STATUS_REVERT && !opcode_is_dup(opcode) && !opcode_is_swap(opcode);
    for (int i = 0; takes_operands && i < opcode_info(opcode).pops; i++) {
        if (!above[-1 - i]) continue;
        check_value(run, above[-1 - i], done->in[i], "the word on the stack");
        audit(run, above[-1 - i]);
    }
    run->trace.observer.step(&run->trace.observer, frame, done);
}

static void leave(Observer *observer, const Frame *frame, const Result *result) {
    Observer *trace = &((Run *)observer)->trace.observer;
    trace->leave(trace, frame, result);
}

static void audit_events(Run *run) {
    Events events = trace_events(&run->trace);
    FOR_EACH (event, &events)
        if (event->value)
            check_value(run, event->value, expr_evaluate(event->value, &(Substitution){~0u, keep_nothing, NULL}),
                        "its leaves' result");
}

static void run_transaction(Run *run, Random *random, Arena *arena) {
    uint64_t recipient = GENERATOR_FIRST_ADDRESS + random_below(random, GENERATOR_PROGRAMS);
    Bytes input = generator_input(arena, random);
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        Vm *vm = run->testbeds[lane].vm;
        Transaction transaction = testbed_transaction(&run->testbeds[lane], recipient, input);
        transaction.gas = AMPLE_GAS;
        transaction.value = word_of(word_at(input, 0).limb[0] % 4 * 50);
        Result result = transaction_run(vm, &transaction);
        facts_note(&run->facts[lane], vm, &result);
        feedback_clear(&vm->feedback);
        size_t shared = facts_shared(&run->facts[lane], &run->facts[LANE_TRACED]);
        if (shared < run->facts[lane].count)
            fail_msg("seed %lu: the trace tier and the fast tier%s differ on %s", run->seed,
                     vm->notes_wraps ? ", noting wraps," : "", run->facts[lane].items[shared].name);
    }
    audit_events(run);
}

static void run_round(Run *run, Sandbox *sandbox) {
    Random random = random_seeded(run->seed);
    Arena arena = {0};
    for (uint64_t i = 0; i < GENERATOR_PROGRAMS; i++) {
        Bytes code = generator_program(&arena, &random);
        for (Lane lane = 0; lane < LANE_COUNT; lane++)
            testbed_set_code(&run->testbeds[lane], GENERATOR_FIRST_ADDRESS + i, code);
    }
    map_clear(&run->audited);
    trace_start(&run->trace, sandbox);
    sandbox->vm->observer = &run->auditor;
    for (int i = 0; i < TRANSACTIONS; i++) run_transaction(run, &random, &arena);
    trace_stop(&run->trace);
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        state_rollback(&run->testbeds[lane].vm->state, 0);
        vm_tidy(run->testbeds[lane].vm);
    }
    arena_free(&arena);
}

static void the_tiers_agree_and_shadows_are_true(void **state) {
    Run *run = *state;
    for (Lane lane = 0; lane < LANE_COUNT; lane++) run->testbeds[lane] = testbed_new(FORK_OSAKA, TIER_FAST);
    run->testbeds[LANE_NOTING_WRAPS].vm->notes_wraps = true;
    // The trace asks its sandbox only for the Vm, whose code it runs, and which call.
    Sandbox sandbox = {
        .subject = &(Subject){.project = &(Project){0}}, .vm = run->testbeds[LANE_TRACED].vm, .latest = &(Latest){0}};
    for (run->seed = run->first_seed; run->seed < run->first_seed + run->rounds; run->seed++) run_round(run, &sandbox);
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        testbed_free(&run->testbeds[lane]);
        vector_free(&run->facts[lane]);
    }
    trace_free(&run->trace);
    map_free(&run->audited);

    printf("%lu expressions; %lu wrapped, %lu used an earlier transaction's; taints %#x\n", run->expressions,
           run->wraps, run->from_earlier_transactions, run->taints);
    // A trace without shadows would pass too.
    assert_true(run->expressions > run->rounds * TRANSACTIONS && run->wraps && run->from_earlier_transactions);
    assert_int_equal(run->taints, 2 * TAINT_WRAP - 1);
}

int main(int argc, char **argv) {
    Run run = {.auditor = {enter, step, leave},
               .rounds = argc > 1 ? strtoull(argv[1], NULL, 10) : DEFAULT_ROUNDS,
               .first_seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 0};
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(the_tiers_agree_and_shadows_are_true, &run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
