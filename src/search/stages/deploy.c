#include "search/stages/deploy.h"

#include "abi/value.h"
#include "evm/address.h"
#include "search/execute.h"
#include "search/mutate/generate.h"
#include "subject/wiring.h"

enum { NEEDED_ATTEMPTS = 4000, OTHER_ATTEMPTS = 300, LATER_ATTEMPTS = 3, REDEPLOYMENT_SHARE = 12 };

static bool has_choices(const Function *function) {
    return function->abi->inputs->count || function->abi->mutability == ABI_PAYABLE;
}

bool search_has_deployment_choices(const Search *search) {
    FOR_EACH (function, &search->subject->deployed)
        if (has_choices(*function)) return true;
    return false;
}

static bool has_code(Search *search, Address address) {
    return sandbox_account(search->sandbox, address)->code->bytes.size;
}

// True if a contract that the parameter asks for has been deployed.
static bool is_at_hand(Search *search, const Call *call, const AbiType *parameter) {
    const Subject *subject = search->subject;
    for (size_t i = 0; i < MIN(search->runner.calls.count, subject->deployed.count); i++) {
        const Function *function = subject->deployed.items[i];
        if (function_is_constructor(function) && function->contract != call->function->contract &&
            has_code(search, address_of_create(subject->rules.deployer, i)) &&
            wiring_fits(subject->project, parameter, function->contract))
            return true;
    }
    return false;
}

bool deploy_is_wired(Search *search, const Call *call) {
    AbiLeaves leaves = {0};
    Bytes arguments = call_arguments(call);
    bool is_wired = true;
    abi_find_leaves(&leaves, call->function->abi->inputs, arguments);
    FOR_EACH (leaf, &leaves)
        is_wired = is_wired && (leaf->type->kind != ABI_ADDRESS ||
                                has_code(search, word_to_address(word_at(arguments, leaf->offset))) ||
                                !is_at_hand(search, call, leaf->type));
    vector_free(&leaves);
    return is_wired;
}

static bool try_step(Search *search, const Function *function, size_t attempts, bool in_the_past) {
    in_the_past &= !search->runner.calls.count;
    for (attempts = has_choices(function) || in_the_past ? attempts : 1; attempts && !search_is_over(search);
         attempts--) {
        Call call = generate_deployment(search, function, in_the_past);
        if (execute_call(search, &call)) return true;
    }
    return false;
}

bool deploy_anew(Search *search, bool in_the_past) {
    runner_truncate(&search->runner, 0);
    size_t attempts = deployment_count(search) > 1 ? LATER_ATTEMPTS : 1;
    FOR_EACH (function, &search->subject->deployed)
        if (!try_step(search, *function, attempts, in_the_past)) return false;
    return true;
}

// A part that the subject can do without is given up on, and stays in every sequence as a call that fails.
static const Function *deploy_patiently(Search *search) {
    execute_afresh(search, (Sequence){0});
    search->runner.hopeless_count = 0;
    FOR_EACH (function, &search->subject->deployed) {
        bool is_needed = subject_depends_on(search->subject, *function);
        if (try_step(search, *function, is_needed ? NEEDED_ATTEMPTS : OTHER_ATTEMPTS, search->is_in_the_past)) continue;
        search->runner.hopeless_count += !is_needed;
        if (is_needed || !try_step(search, *function, 1, false)) return *function;
    }
    return NULL;
}

static bool explain_failure(const Search *search, const Function *function, Error *error) {
    const Tally *tally = &search->results.tallies[function->id];
    if (!tally->reverts) return FAIL(error, "the run ended before %s was deployed", function->contract->name);
    return FAIL(error, "%s could not be deployed: its constructor failed%s: %s", function->contract->name,
                has_choices(function) ? " with every argument and value that was tried" : "",
                tally_commonest_reason(tally));
}

bool deploy_first(Search *search, Error *error) {
    const Function *failed = deploy_patiently(search);
    // A constructor may insist on a date that has passed.
    search->is_in_the_past =
        failed && search->subject->rules.has_attacker && search->sandbox->vm->record.observed & OBSERVED_TIMESTAMP;
    if (search->is_in_the_past) failed = deploy_patiently(search);
    search->triage.replayer->runner.hopeless_count = search->runner.hopeless_count;
    if (!failed) return true;
    if (!search->corpus.queue.count) return explain_failure(search, failed, error);
    Sequence known = {search->corpus.queue.items[0]->sequence.items, deployment_count(search)};
    execute_afresh(search, known);
    // Not through the search, whose budget the stored sequences may have used up.
    while (search->runner.calls.count < known.count)
        runner_push(&search->runner, &known.items[search->runner.calls.count]);
    return true;
}

bool deploy_is_affordable(const Search *search) {
    uint64_t work = 0;
    FOR_EACH (function, &search->subject->deployed) work += search->call_stats[(*function)->id].work;
    return deployment_count(search) && work * REDEPLOYMENT_SHARE < search->work;
}
