#include "harness/unroll.h"

#include "harness/plain_calls.h"
#include "harness/write/examples.h"
#include "sandbox/attacker/loan.h"
#include "sandbox/probe.h"
#include "sandbox/rule_check.h"
#include "sandbox/run.h"
#include "sandbox/setup/genesis.h"
#include "sandbox/targets.h"
#include "sandbox/transact.h"

typedef struct Unrolling {
    Unroller *unroller;
    Sandbox *sandbox;
    Arena *arena;
    UnrollOptions options;
    Call surroundings; // says whether stand-ins answer
    Map addresses;     // of the handlers' contracts that have been created, by contract
    PlainCalls plain;
} Unrolling;

Unroller *unroller_new(const Harness *harness, const HarnessBuild *build, const atomic_bool *stop, Error *error) {
    Arena arena = {0};
    const Contract *handlers = project_find(build->project, arena_printf(&arena, "%sHandlers", harness->name), error);
    arena_free(&arena);
    if (!handlers) return NULL;
    Unroller *unroller = NEW(Unroller);
    *unroller = (Unroller){harness, handlers, *harness->audit, .runner = {0}};
    unroller->subject.rules.cheats.end_with_set_up = false;
    unroller->subject.rules.cheats.are_confined = true;
    unroller->runner.sandbox = sandbox_new_covering(&unroller->subject, NULL, stop, error);
    if (unroller->runner.sandbox) return unroller;
    free(unroller);
    return NULL;
}

void unroller_free(Unroller *unroller) {
    if (!unroller) return;
    runner_free(&unroller->runner);
    sandbox_free(unroller->runner.sandbox);
    free(unroller);
}

static Result transact(Unrolling *u, const Address *recipient, Bytes data) {
    Transaction transaction = {STRANGER,
                               sandbox_account(u->sandbox, STRANGER),
                               recipient ? sandbox_account(u->sandbox, *recipient) : NULL,
                               .creates = !recipient,
                               .data = data,
                               .gas = HANDLER_GAS};
    return sandbox_transact(u->sandbox, &transaction, &u->surroundings);
}

// Its constructor takes the bindings, and then the actors' keys.
static const Address *address_of(Unrolling *u, const Contract *contract) {
    MapValue *known = map_at(&u->addresses, (uintptr_t)contract);
    if (known->pointer) return known->pointer;
    const Harness *harness = u->unroller->harness;
    size_t count = harness->bindings.count, size = (count + HARNESS_ACTORS) * WORD_SIZE;
    uint8_t *arguments = arena_take(u->arena, size);
    for (size_t i = 0; i < count; i++) {
        size_t taken = i < HARNESS_ACTORS ? (i + u->options.rotation) % HARNESS_ACTORS : i;
        word_store(arguments + i * WORD_SIZE, harness->bindings.items[taken].value);
        if (i < HARNESS_ACTORS) word_store(arguments + (count + i) * WORD_SIZE, harness->keys[taken]);
    }
    transact(u, NULL, bytes_join(u->arena, contract->creation, (Bytes){arguments, size}));
    return known->pointer =
               arena_copy(u->arena, &u->sandbox->vm->record.calls.items->recipient->address, sizeof(Address));
}

static void run_handlers(Unrolling *u, Unrolled *unrolled, Sequence sequence) {
    const Block *block = &u->sandbox->vm->block;
    for (size_t i = 0; i < sequence.count && !unrolled->offender; i++) {
        const Call *call = &sequence.items[i];
        size_t count = u->plain.calls.count;
        sandbox_advance_block(u->sandbox, call); // the project's settings may let the fuzzer wait
        Word timestamp = block->timestamp;
        transact(u, address_of(u, call->function->contract), call->data);
        if (u->sandbox->vm->record.has_creation) targets_adopt(u->sandbox, &u->surroundings);
        bool is_actors = call->function->contract == u->unroller->handlers;
        unrolled->offence = plain_calls_take(&u->plain, is_actors ? u->unroller->harness : NULL);
        if (u->sandbox->latest->cheats.met_confinement) unrolled->offence = "uses a cheatcode";
        if (unrolled->offence) unrolled->offender = call;
        unrolled->has_acted[i] = u->plain.calls.count > count || !word_equal(timestamp, block->timestamp);
    }
    unrolled->final_wait = plain_calls_final_wait(&u->plain);
}

static bool breaks(Unrolling *u, const char *property) {
    const char *signature = arena_printf(u->arena, CHECK_PREFIX "%s()", property);
    const AbiFunction *check = abi_find_signature(u->unroller->handlers->abi.functions, signature);
    if (!check) return false;
    Result result = transact(u, address_of(u, u->unroller->handlers), check->prefix);
    return !status_is_abandoned(result.status) &&
           (result.status != STATUS_SUCCESS || word_is_zero(word_at(result.output, 0)));
}

// In place of the deployer's gifts, the attacker borrows as much of one token.
static Sequence opening_for(Unroller *unroller, Arena *arena, UnrollOptions options) {
    const Harness *harness = unroller->harness;
    Sequence opening = sequence_join(arena, harness->opening, (Sequence){0});
    if (!options.spares_attacker || !harness->gifts_to_attacker) return opening;
    opening.count -= harness->gifts_to_attacker;
    const Call *gift = &opening.items[opening.count];
    Loan loan = {gift->target, word_at(call_arguments(gift), WORD_SIZE)};
    if (opening.count && loan_is_available(unroller->runner.sandbox))
        vector_last(&opening)->loan = arena_copy(arena, &loan, sizeof loan);
    return opening;
}

static void reach_afresh(Runner *runner, Sequence sequence) {
    runner_restart(runner, sequence);
    example_reach(runner, sequence);
}

Unrolled unroll(Unroller *unroller, Arena *arena, Sequence sequence, UnrollOptions options) {
    Sandbox *sandbox = unroller->runner.sandbox;
    Sequence opening = opening_for(unroller, arena, options);
    reach_afresh(&unroller->runner, opening);
    bool no_stand_ins = !harness_has_stand_in(unroller->harness);
    Unrolled unrolled = {.has_acted = ARENA_ARRAY(arena, bool, sequence.count)};
    Probe probe = probe_begin(sandbox);
    Unrolling u = {unroller,
                   sandbox,
                   arena,
                   options,
                   {sandbox->catalog.targets.items->function, .no_stand_ins = no_stand_ins},
                   .plain = plain_calls_begin(sandbox, arena)};
    run_handlers(&u, &unrolled, sequence);
    unrolled.breaks_property = options.property && !unrolled.offender && breaks(&u, options.property);
    Sequence made = plain_calls_end(&u.plain);
    probe_end(&probe);
    unrolled.calls = sequence_join(arena, opening, made);
    map_free(&u.addresses);
    return unrolled;
}

const char *unrolled_fault(Unroller *unroller, Arena *arena, const Unrolled *unrolled) {
    Runner *runner = &unroller->runner;
    runner_restart(runner, (Sequence){0});
    for (size_t i = 0; i < unrolled->calls.count; i++) {
        Call call = unrolled->calls.items[i];
        call.no_stand_ins = !harness_has_stand_in(unroller->harness) && !call.function->opens;
        const char *fault = rule_broken_by(runner, &call);
        if (!fault && runner_push(runner, &call).status != STATUS_SUCCESS && i >= unroller->harness->opening.count)
            fault = "fails without its handler";
        if (fault) return arena_printf(arena, "the call to %s %s", call.function->abi->name, fault);
    }
    return NULL;
}
