// The attacker ends a sequence with more ether than it began with, and nobody chose to give it any.
#include "oracle/gain.h"
#include "sandbox/attacker/loan.h"
#include "sandbox/attacker/market.h"
#include "sandbox/ledger.h"

static Word gain_of(Sandbox *sandbox) {
    return ledger_net(sandbox, sandbox->actors->attacker, ETHER);
}

static bool has_gained(Sandbox *sandbox) {
    // It may have sold the tokens that it started with.
    return word_signed_less(word_of(0), gain_of(sandbox)) && !sandbox->sequence_state.debts.of_own_tokens &&
           !word_is_negative(loan_surplus(sandbox));
}

static bool unwraps_token_leak(Watch *watch, const CallRecord *call) {
    return watch->kinds.has[BUG_TOKEN_LEAK] && watch->sandbox->sequence_state.had_token_gain &&
           market_wraps_ether(watch->sandbox, call->sender->address);
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    const Record *record = &sandbox->vm->record;
    if (sandbox->sequence_state.attacker_is_named) return;
    for (size_t i = record->calls.count; --i;) {
        const CallRecord *call = &record->calls.items[i];
        if (!record_pays_ether(call) || call->undone || !is_attacker(sandbox->actors, call->recipient->address))
            continue;
        if (!has_gained(sandbox) || unwraps_token_leak(watch, call)) return;
        gain_suspect(watch, BUG_ETHER_LEAK, record_site(record, call), i, gain_of(sandbox));
        return;
    }
}

static bool judge(Trial *trial, Verdict *verdict) {
    const CallRecord *call = &trial->sandbox->vm->record.calls.items[verdict->suspicion.index];
    verdict->site = trial->trace->visits.items[verdict->suspicion.index].from;
    verdict->symptom.sign = SIGN_ETHER_GAIN;
    verdict->severity = SEVERITY_HIGH;
    verdict->message =
        arena_printf(trial->arena, "The attacker takes %s more from %s than it paid in.",
                     trial_ether(trial, gain_of(trial->sandbox)), trial_name(trial, call->sender->address));
    return true;
}

static void weigh(Trial *trial, Verdict *verdict) {
    gain_weigh(trial, verdict, has_gained);
}

const Oracle ether_leak_oracle = {
    .title = "Ether leak",
    .summary = "An untrusted account ends with more ether than it began with.",
    .remedy = "Check who may be paid, and take each payment off the books.",
    .rules = {GAIN_RULE_IDS},
    .evidence = EVIDENCE_SCREEN,
    .shows_once = true,
    .is_gain = true,
    .heeds_trust = true,
    .screen = screen,
    .judge = judge,
    .weigh = weigh,
};
