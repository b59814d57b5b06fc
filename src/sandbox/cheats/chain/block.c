// The block that calls run in, the hashes of earlier ones, blobs, and the EVM's version.
#include "evm/inclusion.h"
#include "sandbox/cheats/chain/chain.h"

static const char HASHES[] = "block hashes"; // hash_key(): hash
static const char VERSION[] = "EVM version";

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
    cheat->vm->record.observed |= cheat->variant == FIELD(timestamp) ? OBSERVED_TIMESTAMP : OBSERVED_NUMBER;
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

#define SEE_EIP(number) "; see EIP-" #number ": https://eips.ethereum.org/EIPS/eip-" #number

static Status set_prevrandao(const Cheat *cheat) {
    if (cheat->vm->fork >= FORK_PARIS) return set_field(cheat);
    return cheat_fail(
        cheat, "`prevrandao` is not supported before the Paris hard fork, use `difficulty` instead" SEE_EIP(4399));
}

static Status set_difficulty(const Cheat *cheat) {
    if (cheat->vm->fork < FORK_PARIS) return set_field(cheat);
    return cheat_fail(
        cheat, "`difficulty` is not supported after the Paris hard fork, use `prevrandao` instead" SEE_EIP(4399));
}

Status block_refuse_blobs(const Cheat *cheat) {
    return cheat_fail(cheat, "`%s` is not supported before the Cancun hard fork" SEE_EIP(4844), cheat->abi->name);
}

// Despite their names, forge's two cheatcodes set and get the excess of blob gas, from which the fee follows.
static Status set_blob_excess(const Cheat *cheat) {
    if (cheat->vm->fork < FORK_CANCUN) return block_refuse_blobs(cheat);
    if (!word_fits_64(cheat_word(cheat, 0))) return cheat_fail(cheat, "blob base fee must be less than 2^64");
    Block *block = cheat_change_block(cheat);
    block->excess_blob_gas = cheat_word(cheat, 0).limb[0];
    block->blob_base_fee = inclusion_blob_price(cheat->vm->fork, block->excess_blob_gas);
    return STATUS_SUCCESS;
}

static Status get_blob_excess(const Cheat *cheat) {
    cheat->vm->record.observed |= OBSERVED_BLOCK;
    return cheat_return_word(cheat, word_of(cheat->vm->block.excess_blob_gas));
}

// They last for the transaction.
static Status set_blob_hashes(const Cheat *cheat) {
    if (cheat->vm->fork < FORK_CANCUN) return block_refuse_blobs(cheat);
    const AbiValue *given = cheat_values(cheat);
    Word *hashes = ARENA_ARRAY(&cheat->vm->record.arena, Word, given->count);
    for (size_t i = 0; i < given->count; i++) hashes[i] = given->items[i].word;
    cheat->vm->blob_hashes = (HashList){hashes, given->count};
    cheat->vm->memory_used += given->count * sizeof(Word);
    return STATUS_SUCCESS;
}

static Status get_blob_hashes(const Cheat *cheat) {
    if (cheat->vm->fork < FORK_CANCUN) return block_refuse_blobs(cheat);
    HashList hashes = cheat->vm->blob_hashes;
    AbiValue list = {.items = ARENA_ARRAY(&cheat->frame->arena, AbiValue, hashes.count), .count = hashes.count};
    for (size_t i = 0; i < hashes.count; i++) list.items[i].word = hashes.items[i];
    return cheat_return(cheat, &list);
}

// Each fork has hashes of its own.
static Word hash_key(const Sandbox *sandbox, Word number) {
    return (Word){{word_clamp(number), overlay_view(&sandbox->overlay).partition}};
}

static Status set_block_hash(const Cheat *cheat) {
    Word number = cheat_word(cheat, 0), key = hash_key(cheat->sandbox, number), hash = cheat_word(cheat, 1);
    if (!word_fits_64(number)) return cheat_fail(cheat, "blockNumber must be less than 2^64");
    if (word_less(cheat->vm->block.number, number))
        return cheat_fail(cheat, "block number must be less than or equal to the current block number");
    cheat_map_set(cheat->sandbox, HASHES, BYTES_OF(key), BYTES_OF(hash));
    return STATUS_SUCCESS;
}

bool block_hash_of(void *context, Word number, Word *hash) {
    Sandbox *sandbox = context;
    Word key = hash_key(sandbox, number);
    Bytes given;
    if (cheat_map_get(sandbox, HASHES, BYTES_OF(key), &given)) {
        *hash = *(const Word *)given.data;
        return true;
    }
    if (!sandbox->subject->rules.has_fixed_hashes) return false;
    Chain *chain = overlay_active_chain(&sandbox->overlay);
    if (chain && key.limb[0] <= chain_header(chain)->number)
        sandbox->vm->state.is_lacking |= !chains_find_hash(sandbox->subject->project->chains, chain, key.limb[0], hash);
    else
        *hash = keccak(bytes_of_string(word_decimal(word_of(key.limb[0])).text));
    return true;
}

static Status set_version(const Cheat *cheat) {
    if (!fork_parse(&cheat->vm->fork, cheat_string(cheat, 0)))
        return cheat_fail(cheat, "invalid evm version %s", cheat_string(cheat, 0));
    cheat_map_set(cheat->sandbox, VERSION, (Bytes){0}, BYTES_OF(cheat->vm->fork));
    return STATUS_SUCCESS;
}

void block_recall_version(Sandbox *sandbox) {
    Bytes given;
    bool is_set = cheat_map_get(sandbox, VERSION, (Bytes){0}, &given);
    sandbox->vm->fork = is_set ? *(const Fork *)given.data : sandbox->subject->rules.fork;
}

static Status get_version(const Cheat *cheat) {
#define X(name, version, short_name) short_name,
    static const char *const names[] = {FORKS(X)};
#undef X
    return cheat_return_bytes(cheat, bytes_of_string(names[cheat->vm->fork]));
}

const CheatRow BLOCK_CHEATS[] = {
    {"warp(uint256)", set_field, FIELD(timestamp)},
    {"roll(uint256)", set_field, FIELD(number)},
    {"prevrandao(bytes32)", set_prevrandao, FIELD(randomness)},
    {"prevrandao(uint256)", set_prevrandao, FIELD(randomness)},
    {"difficulty(uint256)", set_difficulty, FIELD(randomness)},
    {"txGasPrice(uint256)", set_field, FIELD(gas_price)},
    {"fee(uint256)", set_fee, FIELD(base_fee)},
    {"coinbase(address)", set_coinbase, 0},
    {"chainId(uint256)", set_chain_id, 0},
    {"getBlockTimestamp()(uint256)", get_field, FIELD(timestamp)},
    {"getBlockNumber()(uint256)", get_field, FIELD(number)},
    {"getChainId()(uint256)", get_chain_id, 0},
    {"blobBaseFee(uint256)", set_blob_excess, 0},
    {"getBlobBaseFee()(uint256)", get_blob_excess, 0},
    {"blobhashes(bytes32[])", set_blob_hashes, 0},
    {"getBlobhashes()(bytes32[])", get_blob_hashes, 0},
    {"setBlockhash(uint256,bytes32)", set_block_hash, 0},
    {"setEvmVersion(string)", set_version, 0},
    {"getEvmVersion()(string)", get_version, 0},
    {0},
};
