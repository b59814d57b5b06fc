#include "chain/header.h"

bool quantity_read(Word *word, const json_t *json) {
    const char *text = json_string_value(json);
    return text && string_starts_with(text, "0x") && word_parse(word, text);
}

static bool read_u64(uint64_t *number, const json_t *json, const char *key) {
    Word word;
    if (!quantity_read(&word, json_object_get(json, key))) return false;
    *number = word_clamp(word);
    return true;
}

Word quantity_or_zero(const json_t *json) {
    Word word;
    return quantity_read(&word, json) ? word : word_of(0);
}

// Not every chain has these.
static Word optional(const json_t *json, const char *key) {
    return quantity_or_zero(json_object_get(json, key));
}

bool header_read(ChainHeader *header, const json_t *json) {
    Block *block = &header->block;
    // A chain that still has a difficulty, as BNB, Polygon, Avalanche and Arbitrum do, gives that for PREVRANDAO.
    Word difficulty = optional(json, "difficulty");
    *block = (Block){.randomness = word_is_zero(difficulty) ? optional(json, "mixHash") : difficulty,
                     .coinbase = word_to_address(optional(json, "miner")),
                     .base_fee = optional(json, "baseFeePerGas"),
                     .blob_base_fee = word_of(1),
                     .gas_price = optional(json, "baseFeePerGas")};
    header->has_era_vm = json_object_get(json, "l1BatchNumber"); // null until the batch is sealed
    // Code on Arbitrum sees the number of Ethereum's block.
    const json_t *seen_number =
        json_object_get(json, json_string_at(json, "l1BlockNumber") ? "l1BlockNumber" : "number");
    return quantity_read(&header->hash, json_object_get(json, "hash")) && read_u64(&header->number, json, "number") &&
           header->number <= INT64_MAX && quantity_read(&block->number, seen_number) &&
           quantity_read(&block->timestamp, json_object_get(json, "timestamp")) &&
           read_u64(&block->gas_limit, json, "gasLimit") && read_u64(&block->chain_id, json, "chainId");
}

json_t *header_to_json(const ChainHeader *header) {
    const Block *block = &header->block;
    bool has_own_number = word_equal(block->number, word_of(header->number));
    return json_pack("{ss so so so* so so so so so so*}", "hash", word_hex(header->hash, 2 * WORD_SIZE).text, "chainId",
                     quantity_to_json(word_of(block->chain_id)), "number", quantity_to_json(word_of(header->number)),
                     "l1BlockNumber", has_own_number ? NULL : quantity_to_json(block->number), "timestamp",
                     quantity_to_json(block->timestamp), "gasLimit", quantity_to_json(word_of(block->gas_limit)),
                     "mixHash", quantity_to_json(block->randomness), "miner", quantity_to_json(block->coinbase),
                     "baseFeePerGas", quantity_to_json(block->base_fee), "l1BatchNumber",
                     header->has_era_vm ? json_null() : NULL);
}
