// Questions to a node. Only methods that read are ever sent, and each question is asked once in a run.
#include "evm/rlp.h"
#include "project/environment.h"
#include "sandbox/cheats/chain/chain.h"
#include "sandbox/cheats/files/variables.h"

enum { TOPIC_LIMIT = 4 };

const char *node_url(const Cheat *cheat, const char *alias, Error *error) {
    const Project *project = cheat->sandbox->subject->project;
    if (json_object_get(json_at(project->forge_config, "rpc_endpoints"), alias) || strstr(alias, "://"))
        return environment_endpoint(&cheat->frame->arena, project, alias, cheat_variables(cheat), error);
    error_format(error, "invalid rpc url: %s", alias);
    return NULL;
}

// Releases the call.
static const json_t *ask_active_node(const Cheat *cheat, json_t *call, const char *if_none, Error *error) {
    Chains *chains = cheat->sandbox->subject->project->chains;
    const Chain *chain = overlay_active_chain(&cheat->sandbox->overlay);
    if (chain) return chains_ask(chains, chains_url(chains, chain), call, error);
    json_decref(call);
    error_format(error, "%s", if_none);
    return NULL;
}

static AbiValue word_at_key(const json_t *object, const char *key) {
    return (AbiValue){.word = quantity_or_zero(json_object_get(object, key))};
}

static AbiValue log_value(Arena *arena, const json_t *log) {
    const json_t *listed = json_object_get(log, "topics");
    AbiValue topics = {.items = ARENA_ARRAY(arena, AbiValue, json_array_size(listed)),
                       .count = json_array_size(listed)};
    for (size_t i = 0; i < topics.count; i++) topics.items[i].word = quantity_or_zero(json_array_get(listed, i));
    AbiValue data = {0};
    if (!bytes_from_hex(arena, &data.bytes, json_string_at(log, "data") ?: "")) data.bytes = (Bytes){0};
    AbiValue fields[] = {
        word_at_key(log, "address"),
        topics,
        data,
        word_at_key(log, "blockHash"),
        word_at_key(log, "blockNumber"),
        word_at_key(log, "transactionHash"),
        word_at_key(log, "transactionIndex"),
        word_at_key(log, "logIndex"),
        {.word = word_of(json_is_true(json_object_get(log, "removed")))},
    };
    return (AbiValue){.items = arena_copy(arena, fields, sizeof fields), .count = COUNT_OF(fields)};
}

static Status get_logs(const Cheat *cheat) {
    const AbiValue *given = cheat_values(cheat);
    if (!word_fits_64(given[0].word) || !word_fits_64(given[1].word))
        return cheat_fail(cheat, "blocks in block range must be less than 2^64");
    if (given[3].count > TOPIC_LIMIT) return cheat_fail(cheat, "topics array must contain at most 4 elements");
    json_t *topics = json_array();
    FOR_EACH (topic, &given[3]) json_array_append_new(topics, json_string(word_hex(topic->word, 2 * WORD_SIZE).text));
    json_t *call = json_pack("[s[{so so ss so}]]", "eth_getLogs", "fromBlock", quantity_to_json(given[0].word),
                             "toBlock", quantity_to_json(given[1].word), "address",
                             word_hex(cheat_address(cheat, 2), 2 * ADDRESS_SIZE).text, "topics", topics);
    Error error = {0};
    const json_t *logs = ask_active_node(cheat, call, "no active fork URL found", &error);
    if (!logs) return cheat_fail_with(cheat, &error);
    Arena *arena = &cheat->frame->arena;
    AbiValue list = {.items = ARENA_ARRAY(arena, AbiValue, json_array_size(logs)), .count = json_array_size(logs)};
    for (size_t i = 0; i < list.count; i++) list.items[i] = log_value(arena, json_array_get(logs, i));
    return cheat_return(cheat, &list);
}

