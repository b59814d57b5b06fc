#include "search/deploy.h"

#include "search/execute.h"
#include "search/generate.h"

enum { DEPLOYMENT_ATTEMPTS = 4000, REDEPLOYMENT_SHARE = 12 };

bool deploy_anew(Search *search, bool in_the_past) {
    runner_truncate(&search->runner, 0);
    FOR_EACH (contract, &search->subject->deployed) {
        Call call = generate_deployment(search, *contract, in_the_past && !search->runner.calls.count);
        if (!execute_call(search, &call)) return false;
    }
    return true;
}

bool search_has_deployment_choices(const Search *search) {
    FOR_EACH (contract, &search->subject->deployed) {
        const AbiFunction *constructor = &(*contract)->abi.constructor;
        if (constructor->inputs->count || constructor->mutability == ABI_PAYABLE) return true;
    }
    return false;
}

static bool explain_no_deployment(const Search *search, Error *error) {
    FOR_EACH (contract, &search->subject->deployed) {
        const Tally *tally = &search->results.tallies[subject_functions(search->subject, *contract).items->id];
        if (tally->calls && tally->calls == tally->reverts)
            return FAIL(error, "%s could not be deployed: its constructor failed%s: %s", (*contract)->name,
                        tally->calls > 1 ? " with every argument and value that was tried" : "", tally->failure);
    }
    return FAIL(error, "the run ended before %s was deployed", search->subject->contract->name);
}

static bool try_deployments(Search *search, size_t attempts, bool in_the_past) {
    for (; attempts && !search_is_over(search); attempts--) {
        execute_afresh(search, (Sequence){0});
        if (deploy_anew(search, in_the_past)) return true;
    }
    return false;
}

bool deploy_first(Search *search, Error *error) {
    if (try_deployments(search, search_has_deployment_choices(search) ? DEPLOYMENT_ATTEMPTS : 1, false)) return true;
    // A constructor may insist on a date that has passed.
    search->is_in_the_past = !search->subject->is_suite && search->sandbox->vm->record.observed & OBSERVED_TIMESTAMP;
    if (search->is_in_the_past && try_deployments(search, DEPLOYMENT_ATTEMPTS, true)) return true;
    if (!search->corpus.queue.count) return explain_no_deployment(search, error);
    Sequence known = {search->corpus.queue.items[0]->sequence.items, deployment_count(search)};
    execute_afresh(search, known);
    execute_sequence(search, known);
    return true;
}

bool deploy_is_affordable(const Search *search) {
    uint64_t work = 0;
    FOR_EACH (contract, &search->subject->deployed)
        work += search->habits[subject_functions(search->subject, *contract).items->id].work;
    return deployment_count(search) && work * REDEPLOYMENT_SHARE < search->work;
}
