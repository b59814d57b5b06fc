// A victim calls the attacker's contract, and a check on tx.origin lets that contract do what the attacker could not.
#include "oracle/experiment.h"
#include "oracle/trail.h"

static void screen(Watch *watch) {
    const Call *call = watch->call;
    if (call->relayed && !is_attacker(watch->sandbox->actors, call->sender) && watch->outcome.changed_state &&
        watch->sandbox->vm->record.observed & OBSERVED_ORIGIN)
        watch_suspect(watch, BUG_TX_ORIGIN, 0, 0);
}

// The attacker is nobody: it is not the stored owner, and its entry in a table of rights is empty.
static bool as_stranger(const Substitution *substitution, const Expr *expr, Word *value) {
    *value = expr->op == OP_ORIGIN ? *(const Address *)substitution->context : word_of(0);
    return expr->op == OP_ORIGIN || (expr->op == OP_SLOAD && expr->in[1]->taint & TAINT_ORIGIN);
}

static bool judge(Trial *trial, Verdict *verdict) {
    const Event *check = NULL;
    Events events = trace_events(trial->trace);
    FOR_EACH (event, &events)
        if (!check && event->kind == EVENT_BRANCH &&
            expr_would_flip(event->value,
                            &(Substitution){TAINT_ORIGIN, as_stranger, &trial->sandbox->actors->attacker}))
            check = event;
    if (!check) return false;
    verdict->site = check->site;
    verdict->severity = is_privileged(trial->sandbox->actors, trial->call->sender) ? SEVERITY_HIGH : SEVERITY_MEDIUM;
    verdict->message = arena_printf(
        trial->arena, "A check on tx.origin lets the attacker's contract act for %s, who only has to call it.",
        trial_name(trial, trial->call->sender));
    trail_follow(trial, verdict, check->value, TAINT_ORIGIN);
    trail_add(trial, verdict, check->site, "passes the check");
    Sequence alone = experiment_variant(trial, 0);
    size_t last = alone.count - 1;
    alone.items[last].sender = trial->sandbox->actors->attacker;
    return !experiment_run(trial, alone, last) || !experiment_state_hash(trial, last);
}

const Oracle tx_origin_oracle = {
    .title = "Authorisation by tx.origin",
    .summary = "A check on tx.origin lets an attacker's contract act for whoever calls it.",
    .remedy = "Check msg.sender.",
    .rules = {"authorisation"},
    .evidence = EVIDENCE_CALL,
    .screen = screen,
    .judge = judge,
};
