// The attacker ends with more of an ERC-20 token than it brought, at another's cost. See attacker/takings.h.
// Or it mints as much as it likes.
#include "oracle/gain.h"
#include "sandbox/attacker/market.h"
#include "sandbox/ledger.h"
#include "sandbox/probe.h"
#include "sandbox/targets.h"

enum { RULE_MINT = GAIN_COUNT };
enum { BY_TAKING, BY_MINTING };
enum { MINT_REPEATS = 32, DUST_PER_UNIT = 1000 };

// True for a token that is deployed only because the contract under test needs one.
static bool is_partner(const Subject *subject, const Contract *token) {
    FOR_EACH (function, &subject->deployed)
        if ((*function)->contract == token) return !subject_is_about(subject, token);
    return false;
}

static bool has_gained(Sandbox *sandbox) {
    return sandbox->sequence_state.had_token_gain;
}

// A token with no code takes a payment in silence.
static bool asks_for_payment(const Record *record) {
    FOR_EACH (inner, &record->calls)
        if (inner->depth && inner->selector == SELECTOR_TRANSFER_FROM && !inner->code->bytes.size) return true;
    return false;
}

// What the latest call minted to the attacker, if that is all that it moved. A mock or a stranger's token is not the
// user's to mend.
static const Transfer *free_mint(Sandbox *sandbox) {
    const Transfers *transfers = ledger_transfers(sandbox);
    const Transfer *mint = transfers->items;
    if (transfers->count != 1 || mint->asset.standard != STANDARD_ERC20 || !word_is_zero(mint->from) ||
        !is_attacker(sandbox->actors, mint->to) || sandbox_attacker_created(sandbox, mint->asset.token) ||
        asks_for_payment(&sandbox->vm->record))
        return NULL;
    const Target *target = targets_find(sandbox, mint->asset.token, SELECTOR_TRANSFER);
    const Contract *token = target ? target->function->contract : NULL;
    return token && !token->is_others && !contract_is_mock(token) && !is_partner(sandbox->subject, token) ? mint : NULL;
}

// A price may round down to nothing for so little.
static bool is_dust(Sandbox *sandbox, const Transfer *mint) {
    return word_less(mint->amount, word_div(market_unit(sandbox, mint->asset.token), word_of(DUST_PER_UNIT)));
}

// A faucet serves an account once, or now and then.
static bool mints_without_end(Sandbox *sandbox, const Call *call) {
    Call again = {call->function,          call->target, call->sender, .data = call->data, .relayed = call->relayed,
                  .recipes = call->recipes};
    Probe probe = probe_begin_unseen(sandbox, NULL);
    int count = 0;
    while (count < MINT_REPEATS && sandbox_run(sandbox, &again).changed_state && free_mint(sandbox)) count++;
    probe_end(&probe);
    return count == MINT_REPEATS;
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    if (sandbox->sequence_state.attacker_is_named) return;
    const Record *record = &sandbox->vm->record;
    const TokenGain *gain = &sandbox->latest->token_gain;
    if (!word_is_zero(gain->amount) && !sandbox_attacker_created(sandbox, gain->transfer.asset.token)) {
        gain_suspect(watch, BUG_TOKEN_LEAK, gain_site_of_transfer(record, &gain->transfer), BY_TAKING, gain->amount);
        return;
    }
    if (!watch->guess || !is_attacker(sandbox->actors, watch->call->sender) || sandbox->sequence_state.debts.in_all)
        return;
    const Transfer *mint = watch->outcome.changed_state ? free_mint(sandbox) : NULL;
    if (mint && !is_dust(sandbox, mint) && mints_without_end(sandbox, watch->call))
        gain_suspect(watch, BUG_TOKEN_LEAK, gain_site_of_transfer(record, mint), BY_MINTING, mint->amount);
}

// An event alone proves nothing: the token itself must agree that the attacker holds some.
static bool holds_any(Sandbox *sandbox, Address token) {
    return !sandbox_account(sandbox, token)->code->bytes.size ||
           !word_is_zero(market_balance(sandbox, token, sandbox->actors->attacker)) ||
           !word_is_zero(market_balance(sandbox, token, ATTACKER_CONTRACT));
}

static bool judge(Trial *trial, Verdict *verdict) {
    TokenGain gain = trial->sandbox->latest->token_gain;
    if (verdict->suspicion.index == BY_MINTING) {
        const Transfer *mint = free_mint(trial->sandbox);
        if (!mint) return false;
        gain = (TokenGain){*mint, mint->amount};
        verdict->rule = RULE_MINT;
    }
    Asset asset = gain.transfer.asset;
    const char *amount = trial_amount(trial, asset, gain.amount);
    verdict->site = gain_place_of_transfer(trial, &gain.transfer);
    verdict->symptom = (Symptom){SIGN_TOKEN_GAIN, .account = asset.token, .value = gain.amount};
    verdict->severity = SEVERITY_HIGH;
    verdict->message =
        verdict->rule == RULE_MINT
            ? arena_printf(trial->arena, "The attacker mints %s for nothing, and can do so again and again.", amount)
            : arena_printf(trial->arena, "The attacker gets %s more than it brought, from %s.", amount,
                           trial_name(trial, gain.transfer.from));
    return holds_any(trial->sandbox, asset.token);
}

static void weigh(Trial *trial, Verdict *verdict) {
    if (verdict->rule != RULE_MINT) gain_weigh(trial, verdict, has_gained);
}

const Oracle token_leak_oracle = {
    .title = "Token leak",
    .summary = "An untrusted account ends with more tokens than it brought, at another's cost.",
    .remedy = "Check who may move the tokens, and take each payment off the books.",
    .rules = {GAIN_RULE_IDS, [RULE_MINT] = "mint"},
    .evidence = EVIDENCE_SCREEN,
    .shows_once = true,
    .is_gain = true,
    .heeds_trust = true,
    .screen = screen,
    .judge = judge,
    .weigh = weigh,
};
