// The attacker ends with an ERC-721 or ERC-1155 token that was another's, and has given nothing for it.
#include "abi/print.h"
#include "oracle/experiment.h"
#include "oracle/gain.h"
#include "sandbox/attacker/loan.h"
#include "sandbox/ledger.h"
#include "subject/input.h"
#include "subject/parameter.h"

static bool has_gained(Sandbox *sandbox) {
    const SequenceState *state = &sandbox->sequence_state;
    return state->nfts_taken > 0 && !state->debts.in_all && !state->debts.are_unknown &&
           !word_is_negative(loan_surplus(sandbox));
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    if (LIKELY(sandbox->sequence_state.nfts_taken <= 0) || sandbox->sequence_state.attacker_is_named ||
        !has_gained(sandbox))
        return;
    const Record *record = &sandbox->vm->record;
    const Transfers *transfers = ledger_transfers(sandbox);
    FOR_EACH (transfer, transfers) {
        if (asset_is_money(transfer->asset) || !is_attacker(sandbox->actors, transfer->to) ||
            word_is_zero(transfer->from) || sandbox_attacker_created(sandbox, transfer->asset.token))
            continue;
        gain_suspect(watch, BUG_NFT_LEAK, gain_site_of_transfer(record, transfer),
                     (size_t)(transfer - transfers->items), word_of(0));
        return;
    }
}

static bool judge(Trial *trial, Verdict *verdict) {
    const Transfers *transfers = ledger_transfers(trial->sandbox);
    if (verdict->suspicion.index >= transfers->count) return false;
    const Transfer *transfer = &transfers->items[verdict->suspicion.index];
    Asset asset = transfer->asset;
    Text what = {0};
    if (asset.standard == STANDARD_ERC1155) {
        abi_print_number(&what, transfer->amount);
        text_add(&what, " of ");
    }
    text_add(&what, "token ");
    abi_print_number(&what, asset.id);
    verdict->site = gain_place_of_transfer(trial, transfer);
    verdict->severity = SEVERITY_HIGH;
    verdict->symptom = (Symptom){SIGN_NFT_GAIN, asset.token, asset.id, .opcode = asset.standard == STANDARD_ERC1155};
    verdict->message = arena_printf(trial->arena, "The attacker takes %s of %s from %s, and pays nothing for it.",
                                    text_finish(&what, trial->arena), trial_name(trial, asset.token),
                                    trial_name(trial, transfer->from));
    return true;
}

// True if someone else gave a number as zero, such as a price, and the attacker gains nothing if it is not.
static bool was_offered_free(Trial *trial) {
    Inputs inputs = {0};
    bool was_offered = false;
    for (size_t i = 0; i < trial->sequence.count; i++) {
        if (is_attacker(trial->sandbox->actors, trial->sequence.items[i].sender)) continue;
        inputs_list(&inputs, trial->sandbox->subject, trial->sequence, i, INPUT_VALUE);
        FOR_EACH (input, &inputs) {
            if (was_offered || input->kind != INPUT_ARGUMENT || input->type->kind != ABI_UINT ||
                !word_is_zero(input_get(trial->sequence, input)) || parameter_is_id(input->type))
                continue;
            Sequence variant = experiment_variant(trial, 0);
            input_set(trial->arena, variant, input, word_of(1000000000000000000));
            if (!experiment_run(trial, (Sequence){variant.items, i + 1}, i)) continue;
            experiment_run(trial, variant, variant.count - 1);
            was_offered = !has_gained(trial->sandbox);
        }
    }
    inputs_free(&inputs);
    return was_offered;
}

// The attacker's one call chooses nothing, and works only once.
static bool is_handout(Trial *trial) {
    if (!gain_follows_only_owners(trial)) return false;
    Sequence twice = experiment_variant(trial, 1);
    twice.items[twice.count++] = *trial->call;
    return !trial->call->function->abi->inputs->count && !experiment_run(trial, twice, twice.count - 1);
}

static void weigh(Trial *trial, Verdict *verdict) {
    if (is_handout(trial))
        gain_excuse(trial, verdict, GAIN_HANDOUT);
    else if (was_offered_free(trial))
        gain_excuse(trial, verdict, GAIN_DEAL);
    else
        gain_weigh(trial, verdict, has_gained);
}

const Oracle nft_leak_oracle = {
    .title = "NFT leak",
    .summary = "An untrusted account ends with another's NFT, and has given nothing for it.",
    .remedy = "Check who may move the token, and that it has been paid for.",
    .rules = {GAIN_RULE_IDS},
    .evidence = EVIDENCE_SCREEN,
    .shows_once = true,
    .is_gain = true,
    .heeds_trust = true,
    .screen = screen,
    .judge = judge,
    .weigh = weigh,
};
