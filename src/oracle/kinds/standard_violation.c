// A contract that presents itself as a standard token breaks a MUST of that standard, or as a vault, rounds against
// itself. Whoever has just got some of a token puts it to the checks of oracle/standards.
#include "oracle/sites.h"
#include "oracle/standards/check.h"
#include "sandbox/ledger.h"
#include "sandbox/targets.h"
#include "trace/trace.h"

static const TokenStandard *const STANDARDS[] = {&ERC20_STANDARD, &ERC721_STANDARD, &ERC1155_STANDARD,
                                                 &ERC4626_STANDARD};

static bool presents_as(const Sandbox *sandbox, Asset asset, const TokenStandard *standard) {
    if (asset.standard != standard->standard) return false;
    for (const uint32_t *mark = standard->marks; *mark; mark++)
        if (!targets_find(sandbox, asset.token, *mark)) return false;
    const Contract *contract = targets_find(sandbox, asset.token, *standard->marks)->function->contract;
    return !contract->is_others &&
           (!subject_takes_for_mock(sandbox->subject, contract) || contract_has_own_code(contract));
}

// The last token that the latest call gave to an account that the search acts for. Where it moved none, a call to an
// ERC-20 token stands for its sender's getting some: that may be just what a missing event hides.
static bool find_receipt(Sandbox *sandbox, const Call *call, Asset *asset, Address *holder) {
    const Transfers *transfers = ledger_transfers(sandbox);
    *asset = asset_of_token(call->target);
    *holder = call->sender;
    FOR_EACH (transfer, transfers) {
        if (!transfer->asset.standard || !LISTS_ADDRESS(&sandbox->senders, transfer->to)) continue;
        *asset = transfer->asset;
        *holder = transfer->to;
    }
    return !sandbox_account(sandbox, *holder)->code->bytes.size && !sandbox_attacker_created(sandbox, asset->token);
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    Asset asset;
    Address holder;
    if (!watch->guess || !watch->outcome.changed_state || watch->call->function->opens ||
        sandbox->sequence_state.assumptions || !find_receipt(sandbox, watch->call, &asset, &holder))
        return;
    for (size_t i = 0; i < COUNT_OF(STANDARDS); i++) {
        if (!presents_as(sandbox, asset, STANDARDS[i])) continue;
        for (const CheckRow *row = STANDARDS[i]->rows; row->run; row++) {
            watch_guess(watch, BUG_STANDARD_VIOLATION, i, (size_t)(row - STANDARDS[i]->rows));
            vector_last(&watch->suspicions)->function = targets_find(sandbox, asset.token, row->selector)->function;
        }
    }
}

static bool judge(Trial *trial, Verdict *verdict) {
    Sandbox *sandbox = trial->sandbox;
    const TokenStandard *standard = STANDARDS[verdict->suspicion.site];
    Check check = {trial, verdict, .other = sandbox->actors->bob};
    if (!find_receipt(sandbox, trial->call, &check.asset, &check.holder)) return false;
    if (word_equal(check.holder, check.other)) check.other = sandbox->actors->alice;
    verdict->sequel.items = ARENA_ARRAY(trial->arena, Call, CHECK_CALL_LIMIT);
    trace_stop(trial->trace);
    check.probe = probe_begin(sandbox);
    bool is_broken = standard->rows[verdict->suspicion.index].run(&check);
    probe_end(&check.probe);
    if (!is_broken) return false;

    const Function *function = verdict->suspicion.function;
    verdict->site = site_of_function(function);
    verdict->symptom.sign = SIGN_SEQUEL;
    verdict->message = arena_printf(trial->arena, "%s.%s %s, which %s forbids.", trial_name(trial, check.asset.token),
                                    function->abi->name, verdict->message, standard->name);
    return true;
}

const Oracle standard_violation_oracle = {
    .title = "Violation of a token standard",
    .summary = "A contract that presents itself as ERC-20, 721, 1155 or 4626 breaks that standard.",
    .remedy = "Follow the standard, on which wallets and other contracts rely. A vault must round in its own favour.",
    .rules = {[VIOLATES_EVENT] = "event",
              [VIOLATES_ZERO_TRANSFER] = "zero-transfer",
              [VIOLATES_BALANCE] = "balance",
              [VIOLATES_APPROVAL] = "approval",
              [VIOLATES_RECIPIENT] = "recipient",
              [VIOLATES_PREVIEW] = "preview",
              [VIOLATES_LIMIT] = "limit",
              [VIOLATES_ROUNDING] = "rounding"},
    .evidence = EVIDENCE_CALL,
    .guess_share = 40,
    .is_of_contract = true,
    .screen = screen,
    .judge = judge,
};
