#include "mutation/checker.h"

#include "sandbox/rule_check.h"
#include "sandbox/setup/genesis.h"

Checker *checker_new(const Subject *subject, Kinds kinds, Error *error) {
    Sandbox *sandbox = sandbox_new(subject, error);
    if (!sandbox) return NULL;
    Checker *checker = NEW(Checker);
    *checker = (Checker){sandbox, {.sandbox = sandbox}, {sandbox, &checker->runner, .kinds = kinds}};
    return checker;
}

void checker_free(Checker *checker) {
    if (!checker) return;
    watch_free(&checker->watch);
    runner_free(&checker->runner);
    sandbox_free(checker->sandbox);
    free(checker);
}

static size_t seek(Checker *checker, Sequence sequence) {
    return vm_is_untidy(checker->sandbox->vm) ? runner_restart(&checker->runner, sequence)
                                              : runner_seek(&checker->runner, sequence);
}

// A null call checks the state as it is.
static bool check(Checker *checker, const Call *call, OnFailure *on_failure, void *context) {
    feedback_clear(&checker->sandbox->vm->feedback);
    watch_screen(&checker->watch, call, call ? runner_push(&checker->runner, call) : (Outcome){0});
    FOR_EACH (suspicion, &checker->watch.suspicions)
        if (on_failure(context, runner_sequence(&checker->runner), suspicion)) return true;
    return false;
}

bool checker_run(Checker *checker, Sequence sequence, OnFailure *on_failure, void *context) {
    size_t done = seek(checker, sequence_before_last(sequence));
    if (!sequence.count && check(checker, NULL, on_failure, context)) return true;
    for (; done < sequence.count; done++) {
        if (rule_broken_by(&checker->runner, &sequence.items[done])) return false;
        if (check(checker, &sequence.items[done], on_failure, context)) return true;
    }
    const Target *closing = &checker->sandbox->catalog.closing;
    if (!closing->function) return false;
    Call call = {closing->function, closing->address, checker->sandbox->subject->rules.checker,
                 .data = closing->function->abi->prefix};
    return check(checker, &call, on_failure, context);
}

// Runs all but the last call, and gives that; null if there is none, or if a call breaks a rule.
static const Call *prepare(Checker *checker, Sequence sequence, size_t done) {
    for (; done < sequence.count && !rule_broken_by(&checker->runner, &sequence.items[done]); done++) {
        if (done + 1 == sequence.count) return &sequence.items[done];
        runner_push(&checker->runner, &sequence.items[done]);
    }
    return NULL;
}

static bool is_alike(void *wanted, Sequence sequence UNUSED, const Suspicion *raised) {
    const Suspicion *suspicion = wanted;
    return raised->kind == suspicion->kind && raised->function == suspicion->function;
}

// The sequence may be a search's, whose calls do not last.
bool checker_shows(Checker *checker, Sequence sequence, const Suspicion *suspicion) {
    const Call *last = prepare(checker, sequence, runner_restart(&checker->runner, sequence_before_last(sequence)));
    bool shows = (last || !sequence.count) && check(checker, last, is_alike, (void *)suspicion);
    runner_restart(&checker->runner, (Sequence){0});
    return shows;
}

uint64_t checker_hash(Checker *checker, Sequence sequence) {
    Sandbox *sandbox = checker->sandbox;
    const Call *last = prepare(checker, sequence, seek(checker, sequence_before_last(sequence)));
    if (!last) return 0;
    Outcome outcome = runner_push(&checker->runner, last);
    bool has_succeeded = outcome.status == STATUS_SUCCESS; // why it failed is of no account
    uint64_t hash = has_succeeded ? 1 + hash_bytes(outcome.output.data, outcome.output.size) : 0;
    Delta delta = delta_capture(&sandbox->vm->state, sandbox->genesis.snapshot.journal);
    FOR_EACH (item, &delta)
        if (item->kind == CHANGE_SLOT || item->kind == CHANGE_BALANCE)
            hash += hash_mix(hash_mix(word_hash(item->address), word_hash(item->key)), word_hash(item->value));
    delta_free(&delta);
    return hash;
}
