#include "store/refit.h"

#include "evm/address.h"
#include "store/call_json.h"
#include "store/fitter.h"
#include "store/origin.h"
#include "subject/input.h"
#include "subject/tree.h"

// Today's deployments, each as it was stored if it was. A stored sequence may end among them.
static bool redeploy(Fitter *fitter, Sequence stored, bool ends_there, Error *error) {
    const Subject *subject = fitter->runner->sandbox->subject;
    bool *is_used = ARENA_ARRAY(fitter->arena, bool, stored.count);
    FOR_EACH (function, &subject->deployed) {
        Call *same = NULL;
        FOR_EACH (call, &stored)
            if (call->function && !is_used[call - stored.items] && function_is_namesake(call->function, *function) &&
                (!same || (call->function->contract == (*function)->contract &&
                           same->function->contract != (*function)->contract)))
                same = call;
        AbiValue arguments;
        if (!same || (function_is_constructor(*function) &&
                      !abi_decode(fitter->arena, &arguments, (*function)->abi->inputs, same->data))) {
            fitter_deploy_plainly(fitter);
            continue;
        }
        is_used[same - stored.items] = true;
        same->function = *function;
        same->sender = subject->rules.actors.deployer;
        if (fitter_run(fitter, *same))
            return FAIL(error, "its deployment of %s is not valid", (*function)->contract->name);
        if (ends_there && same == vector_last(&stored)) break;
    }
    return true;
}

// A call within a reply is left out if its function is gone.
static void drop_lost_calls(Arena *arena, Call *call) {
    for (size_t node = tree_size(call); --node;)
        if (!tree_call(call, node)->function) tree_remove(arena, call, node);
}

// A whole project may hold contracts that never deploy. They matter only if the sequence goes on to call them.
static bool check_deployed(Fitter *fitter, const Call *call, Error *error) {
    const Runner *runner = fitter->runner;
    const Subject *subject = runner->sandbox->subject;
    for (size_t i = 0; i < MIN(subject->deployed.count, runner->calls.count); i++) {
        const Function *function = subject->deployed.items[i];
        if (!function_is_constructor(function) ||
            !(subject_depends_on(subject, function) || (call && function->contract == call->function->contract)))
            continue;
        unsigned failed_after = i + 1 < runner->marks.count
                                    ? runner->marks.items[i + 1].before.sequence_state.failed_openings
                                    : runner->sandbox->sequence_state.failed_openings;
        if (failed_after > runner->marks.items[i].before.sequence_state.failed_openings)
            return FAIL(error, "its deployment of %s now fails", function->contract->name);
    }
    return true;
}

static bool run_all(Fitter *fitter, Sequence stored, size_t deployments, Error *error) {
    FOR_EACH (call, &stored) drop_lost_calls(fitter->arena, call);
    if (!redeploy(fitter, (Sequence){stored.items, deployments}, deployments == stored.count, error) ||
        !check_deployed(fitter, NULL, error))
        return false;
    for (const Call *call = stored.items + deployments; call < stored.items + stored.count; call++) {
        if (!call->function) continue;
        if (!check_deployed(fitter, call, error)) return false;
        const char *rule = fitter_run(fitter, *call);
        if (rule) return FAIL(error, "under today's rules, its call of %s %s", call->function->abi->signature, rule);
        if (status_is_abandoned(fitter->outcome.status))
            return FAIL(error, "its call of %s fails: %s", call->function->abi->signature,
                        status_text(fitter->outcome.status));
    }
    return true;
}

// Gives the calls as they ran.
static bool fit(Arena *arena, Runner *runner, Sequence *sequence, size_t deployments, Creations set_up, Creations once,
                Error *error) {
    Fitter fitter = fitter_start(arena, runner, set_up, once);
    bool fits = run_all(&fitter, *sequence, MIN(deployments, sequence->count), error);
    *sequence = sequence_copy(arena, runner_sequence(runner));
    runner_restart(runner, (Sequence){0});
    fitter_free(&fitter);
    return fits;
}

// A call's function may be gone because it was removed, or because it was renamed.
static bool check_removals(FindingFile *file, const Subject *subject, Sequence stored, Error *error) {
    for (size_t i = 0; i < stored.count; i++) {
        if (stored.items[i].function) continue;
        const json_t *call = json_array_get(file->calls, i);
        const char *name = json_string_at(call, "contract"), *signature = json_string_at(call, "function");
        const Contract *contract = stored_contract(subject->project, name, NULL);
        if (!contract && i >= file->deployments) return FAIL(error, "it calls %s, which no longer exists", name);
        const char *successor = contract ? origin_new_function(file, contract) : NULL;
        if (successor)
            return FAIL(error,
                        "it calls %s.%s, which no longer exists. %s is new and may have the same fault: fuzz again",
                        contract->name, signature, successor);
    }
    return true;
}

Refit refit(FindingFile *file, Runner *runner, Sequence *sequence, const Function **entry, Error *error) {
    const Subject *subject = runner->sandbox->subject;
    if (sequence_from_json(&file->arena, sequence, subject, file->calls, error) >= FIT_UNRESOLVED ||
        !check_removals(file, subject, *sequence, error))
        return REFIT_FAILS;
    error_free(error);

    // The entry is the last call's function, or else a property.
    const json_t *last = json_array_get(file->calls, sequence->count - 1);
    bool is_called = last && string_equal(json_string_at(last, "function"), file->signature);
    const Contract *contract = stored_contract(subject->project, file->entry_contract, file->signature);
    *entry = contract ? subject_find_function(subject, contract, file->signature) : NULL;
    if (!*entry || (!is_called && file->kind == BUG_PROPERTY && (*entry)->role != ROLE_PROPERTY)) {
        error_format(error, "%s %s", file->signature, *entry ? "is no longer checked" : "no longer exists");
        return is_called && contract && file->kind != BUG_PROPERTY ? REFIT_GONE : REFIT_FAILS;
    }
    if (!fit(&file->arena, runner, sequence, file->deployments, file->set_up, file->creations, error))
        return REFIT_FAILS;
    if (is_called && sequence->count && function_is_namesake(vector_last(sequence)->function, *entry))
        *entry = vector_last(sequence)->function;
    return REFIT_RUNS;
}

