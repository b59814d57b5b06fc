#include "oracle/deposits/position.h"

#include "oracle/experiment.h"
#include "sandbox/ledger.h"

enum { ID_LIMIT = 1 << 20, DUST_BITS = 20 };

static bool may_enter(const Actors *actors, const Call *call) {
    return is_user(actors, call->sender) && !call->relayed && !selector_handles_tokens(call->function->abi->selector);
}

bool position_is_likely(const Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    const Call *call = watch->call;
    if (!watch->guess || !watch->outcome.changed_state || sandbox->sequence_state.attacker_is_named) return false;
    if (!is_attacker(sandbox->actors, call->sender))
        return may_enter(sandbox->actors, call) && transfers_dealings(ledger_transfers(sandbox), call->sender).payment;
    for (size_t i = sandbox->subject->deployed.count; i < watch->runner->calls.count; i++)
        if (may_enter(sandbox->actors, &watch->runner->calls.items[i])) return true;
    return false;
}

static void add_contract(Position *position, Sandbox *sandbox, Address address) {
    if (position->contracts.count < POSITION_CONTRACT_LIMIT && !LISTS_ADDRESS(&position->contracts, address) &&
        sandbox_account(sandbox, address)->code->bytes.size)
        position->contracts.items[position->contracts.count++] = address;
}

static void add_number(Position *position, Word number) {
    if (position->numbers.count < POSITION_NUMBER_LIMIT && !LISTS_ADDRESS(&position->numbers, number))
        position->numbers.items[position->numbers.count++] = number;
}

// What the entry that has just run shows of the way out.
static void note_clues(Position *position, Sandbox *sandbox, Outcome outcome) {
    const Transfers *transfers = ledger_transfers(sandbox);
    add_contract(position, sandbox, position->entry->target);
    FOR_EACH (transfer, transfers) {
        if (word_equal(transfer->from, position->user)) add_contract(position, sandbox, transfer->to);
        if (!word_equal(transfer->to, position->user) || assets_equal(transfer->asset, position->asset)) continue;
        add_contract(position, sandbox, transfer->asset.token);
        if (!asset_is_money(transfer->asset)) add_number(position, transfer->asset.id);
    }
    for (size_t at = 0; at < MIN(outcome.output.size, (size_t)2 * WORD_SIZE); at += WORD_SIZE)
        add_number(position, word_at(outcome.output, at));
    const Vm *vm = sandbox->vm;
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        if (change->kind != CHANGE_SLOT || change->slot->account->native || word_clamp(change->old) >= ID_LIMIT ||
            !word_equal(word_add(change->old, word_of(1)), change->slot->value))
            continue;
        add_number(position, change->old);
        add_number(position, change->slot->value);
    }
}

// What the user paid in the call that has just run, less any refund.
static Word paid_in(Sandbox *sandbox, Address user, Asset asset) {
    const Transfers *transfers = ledger_transfers(sandbox);
    Word paid = {0};
    FOR_EACH (transfer, transfers) {
        if (!assets_equal(transfer->asset, asset)) continue;
        if (word_equal(transfer->from, user)) paid = word_add(paid, ledger_amount(transfer));
        if (word_equal(transfer->to, user)) paid = word_sub(paid, ledger_amount(transfer));
    }
    return word_is_negative(paid) ? word_of(0) : paid;
}

static bool is_repeat(const Call *call, const Call *entry) {
    return word_equal(call->sender, entry->sender) && word_equal(call->target, entry->target) &&
           word_equal(call->value, entry->value) && bytes_equal(call->data, entry->data);
}

// A receipt is minted. What another held is bought, and its price may move.
static bool is_trade(Sandbox *sandbox, const Transfer *payment) {
    const Transfers *transfers = ledger_transfers(sandbox);
    FOR_EACH (transfer, transfers)
        if (word_equal(transfer->to, payment->from) && !word_is_zero(transfer->from) &&
            !assets_equal(transfer->asset, payment->asset))
            return true;
    return false;
}

// True if another's call, which has just run, has had the user paid.
static bool is_paid_out(Sandbox *sandbox, const Call *call, const Position *position) {
    const Transfers *transfers = ledger_transfers(sandbox);
    FOR_EACH (transfer, transfers)
        if (word_equal(transfer->to, position->user) && assets_equal(transfer->asset, position->asset) &&
            !word_equal(transfer->from, call_caller(call)) && !word_is_zero(transfer->amount))
            return true;
    return false;
}

static void note_call(Position *position, Sandbox *sandbox, Sequence sequence, size_t index, Outcome outcome) {
    const Call *call = &sequence.items[index];
    const Transfer *payment = transfers_dealings(ledger_transfers(sandbox), call->sender).payment;
    // What is burnt was a receipt: the user is leaving.
    if (!may_enter(sandbox->actors, call) || !payment || word_is_zero(payment->to) || is_trade(sandbox, payment)) {
        bool has_acted = word_equal(call->sender, position->user) && !selector_approves(call->function->abi->selector);
        if (has_acted || is_paid_out(sandbox, call, position)) *position = (Position){0};
        return;
    }
    if (!position->entry || !is_repeat(call, position->entry))
        *position = (Position){.first = index, .user = call->sender, .asset = payment->asset};
    position->entry = call;
    position->entry_count++;
    position->paid = word_add(position->paid, paid_in(sandbox, call->sender, position->asset));
    note_clues(position, sandbox, outcome);
}

bool position_find(Position *position, Trial *trial, Sequence sequence) {
    Runner *runner = trial->runner;
    size_t fixed = trial->sandbox->subject->deployed.count;
    *position = (Position){0};
    if (sequence.count <= fixed || sequence_takes_a_lifetime(sequence)) return false;
    experiment_run(trial, (Sequence){sequence.items, fixed}, fixed);
    for (size_t i = runner->calls.count; i < sequence.count; i++) {
        Outcome outcome = runner_push(runner, &sequence.items[i]);
        if (outcome.changed_state) note_call(position, trial->sandbox, sequence, i, outcome);
    }
    return word_bit_length(position->paid) >= DUST_BITS;
}