// A header ends before the first field that its fork does not have.
static Bytes encode_header(Arena *arena, const json_t *block) {
    static const struct {
        const char *key;
        bool is_number;
    } FIELDS[] = {
        {"parentHash", false},
        {"sha3Uncles", false},
        {"miner", false},
        {"stateRoot", false},
        {"transactionsRoot", false},
        {"receiptsRoot", false},
        {"logsBloom", false},
        {"difficulty", true},
        {"number", true},
        {"gasLimit", true},
        {"gasUsed", true},
        {"timestamp", true},
        {"extraData", false},
        {"mixHash", false},
        {"nonce", false},
        {"baseFeePerGas", true},
        {"withdrawalsRoot", false},
        {"blobGasUsed", true},
        {"excessBlobGas", true},
        {"parentBeaconBlockRoot", false},
        {"requestsHash", false},
    };
    Text items = {0};
    for (size_t i = 0; i < COUNT_OF(FIELDS) && json_string_at(block, FIELDS[i].key); i++) {
        Bytes bytes;
        if (FIELDS[i].is_number)
            rlp_add_number(&items, word_at_key(block, FIELDS[i].key).word);
        else if (bytes_from_hex(arena, &bytes, json_string_at(block, FIELDS[i].key)))
            rlp_add_bytes(&items, bytes);
    }
    return rlp_finish_list(arena, &items);
}

static Status get_raw_header(const Cheat *cheat) {
    Word number = cheat_word(cheat, 0);
    if (!word_fits_64(number)) return cheat_fail(cheat, "block number must be less than 2^64");
    Error error = {0};
    json_t *call = json_pack("[s[ob]]", "eth_getBlockByNumber", quantity_to_json(number), false);
    const json_t *block = ask_active_node(cheat, call, "no active fork", &error);
    if (!block) return cheat_fail_with(cheat, &error);
    if (json_is_null(block)) return cheat_fail(cheat, "block %s not found", word_decimal(number).text);
    return cheat_return_bytes(cheat, encode_header(&cheat->frame->arena, block));
}

static Status rpc_url(const Cheat *cheat) {
    Error error = {0};
    const char *url = node_url(cheat, cheat_string(cheat, 0), &error);
    // forge-std goes by the message, which has no "vm.rpcUrl: " before it.
    Status status = url ? cheat_return_bytes(cheat, bytes_of_string(url))
                        : cheat_revert(cheat, cheat_error(cheat->sandbox, text_bytes(&error.text)));
    error_free(&error);
    return status;
}

// A pair of strings is encoded alike as an array and as a struct.
static Status rpc_urls(const Cheat *cheat) {
    Arena *arena = &cheat->frame->arena;
    json_t *endpoints = json_at(cheat->sandbox->subject->project->forge_config, "rpc_endpoints"), *endpoint;
    AbiValue list = {.items = ARENA_ARRAY(arena, AbiValue, json_object_size(endpoints))};
    const char *alias;
    json_object_foreach(endpoints, alias, endpoint) {
        Error error = {0};
        const char *url = node_url(cheat, alias, &error);
        if (!url) return cheat_fail_with(cheat, &error);
        AbiValue pair[] = {{.bytes = bytes_of_string(alias)}, {.bytes = bytes_of_string(url)}};
        list.items[list.count++] = (AbiValue){.items = arena_copy(arena, pair, sizeof pair), .count = COUNT_OF(pair)};
    }
    return cheat_return(cheat, &list);
}

const CheatRow NODE_CHEATS[] = {
    {"eth_getLogs(uint256,uint256,address,bytes32[])((address,bytes32[],bytes,bytes32,uint64,bytes32,uint64,uint256,"
     "bool)[])",
     get_logs, 0},
    {"getRawBlockHeader(uint256)(bytes)", get_raw_header, 0},
    {"rpcUrl(string)(string)", rpc_url, 0},
    {"rpcUrls()(string[2][])", rpc_urls, 0},
    {"rpcUrlStructs()((string,string)[])", rpc_urls, 0},
    {0},
};
