// The block that calls run in.
#include "sandbox/cheats/cheat.h"

// For a field that is a word, the variant is its offset.
#define FIELD(name) offsetof(Block, name)

static Word *field_of(const Cheat *cheat, Block *block) {
    return (Word *)((uint8_t *)block + cheat->variant);
}

static Status set_field(const Cheat *cheat) {
    *field_of(cheat, cheat_change_block(cheat)) = cheat_word(cheat, 0);
    return STATUS_SUCCESS;
}

static Status get_field(const Cheat *cheat) {
    cheat->vm->record.observed |= cheat->variant == FIELD(timestamp) ? OBSERVED_TIMESTAMP
                                  : cheat->variant == FIELD(number)  ? OBSERVED_NUMBER
                                                                     : OBSERVED_BLOCK;
    return cheat_return_word(cheat, *field_of(cheat, &cheat->vm->block));
}

static Status set_coinbase(const Cheat *cheat) {
    cheat_change_block(cheat)->coinbase = cheat_address(cheat, 0);
    return STATUS_SUCCESS;
}

static Status set_fee(const Cheat *cheat) {
    return word_fits_64(cheat_word(cheat, 0)) ? set_field(cheat) : cheat_fail(cheat, "base fee must be less than 2^64");
}

static Status set_chain_id(const Cheat *cheat) {
    if (!word_fits_64(cheat_word(cheat, 0))) return cheat_fail(cheat, "chain ID must be less than 2^64");
    cheat_change_block(cheat)->chain_id = cheat_word(cheat, 0).limb[0];
    return STATUS_SUCCESS;
}

static Status get_chain_id(const Cheat *cheat) {
    cheat->vm->record.observed |= OBSERVED_BLOCK;
    return cheat_return_word(cheat, word_of(cheat->vm->block.chain_id));
}

const CheatRow BLOCK_CHEATS[] = {
    {"warp(uint256)", set_field, FIELD(timestamp)},
    {"roll(uint256)", set_field, FIELD(number)},
    {"prevrandao(bytes32)", set_field, FIELD(randomness)},
    {"prevrandao(uint256)", set_field, FIELD(randomness)},
    {"txGasPrice(uint256)", set_field, FIELD(gas_price)},
    {"fee(uint256)", set_fee, FIELD(base_fee)},
    {"coinbase(address)", set_coinbase, 0},
    {"chainId(uint256)", set_chain_id, 0},
    {"getBlockTimestamp()(uint256)", get_field, FIELD(timestamp)},
    {"getBlockNumber()(uint256)", get_field, FIELD(number)},
    {"getBlobBaseFee()(uint256)", get_field, FIELD(blob_base_fee)},
    {"getChainId()(uint256)", get_chain_id, 0},
    {0},
};
