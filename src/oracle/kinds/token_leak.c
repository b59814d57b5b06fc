// The attacker ends with more of an ERC-20 token than it brought, at another's cost. See attacker/takings.h.
#include "abi/print.h"
#include "oracle/gain.h"
#include "sandbox/attacker/market.h"

static bool has_gained(Sandbox *sandbox) {
    return sandbox->sequence_state.had_token_gain;
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    const TokenGain *gain = &sandbox->latest->token_gain;
    if (word_is_zero(gain->amount) || sandbox->sequence_state.attacker_is_named ||
        sandbox_attacker_created(sandbox, gain->transfer.asset.token))
        return;
    const Record *record = &sandbox->vm->record;
    const CallRecord *emitter = &record->calls.items[gain->transfer.call];
    gain_suspect(watch, BUG_TOKEN_LEAK,
                 emitter->depth ? record_site(record, emitter) : record->logs.items[gain->transfer.log].pc,
                 gain->transfer.log, gain->amount);
}

// An event alone proves nothing: the token itself must agree that the attacker holds some.
static bool holds_any(Sandbox *sandbox, Address token) {
    return !sandbox_account(sandbox, token)->code->bytes.size ||
           !word_is_zero(market_balance(sandbox, token, sandbox->actors->attacker)) ||
           !word_is_zero(market_balance(sandbox, token, ATTACKER_CONTRACT));
}

static bool judge(Trial *trial, Verdict *verdict) {
    const Record *record = &trial->sandbox->vm->record;
    TokenGain token_gain = trial->sandbox->latest->token_gain;
    Address token = token_gain.transfer.asset.token;
    // The fault is with whoever told the token to move, if that was not the attacker itself.
    uint32_t call = token_gain.transfer.call;
    while (record->calls.items[call].opcode == OP_DELEGATECALL) call = record->calls.items[call].parent;
    const Visit *visit = &trial->trace->visits.items[call];
    verdict->site = visit->from.contract ? visit->from : trial->trace->log_sites.items[token_gain.transfer.log];
    verdict->symptom = (Symptom){SIGN_TOKEN_GAIN, .account = token, .value = token_gain.amount};
    verdict->severity = SEVERITY_HIGH;
    Text amount = {0};
    abi_print_number(&amount, token_gain.amount);
    verdict->message = arena_printf(trial->arena, "The attacker gets %s units of %s more than it brought, from %s.",
                                    text_finish(&amount, trial->arena), trial_name(trial, token),
                                    trial_name(trial, token_gain.transfer.from));
    return holds_any(trial->sandbox, token);
}

static void weigh(Trial *trial, Verdict *verdict) {
    gain_weigh(trial, verdict, has_gained);
}

const Oracle token_leak_oracle = {
    .title = "Token leak",
    .summary = "An untrusted account ends with more tokens than it brought, at another's cost.",
    .remedy = "Check who may move the tokens, and take each payment off the books.",
    .rules = GAIN_RULE_IDS,
    .evidence = EVIDENCE_SCREEN,
    .shows_once = true,
    .is_gain = true,
    .heeds_trust = true,
    .screen = screen,
    .judge = judge,
    .weigh = weigh,
};