static size_t count_named(Creations creations, const char *name) {
    size_t count = 0;
    FOR_EACH (creation, &creations) count += string_equal(creation->name, name);
    return count;
}

// A contract that the sequence calls, and of which the set-up now makes more: it may have called another.
static const char *ambiguous_callee(FindingFile *file, const Sandbox *sandbox, Sequence sequence) {
    Creations today = relocate_list_set_up(&file->arena, sandbox);
    FOR_EACH (call, &sequence) {
        const char *name = call->function->contract->name;
        size_t once = count_named(file->set_up, name);
        if (once && count_named(today, name) > once) return name;
    }
    return NULL;
}

Finding *refit_reproduce(FindingFile *file, Replayer *replayer, Sequence sequence, const Function *entry,
                         Error *error) {
    Sandbox *sandbox = replayer->sandbox;
    sandbox->cheats.unknown = NULL;
    sandbox->gaps.too_costly = 0;
    Finding *finding = replayer_reproduce(replayer, sequence, file->kind, entry, file->pc);
    if (finding) return finding;
    const char *fault = sandbox->overlay.chain ? chains_fault(sandbox->subject->project->chains) : NULL;
    const char *lost = origin_lost_failure(file, &sandbox->subject->rules);
    const char *callee = ambiguous_callee(file, sandbox, sequence);
    if (fault)
        error_format(error, "%s", fault);
    else if (lost)
        error_format(error, "today's rules no longer count %s as failure", lost);
    else if (callee)
        error_format(error, "the set-up now makes another %s, and which one it called is not known: fuzz again",
                     callee);
    else if (sandbox->cheats.unknown)
        error_format(error, "%s", sandbox->cheats.unknown);
    else if (sandbox->trials[entry->id].is_skipped)
        error_format(error, "%s calls vm.skip()", entry->abi->signature);
    else if (sandbox->gaps.too_costly && !sandbox->sequence_state.failed_openings)
        error_format(error, "%s", status_text(STATUS_TOO_COSTLY));
    return NULL;
}

bool refit_line(Arena *arena, Runner *runner, Sequence *sequence) {
    const Subject *subject = runner->sandbox->subject;
    Creations once = {ARENA_ARRAY(arena, Creation, sequence->count), 0};
    // A constructor has no target, also where its contract is gone.
    size_t deployments = 0;
    Address deployer = sequence->count ? sequence->items->sender : subject->rules.actors.deployer;
    for (; deployments < sequence->count && word_is_zero(sequence->items[deployments].target); deployments++) {
        const Function *constructor = sequence->items[deployments].function;
        if (constructor)
            once.items[once.count++] =
                (Creation){constructor->contract->name, address_of_create(deployer, deployments)};
    }
    // A suite's line has no deployments, and shows its contracts only by calling them.
    FOR_EACH (call, sequence)
        if (!deployments && call->function && !count_named(once, call->function->contract->name))
            once.items[once.count++] = (Creation){call->function->contract->name, call->target};
    // Initialisers follow the last constructor, once each.
    FOR_EACH (function, &subject->deployed) {
        const Function *next = deployments < sequence->count ? sequence->items[deployments].function : NULL;
        deployments += next && function_is_namesake(next, *function);
    }
    for (Call *call = sequence->items + deployments; call < sequence->items + sequence->count; call++) {
        if (!call->function) return false;
        if (deployments && word_equal(call->sender, deployer)) call->sender = subject->rules.actors.deployer;
    }
    Error error = {0};
    bool fits =
        deployments < sequence->count && fit(arena, runner, sequence, deployments, (Creations){0}, once, &error);
    error_free(&error);
    return fits;
}

// Runs the calls, and replaces them with what ran. The runner is left at their end.
static bool run_line(Arena *arena, Runner *runner, Sequence *sequence, Creations once) {
    Fitter fitter = fitter_start(arena, runner, (Creations){0}, once);
    bool fits = true;
    FOR_EACH (call, sequence) fits = fits && !fitter_run(&fitter, *call);
    *sequence = sequence_copy(arena, runner_sequence(runner));
    fitter_free(&fitter);
    return fits;
}

bool refit_actors(Arena *arena, Runner *then, Runner *today, Sequence *sequence) {
    bool fits = run_line(arena, then, sequence, (Creations){0});
    Creations once = relocate_list_creations(arena, then->sandbox);
    FOR_EACH (call, sequence) {
        for (size_t i = 0; i < ACTOR_COUNT; i++) {
            Address old = then->sandbox->actors->all[i], now = today->sandbox->actors->all[i];
            inputs_rename(arena, today->sandbox->subject, call, old, now);
            for (size_t node = 0; node < tree_size(call); node++)
                if (word_equal(tree_call(call, node)->sender, old)) tree_edit(arena, call, node)->sender = now;
        }
    }
    fits = fits && run_line(arena, today, sequence, once);
    runner_restart(then, (Sequence){0});
    runner_restart(today, (Sequence){0});
    return fits;
}
