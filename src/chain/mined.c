#include "chain/mined.h"

static Word number_at(const json_t *object, const char *key) {
    return quantity_or_zero(json_object_get(object, key));
}

static HashList read_hashes(Arena *arena, const json_t *list) {
    Word *items = ARENA_ARRAY(arena, Word, json_array_size(list));
    for (size_t i = 0; i < json_array_size(list); i++) items[i] = quantity_or_zero(json_array_get(list, i));
    return (HashList){items, json_array_size(list)};
}

static void read_lists(Arena *arena, Transaction *content, const json_t *json) {
    const json_t *list = json_object_get(json, "accessList"), *entry;
    Access *accesses = ARENA_ARRAY(arena, Access, json_array_size(list));
    content->access_list.items = accesses;
    json_array_foreach(list, content->access_list.count, entry) {
        HashList keys = read_hashes(arena, json_object_get(entry, "storageKeys"));
        *accesses++ = (Access){word_to_address(number_at(entry, "address")), keys.items, keys.count};
    }
    list = json_object_get(json, "authorizationList");
    Authorization *authorizations = ARENA_ARRAY(arena, Authorization, json_array_size(list));
    content->authorizations.items = authorizations;
    json_array_foreach(list, content->authorizations.count, entry) {
        *authorizations++ = (Authorization){number_at(entry, "chainId"),
                                            word_to_address(number_at(entry, "address")),
                                            word_clamp(number_at(entry, "nonce")),
                                            (uint8_t)number_at(entry, "yParity").limb[0],
                                            number_at(entry, "r"),
                                            number_at(entry, "s")};
    }
    content->blob_hashes = read_hashes(arena, json_object_get(json, "blobVersionedHashes"));
}

// False for one of another chain's own kinds.
static bool read_envelope(Arena *arena, Envelope *envelope, const json_t *json) {
    uint64_t type = word_clamp(number_at(json, "type")), gas = word_clamp(number_at(json, "gas"));
    if (type > ENVELOPE_SET_CODE) return false;
    bool has_price = type < ENVELOPE_DYNAMIC_FEE;
    *envelope = (Envelope){
        .type = (EnvelopeType)type,
        .content = {.origin = word_to_address(number_at(json, "from")),
                    .creates = !json_string_at(json, "to"),
                    .value = number_at(json, "value"),
                    .gas = (int64_t)MIN(gas, INT64_MAX)},
        .recipient = word_to_address(number_at(json, "to")),
        .nonce = word_clamp(number_at(json, "nonce")),
        .max_fee = number_at(json, has_price ? "gasPrice" : "maxFeePerGas"),
        .max_priority_fee = number_at(json, has_price ? "gasPrice" : "maxPriorityFeePerGas"),
        .max_blob_fee = number_at(json, "maxFeePerBlobGas"),
    };
    read_lists(arena, &envelope->content, json);
    return bytes_from_hex(arena, &envelope->content.data, json_string_at(json, "input") ?: "");
}

static bool read_block(Mined *mined, const json_t *json, const Chain *chain) {
    json_t *fields = json_copy((json_t *)json);
    json_object_set_new(fields, "chainId", quantity_to_json(word_of(chain_header(chain)->block.chain_id)));
    bool is_read = header_read(&mined->header, fields) && mined->header.number;
    json_decref(fields);
    return is_read;
}

bool mined_find(Arena *arena, Mined *mined, Chains *chains, const Chain *chain, Word hash, Error *error) {
    const char *url = chains_url(chains, chain);
    WordText name = word_hex(hash, 2 * WORD_SIZE);
    const json_t *own = chains_ask(chains, url, json_pack("[s[s]]", "eth_getTransactionByHash", name.text), error);
    if (!own) return false;
    const char *number = json_string_at(own, "blockNumber");
    if (!number) return FAIL(error, "the node has no mined transaction %s", name.text);
    const json_t *block = chains_ask(chains, url, json_pack("[s[sb]]", "eth_getBlockByNumber", number, true), error);
    if (!block) return false;
    if (!read_block(mined, block, chain))
        return FAIL(error, "the node gave something other than the block of %s", name.text);

    const json_t *transactions = json_object_get(block, "transactions");
    Envelope *earlier = ARENA_ARRAY(arena, Envelope, json_array_size(transactions));
    mined->earlier.items = earlier;
    mined->earlier.count = 0;
    for (size_t i = 0; i < json_array_size(transactions); i++) {
        const json_t *each = json_array_get(transactions, i);
        if (word_equal(number_at(each, "hash"), hash)) break;
        mined->earlier.count += read_envelope(arena, &earlier[mined->earlier.count], each);
    }
    return read_envelope(arena, &mined->envelope, own) ||
           FAIL(error, "the transaction %s is not of a kind that Ethereum has", name.text);
}
