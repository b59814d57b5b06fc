#include "evm/inclusion.h"

#include <inttypes.h>

enum { GAS_CAP = 1 << 24, GAS_PER_BLOB = 1 << 17, KZG_VERSION = 1 };

Word inclusion_blob_price(Fork fork, uint64_t excess) {
    // The series for e to the power of excess / fraction, as in EIP-4844.
    Word fraction = word_of(fork >= FORK_PRAGUE ? 5007716 : 3338477), sum = word_of(0), term = fraction;
    for (uint64_t i = 1; !word_is_zero(term); i++) {
        if (word_add_wraps(&sum, sum, term) || word_mul_wraps(&term, term, word_of(excess))) return word_mask(128);
        term = word_div(term, word_mul(fraction, word_of(i)));
    }
    return word_div(sum, fraction);
}

static Word cost_of(Word price, uint64_t gas) {
    return word_mul(price, word_of(gas));
}

static uint64_t blob_gas(const Envelope *envelope) {
    return envelope->content.blob_hashes.count * GAS_PER_BLOB;
}

static bool check_blobs(const Vm *vm, const Envelope *envelope, Error *error) {
    size_t count = envelope->content.blob_hashes.count, most = vm->fork == FORK_PRAGUE ? 9 : 6;
    if (word_less(envelope->max_blob_fee, vm->block.blob_base_fee))
        return FAIL(error, "blob gas price (%s) is greater than max fee per blob gas (%s)",
                    word_decimal(vm->block.blob_base_fee).text, word_decimal(envelope->max_blob_fee).text);
    if (!count) return FAIL(error, "empty blobs");
    FOR_EACH (hash, &envelope->content.blob_hashes)
        if (hash->limb[3] >> 56 != KZG_VERSION) return FAIL(error, "blob version not supported");
    return count <= most || FAIL(error, "too many blobs, have %zu, max %zu", count, most);
}

static bool check_offer(const Vm *vm, const Envelope *envelope, Error *error) {
    static const struct {
        Fork since;
        int proposal;
    } TYPES[] = {
        {FORK_HOMESTEAD, 0}, {FORK_BERLIN, 2930}, {FORK_LONDON, 1559}, {FORK_CANCUN, 4844}, {FORK_PRAGUE, 7702}};
    if (envelope->has_chain_id && envelope->chain_id != vm->block.chain_id) return FAIL(error, "invalid chain ID");
    if (vm->fork < TYPES[envelope->type].since)
        return FAIL(error, "Eip%d is not supported", TYPES[envelope->type].proposal);
    if (word_less(envelope->max_fee, envelope->max_priority_fee))
        return FAIL(error, "priority fee is greater than max fee");
    if (word_less(envelope->max_fee, vm->block.base_fee)) return FAIL(error, "gas price is less than basefee");
    if (envelope->type == ENVELOPE_SET_CODE && !envelope->content.authorizations.count)
        return FAIL(error, "empty authorization list");
    return envelope->type != ENVELOPE_BLOB || check_blobs(vm, envelope, error);
}

static bool check_gas(const Vm *vm, const Transaction *content, unsigned waived, Error *error) {
    int64_t gas = content->gas, intrinsic = transaction_intrinsic_gas(content, vm->fork),
            floor = transaction_floor_gas(content, vm->fork);
    bool checks_sizes = !(waived & WAIVE_SIZES);
    if (checks_sizes && vm->fork >= FORK_OSAKA && gas > GAS_CAP)
        return FAIL(error, "transaction gas limit (%" PRId64 ") is greater than the cap (%d)", gas, GAS_CAP);
    if ((uint64_t)gas > vm->block.gas_limit) return FAIL(error, "caller gas limit exceeds the block gas limit");
    if (checks_sizes && vm->fork >= FORK_SHANGHAI && content->creates &&
        content->data.size > (size_t)2 * CODE_SIZE_LIMIT)
        return FAIL(error, "create initcode size limit");
    if (gas < intrinsic)
        return FAIL(error, "call gas cost (%" PRId64 ") exceeds the gas limit (%" PRId64 ")", intrinsic, gas);
    return gas >= floor || FAIL(error, "gas floor (%" PRId64 ") exceeds the gas limit (%" PRId64 ")", floor, gas);
}

static bool check_sender(const Account *sender, const Envelope *envelope, unsigned waived, Error *error) {
    Address delegate;
    if (!(waived & WAIVE_SENDER_CODE) && sender->code->bytes.size && !code_delegates(sender->code, &delegate))
        return FAIL(error, "reject transactions from senders with deployed code");
    if (!(waived & WAIVE_NONCE) && envelope->nonce != sender->nonce)
        return FAIL(error, "nonce %" PRIu64 " too %s, expected %" PRIu64, envelope->nonce,
                    envelope->nonce > sender->nonce ? "high" : "low", sender->nonce);
    if (sender->nonce == UINT64_MAX) return FAIL(error, "nonce overflow in transaction");
    Word most = word_add(cost_of(envelope->max_fee, (uint64_t)envelope->content.gas),
                         cost_of(envelope->max_blob_fee, blob_gas(envelope)));
    if (word_add_wraps(&most, most, envelope->content.value)) return FAIL(error, "overflow payment in transaction");
    return !word_less(sender->balance, most) || FAIL(error, "lack of funds (%s) for max fee (%s)",
                                                     word_decimal(sender->balance).text, word_decimal(most).text);
}

bool inclusion_check(Vm *vm, const Envelope *envelope, unsigned waived, Error *error) {
    return check_offer(vm, envelope, error) && check_gas(vm, &envelope->content, waived, error) &&
           check_sender(state_account(&vm->state, envelope->content.origin), envelope, waived, error);
}

static void credit(State *state, Account *account, Word amount) {
    if (!word_is_zero(amount)) state_set_balance(state, account, word_add(account->balance, amount));
}

Result inclusion_run(Vm *vm, const Envelope *envelope) {
    State *state = &vm->state;
    Block *block = &vm->block;
    Transaction transaction = envelope->content;
    Account *sender = transaction.sender = state_account(state, transaction.origin);
    transaction.recipient = transaction.creates ? NULL : state_account(state, envelope->recipient);
    Word base_fee = vm->fork >= FORK_LONDON ? block->base_fee : word_of(0), outer_price = block->gas_price;
    Word price = word_add(base_fee, envelope->max_priority_fee);
    if (word_less(envelope->max_fee, price)) price = envelope->max_fee;
    Word deposit =
        word_add(cost_of(price, (uint64_t)transaction.gas), cost_of(block->blob_base_fee, blob_gas(envelope)));
    credit(state, sender, word_negate(deposit));
    if (!transaction.creates) state_set_nonce(state, sender, sender->nonce + 1);

    uint64_t outer = vm->transaction;
    Address outer_origin = vm->origin;
    int64_t outer_refund = vm->refund;
    HashList outer_blob_hashes = vm->blob_hashes;
    block->gas_price = price;
    Result result = transaction_run(vm, &transaction);
    int64_t used = transaction_gas_used(vm, &transaction, &result);
    block->gas_price = outer_price;
    vm->transaction = outer;
    vm->origin = outer_origin;
    vm->refund = outer_refund;
    vm->blob_hashes = outer_blob_hashes;

    credit(state, sender, cost_of(price, (uint64_t)(transaction.gas - used)));
    Word tip = cost_of(word_sub(price, base_fee), (uint64_t)used);
    if (!word_is_zero(tip)) credit(state, state_account(state, block->coinbase), tip);
    return result;
}
