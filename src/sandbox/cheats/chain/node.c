// Questions to a node. Only methods that read are ever sent, and each question is asked once in a run.
#include "evm/rlp.h"
#include "project/environment.h"
#include "sandbox/cheats/chain/chain.h"
#include "sandbox/cheats/data/json_abi.h"
#include "sandbox/cheats/files/variables.h"

enum { TOPIC_LIMIT = 4, AS_JSON = 1 };

const char *node_url(const Cheat *cheat, const char *alias, Error *error) {
    const Project *project = cheat_project(cheat);
    if (json_object_get(json_at(project->forge_config, "rpc_endpoints"), alias) || strstr(alias, "://"))
        return environment_endpoint(cheat_arena(cheat), project, alias, cheat_variables(cheat), error);
    error_format(error, "invalid rpc url: %s", alias);
    return NULL;
}

// Null without an active fork.
static const char *active_url(const Cheat *cheat) {
    const Chain *chain = overlay_active_chain(&cheat->sandbox->overlay);
    return chain ? chains_url(cheat_project(cheat)->chains, chain) : NULL;
}

static bool is_forked(const Cheat *cheat) {
    return overlay_active_chain(&cheat->sandbox->overlay);
}

// Releases the call. Null after filling the cheatcode's fault.
static const json_t *ask(const Cheat *cheat, const char *url, json_t *call) {
    return chains_ask(cheat_project(cheat)->chains, url, call, cheat_fault(cheat));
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
    if (!is_forked(cheat)) return cheat_fail(cheat, "no active fork URL found");
    json_t *topics = json_array();
    FOR_EACH (topic, &given[3]) json_array_append_new(topics, json_string(word_hex(topic->word, 2 * WORD_SIZE).text));
    json_t *call = json_pack("[s[{so so ss so}]]", "eth_getLogs", "fromBlock", quantity_to_json(given[0].word),
                             "toBlock", quantity_to_json(given[1].word), "address",
                             word_hex(cheat_address(cheat, 2), 2 * ADDRESS_SIZE).text, "topics", topics);
    const json_t *logs = ask(cheat, active_url(cheat), call);
    if (!logs) return node_refuse(cheat);
    Arena *arena = cheat_arena(cheat);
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
    if (!is_forked(cheat)) return cheat_fail(cheat, "no active fork");
    if (!word_fits_64(number)) return cheat_fail(cheat, "block number must be less than 2^64");
    json_t *call = json_pack("[s[ob]]", "eth_getBlockByNumber", quantity_to_json(number), false);
    const json_t *block = ask(cheat, active_url(cheat), call);
    if (!block) return node_refuse(cheat);
    if (json_is_null(block)) return cheat_fail(cheat, "block %s not found", word_decimal(number).text);
    return cheat_return_bytes(cheat, encode_header(cheat_arena(cheat), block));
}

// A string of hexadecimal digits is given as those bytes, and anything else as vm.parseJson() would give it.
static Status return_result(const Cheat *cheat, const json_t *result) {
    Arena *arena = cheat_arena(cheat);
    char *printed = memory_checked(json_dumps(result, JSON_COMPACT | JSON_ENCODE_ANY));
    Bytes text = bytes_of_string(arena_string(arena, printed)), bytes;
    free(printed);
    if (cheat->variant == AS_JSON) return cheat_return_bytes(cheat, text);
    const char *hex = json_string_value(result) ?: "";
    if (string_starts_with(hex, "0x") &&
        bytes_from_hex(arena, &bytes, arena_printf(arena, "%s%s", strlen(hex) % 2 ? "0" : "", hex + 2)))
        return cheat_return_bytes(cheat, bytes);
    const json_t *document = cheat_document(cheat, text, NOTATION_JSON);
    if (!document) return STATUS_REVERT;
    if (json_abi_guess(arena, &bytes, NULL, (Selection){&document, 1, 1}, cheat_fault(cheat)))
        return cheat_return_bytes(cheat, bytes);
    return cheat_fail(cheat, "failed to parse result: %s", error_message(cheat_fault(cheat)));
}

static Status rpc(const Cheat *cheat) {
    size_t has_url = cheat_argument_count(cheat) == 3;
    if (!has_url && !is_forked(cheat)) return cheat_fail(cheat, "no active fork URL found");
    const char *url = has_url ? node_url(cheat, cheat_string(cheat, 0), cheat_fault(cheat)) : active_url(cheat);
    if (has_url && !url) return cheat_fail_with_fault(cheat);
    const char *method = (const char *)cheat_text(cheat, has_url).data;
    if (!chains_may_send(method))
        return cheat_refuse(cheat,
                            "assay only reads from a node, and %s is not a method that it knows to change nothing",
                            cheat_quoted(cheat, has_url));
    json_error_t fault;
    json_t *parameters = json_loads(cheat_string(cheat, has_url + 1), JSON_DECODE_ANY, &fault);
    if (!parameters) return cheat_fail(cheat, "its parameters are not JSON: %s", fault.text);
    const json_t *result = ask(cheat, url, json_pack("[so]", method, parameters));
    return result ? return_result(cheat, result) : node_refuse(cheat);
}

static Status rpc_url(const Cheat *cheat) {
    Error *error = cheat_fault(cheat);
    const char *url = node_url(cheat, cheat_string(cheat, 0), error);
    // forge-std goes by the message, which has no "vm.rpcUrl: " before it.
    return url ? cheat_return_string(cheat, url)
               : cheat_revert(cheat, cheat_error(cheat->sandbox, text_bytes(&error->text)));
}

// A pair of strings is encoded alike as an array and as a struct.
static Status rpc_urls(const Cheat *cheat) {
    Arena *arena = cheat_arena(cheat);
    json_t *endpoints = json_at(cheat_project(cheat)->forge_config, "rpc_endpoints"), *endpoint;
    AbiValue list = {.items = ARENA_ARRAY(arena, AbiValue, json_object_size(endpoints))};
    const char *alias;
    json_object_foreach(endpoints, alias, endpoint) {
        Error *error = cheat_fault(cheat);
        const char *url = node_url(cheat, alias, error);
        if (!url) return cheat_fail_with_fault(cheat);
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
    {"rpc(string,string)(bytes)", rpc, 0},
    {"rpc(string,string,string)(bytes)", rpc, 0},
    {"rpcJson(string,string)(string)", rpc, AS_JSON},
    {"rpcJson(string,string,string)(string)", rpc, AS_JSON},
    {"rpcUrl(string)(string)", rpc_url, 0},
    {"rpcUrls()(string[2][])", rpc_urls, 0},
    {"rpcUrlStructs()((string,string)[])", rpc_urls, 0},
    {0},
};
