#include "search/stages/deploy.h"

#include "search/execute.h"
#include "search/mutate/generate.h"

enum { NEEDED_ATTEMPTS = 4000, OTHER_ATTEMPTS = 300, LATER_ATTEMPTS = 3, REDEPLOYMENT_SHARE = 12 };

static bool has_choices(const Function *function) {
    return function->abi->inputs->count || function->abi->mutability == ABI_PAYABLE;
}

bool deploy_has_choices(const Executor *ex) {
    FOR_EACH (function, &ex->subject->deployed)
        if (has_choices(*function)) return true;
    return false;
}

static bool try_step(Executor *ex, const Function *function, size_t attempts, bool in_the_past) {
    in_the_past &= !ex->runner.calls.count;
    for (attempts = has_choices(function) || in_the_past ? attempts : 1; attempts && !executor_is_done(ex);
         attempts--) {
        Call call = generate_deployment(ex->gen, function, in_the_past);
        if (execute_call(ex, &call)) return true;
    }
    return false;
}

bool deploy_anew(Executor *ex, bool in_the_past) {
    runner_truncate(&ex->runner, 0);
    size_t attempts = deployment_count(ex->gen) > 1 ? LATER_ATTEMPTS : 1;
    FOR_EACH (function, &ex->subject->deployed)
        if (!try_step(ex, *function, attempts, in_the_past)) return false;
    return true;
}

// A part that the subject can do without is given up on, and stays in every sequence as a call that fails.
static const Function *deploy_patiently(Executor *ex) {
    execute_afresh(ex, (Sequence){0});
    ex->runner.hopeless_count = 0;
    FOR_EACH (function, &ex->subject->deployed) {
        bool is_needed = subject_depends_on(ex->subject, *function);
        if (try_step(ex, *function, is_needed ? NEEDED_ATTEMPTS : OTHER_ATTEMPTS, ex->is_in_the_past)) continue;
        ex->runner.hopeless_count += !is_needed;
        if (is_needed || !try_step(ex, *function, 1, false)) return *function;
    }
    return NULL;
}

static bool explain_failure(const Executor *ex, const Function *function, Error *error) {
    const Tally *tally = &ex->results.tallies[function->id];
    if (!tally->reverts) return FAIL(error, "the run ended before %s was deployed", function->contract->name);
    return FAIL(error, "%s could not be deployed: its constructor failed%s: %s", function->contract->name,
                has_choices(function) ? " with every argument and value that was tried" : "",
                tally_commonest_reason(tally));
}

bool deploy_first(Executor *ex, Error *error) {
    const Function *failed = deploy_patiently(ex);
    // A constructor may insist on a date that has passed.
    ex->is_in_the_past =
        failed && ex->subject->rules.has_attacker && ex->sandbox->vm->record.observed & OBSERVED_TIMESTAMP;
    if (ex->is_in_the_past) failed = deploy_patiently(ex);
    ex->triage.replayer->runner.hopeless_count = ex->runner.hopeless_count;
    if (!failed) return true;
    if (!ex->corpus.queue.count) return explain_failure(ex, failed, error);
    Sequence known = ex->corpus.queue.items[0]->opening->calls;
    execute_afresh(ex, known);
    // Not through the search, whose budget the stored sequences may have used up.
    while (ex->runner.calls.count < known.count) runner_push(&ex->runner, &known.items[ex->runner.calls.count]);
    return true;
}

bool deploy_is_affordable(const Executor *ex) {
    uint64_t work = 0;
    FOR_EACH (function, &ex->subject->deployed) work += ex->gen->call_stats[(*function)->id].work;
    return deployment_count(ex->gen) && work * REDEPLOYMENT_SHARE < ex->work;
}
