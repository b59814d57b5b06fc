#include "store/fitter.h"

#include "sandbox/rule_check.h"
#include "sandbox/targets.h"
#include "store/migrate.h"
#include "subject/wiring.h"

Fitter fitter_start(Arena *arena, Runner *runner, Creations set_up, Creations once) {
    Fitter fitter = {.arena = arena, .runner = runner, .once = once};
    runner_restart(runner, (Sequence){0});
    relocate_pair_up(&fitter.moves, set_up, relocate_list_set_up(arena, runner->sandbox));
    fitter.fixed_moves = fitter.moves.count;
    return fitter;
}

void fitter_free(Fitter *fitter) {
    vector_free(&fitter->moves);
}

static void push(Fitter *fitter, const Call *call) {
    Sandbox *sandbox = fitter->runner->sandbox;
    feedback_clear(&sandbox->vm->feedback);
    fitter->outcome = runner_push(fitter->runner, call);
    fitter->moves.count = fitter->fixed_moves;
    if (fitter->once.count)
        relocate_pair_up(&fitter->moves, fitter->once, relocate_list_creations(fitter->arena, sandbox));
}

static bool has_code(Sandbox *sandbox, Address address) {
    return sandbox_account(sandbox, address)->code->bytes.size;
}

// Without a list of where things were, a function that a suite offers in one place can only have moved there.
static void retarget(Fitter *fitter, Call *call, Address stored) {
    Sandbox *sandbox = fitter->runner->sandbox;
    const Target *only = NULL;
    if (sandbox->subject->rules.has_attacker || targets_allow(sandbox, call->target, call->function)) return;
    FOR_EACH (creation, &fitter->once)
        if (word_equal(creation->address, stored)) return;
    FOR_EACH (target, &sandbox->catalog.targets) {
        if (target->function != call->function) continue;
        if (only && !word_equal(only->address, target->address)) return;
        only = target;
    }
    if (call->function == sandbox->catalog.closing.function) only = &sandbox->catalog.closing;
    if (only) call->target = only->address;
}

// Of namesakes, the code at the target tells which is meant.
static void reattribute(Sandbox *sandbox, Call *call) {
    const Contract *there = sandbox_contract_of(sandbox, sandbox_account(sandbox, call->target)->code);
    if (call->function->opens || !there || !string_equal(there->name, call->function->contract->name)) return;
    call->function = subject_find_function(sandbox->subject, there, call->function->abi->signature) ?: call->function;
}

// Makes a call that only lets time pass: one that succeeds, if there is one, since properties are checked after those.
static bool wait_idly(Fitter *fitter, const Call *wait) {
    Runner *runner = fitter->runner;
    for (int may_fail = 0; may_fail < 2; may_fail++) {
        for (size_t i = 0; i < runner->sandbox->catalog.targets.count; i++) {
            Target target = runner->sandbox->catalog.targets.items[i];
            const AbiFunction *abi = target.function->abi;
            AbiValue zeros = abi_zero(fitter->arena, abi->inputs);
            Call call = {target.function, target.address, *runner->sandbox->senders.items,
                         .data = abi_encode(fitter->arena, abi->prefix, &zeros)};
            call_inherit_delays(&call, wait);
            if (rule_broken_by(runner, &call)) continue;
            push(fitter, &call);
            if (!fitter->outcome.changed_state && (may_fail || fitter->outcome.status == STATUS_SUCCESS)) return true;
            runner_truncate(runner, runner->calls.count - 1);
        }
    }
    return false;
}

// Spreads a wait that is too long for one call over idle ones before it, as far as it can.
static void spread_delays(Fitter *fitter, Call *call) {
    for (;;) {
        Call first = {.time_delay = call->time_delay, .block_delay = call->block_delay};
        call_fit_delays(&first, &fitter->runner->sandbox->subject->rules);
        if (first.time_delay >= call->time_delay && first.block_delay >= call->block_delay) {
            call->time_delay = first.time_delay;
            call->block_delay = first.block_delay;
            return;
        }
        if (!call_waits(&first) || !wait_idly(fitter, &first)) return;
        call->time_delay -= MIN(first.time_delay, call->time_delay);
        call->block_delay -= MIN(first.block_delay, call->block_delay);
    }
}

void fitter_wait(Fitter *fitter, uint32_t seconds, uint32_t blocks) {
    Call wait = {.time_delay = seconds, .block_delay = blocks};
    spread_delays(fitter, &wait);
    if (call_waits(&wait)) wait_idly(fitter, &wait);
}

const char *fitter_run(Fitter *fitter, Call call) {
    Sandbox *sandbox = fitter->runner->sandbox;
    Address stored = call.target;
    relocate_call(fitter->arena, &fitter->moves, &call);
    retarget(fitter, &call, stored);
    reattribute(sandbox, &call);
    spread_delays(fitter, &call);
    migrate_replies(fitter->arena, sandbox, &call);
    const char *rule = rule_broken_by(fitter->runner, &call);
    if (!rule) push(fitter, &call);
    FOR_EACH (creation, &fitter->once)
        if (rule && word_equal(creation->address, stored) && !has_code(sandbox, call.target)) return NULL;
    return rule;
}

Call fitter_plain_deployment(const Fitter *fitter) {
    Sandbox *sandbox = fitter->runner->sandbox;
    const Subject *subject = sandbox->subject;
    const Function *function = subject->deployed.items[fitter->runner->calls.count];
    AbiValue arguments = abi_zero(fitter->arena, function->abi->inputs);
    Call call = {.function = function, .sender = subject->rules.actors.deployer};
    Creations made = relocate_list_creations(fitter->arena, sandbox);
    FOR_EACH (creation, &made) {
        const Contract *contract = sandbox_contract_of(sandbox, sandbox_account(sandbox, creation->address)->code);
        if (!contract) continue;
        if (contract == function->contract && !function_is_constructor(function)) call.target = creation->address;
        FOR_EACH (argument, &arguments)
            if (wiring_fits(subject->project, argument->type, contract)) argument->word = creation->address;
    }
    call.data = abi_encode(fitter->arena, function->abi->prefix, &arguments);
    return call;
}

void fitter_deploy_plainly(Fitter *fitter) {
    Call call = fitter_plain_deployment(fitter);
    push(fitter, &call);
}
