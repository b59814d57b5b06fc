// The block that a fork starts from, in the form that nodes give it and the cache keeps it.
#pragma once

#include "base/json.h"
#include "evm/block.h"

typedef struct ChainHeader {
    Word hash;
    uint64_t number;
    Block block;
    bool has_era_vm; // the chain is ZKsync Era, or built like it
} ChainHeader;

// Reads the result of eth_getBlockByNumber, with that of eth_chainId added as "chainId". False if it is not one.
MUST_USE bool header_read(ChainHeader *header, const json_t *json);
json_t *header_to_json(const ChainHeader *header);

// A number as JSON-RPC spells it, in hexadecimal after 0x.
MUST_USE bool quantity_read(Word *word, const json_t *json);

// For a field that may be absent.
Word quantity_or_zero(const json_t *json);

static inline json_t *quantity_to_json(Word word) {
    return json_string(word_hex(word, 1).text);
}
