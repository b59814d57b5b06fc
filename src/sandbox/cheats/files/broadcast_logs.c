// What earlier runs of `forge script` have sent, from the logs that they left. forge does not ask fs_permissions here.
#include <inttypes.h>

#include "base/file.h"
#include "sandbox/cheats/data/coerce.h"
#include "sandbox/cheats/files/access.h"

static const char *const KINDS[] = {"CALL", "CREATE", "CREATE2"}; // as in forge's BroadcastTxType

enum { ANY_KIND = 7, CREATIONS = 6, FOLDER_DEPTH_LIMIT = 32 };

typedef struct Sent {
    uint64_t time, run; // of the script's run, and its number among those found
    uint64_t block, kind;
    size_t order;
    Word hash;
    Address contract;
    bool has_receipt, has_succeeded;
} Sent;

typedef struct LogSearch {
    const Cheat *cheat;
    const char *contract;
    uint64_t chain, runs;
    unsigned kinds; // a bit for each
    VECTOR(Sent) found;
} LogSearch;

// Zero if there is none.
static Word word_at_key(const json_t *object, const char *key) {
    Word word;
    return coerce_unsigned(&word, document_spelling(json_at(object, key))) ? word : word_of(0);
}

static void read_run(LogSearch *search, const json_t *run) {
    if (!word_equal(word_at_key(run, "chain"), word_of(search->chain))) return;
    const json_t *transactions = json_at(run, "transactions"), *receipts = json_at(run, "receipts");
    search->runs++;
    for (size_t i = 0; i < json_array_size(transactions) && cheat_toil(search->cheat, 64 * json_array_size(receipts));
         i++) {
        const json_t *transaction = json_array_get(transactions, i);
        Sent sent = {.time = word_clamp(word_at_key(run, "timestamp")),
                     .run = search->runs,
                     .order = i,
                     .hash = word_at_key(transaction, "hash"),
                     .contract = word_to_address(word_at_key(transaction, "contractAddress"))};
        while (sent.kind < COUNT_OF(KINDS) &&
               !string_equal(KINDS[sent.kind], json_string_at(transaction, "transactionType") ?: ""))
            sent.kind++;
        const char *name = json_string_at(transaction, "contractName");
        if (!(search->kinds >> sent.kind & 1) || !name || !string_equal(name, search->contract)) continue;
        for (size_t j = 0; j < json_array_size(receipts) && !sent.has_receipt; j++) {
            const json_t *receipt = json_array_get(receipts, j);
            sent.has_receipt = word_equal(word_at_key(receipt, "transactionHash"), sent.hash);
            sent.block = word_clamp(word_at_key(receipt, "blockNumber"));
            sent.has_succeeded = !word_is_zero(word_at_key(receipt, "status"));
        }
        vector_push(&search->found, sent);
    }
}

// False after failing the cheatcode.
static bool read_logs(LogSearch *search, const char *folder, unsigned depth) {
    const Cheat *cheat = search->cheat;
    Strings names = view_list(cheat, folder);
    FOR_EACH (name, &names) {
        const char *path = path_join(cheat_arena(cheat), folder, *name);
        if (strstr(*name, "-latest")) continue; // a copy of another
        FileKind kind = view_inspect(cheat, path).kind;
        if (kind == FILE_FOLDER && depth < FOLDER_DEPTH_LIMIT && !read_logs(search, path, depth + 1)) return false;
        if (kind == FILE_FOLDER || !string_ends_with(*name, ".json")) continue;
        path = access_path(cheat, bytes_of_string(path), ACCESS_ANY);
        const json_t *log = path ? access_read_json(cheat, path) : NULL;
        if (!log) return false;
        const json_t *runs = json_at(log, "deployments"); // of a script for several chains
        for (size_t i = 0; i < json_array_size(runs); i++) read_run(search, json_array_get(runs, i));
        if (!runs) read_run(search, log);
    }
    return true;
}

static int latest_first(const void *first, const void *second) {
    const Sent *a = first, *b = second;
    if (a->time != b->time) return a->time > b->time ? -1 : 1;
    if (a->run != b->run) return a->run > b->run ? -1 : 1;
    if (a->block != b->block) return a->block > b->block ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

// A summary or only an address, as the row's output has it.
static AbiValue describe(const Cheat *cheat, const Sent *sent) {
    if (cheat->variant == CREATIONS) return (AbiValue){.word = sent->contract};
    return CHEAT_TUPLE(cheat, {.word = sent->hash}, {.word = word_of(sent->kind)}, {.word = sent->contract},
                       {.word = word_of(sent->block)}, {.word = word_of(sent->has_succeeded)});
}

static Status answer(LogSearch *search) {
    const Cheat *cheat = search->cheat;
    bool wants_all = cheat->abi->outputs->items->kind == ABI_ARRAY;
    SORT(&search->found, latest_first);
    AbiValue list = cheat_list(cheat, search->found.count);
    FOR_EACH (sent, &search->found)
        if (sent->has_receipt && (wants_all || sent->run == search->found.items->run))
            list.items[list.count++] = describe(cheat, sent);
    if (wants_all || list.count) return cheat_return(cheat, wants_all ? &list : list.items);
    if (!search->found.count) return cheat_fail(cheat, "No broadcasts found");
    return cheat_fail(cheat, "no deployment found for %s on chain %" PRIu64, search->contract, search->chain);
}

// The arguments are a contract's name, perhaps a chain, and perhaps a kind. The variant has the kinds otherwise.
static Status get_broadcasts(const Cheat *cheat) {
    size_t count = cheat_argument_count(cheat);
    const char *folder = json_string_at(cheat_project(cheat)->forge_config, "broadcast") ?: "broadcast";
    if (!(folder = access_path(cheat, bytes_of_string(folder), ACCESS_ANY))) return STATUS_REVERT;
    if (view_inspect(cheat, folder).kind != FILE_FOLDER)
        return cheat_fail(cheat, "broadcast dir does not exist or is not a directory");
    LogSearch search = {.cheat = cheat, .contract = cheat_string(cheat, 0), .kinds = cheat->variant};
    search.chain = count > 1 ? word_clamp(cheat_word(cheat, 1)) : cheat->vm->block.chain_id;
    if (count > 2) search.kinds &= (unsigned)word_shl(word_of(1), word_clamp(cheat_word(cheat, 2))).limb[0];
    Status status = read_logs(&search, folder, 0) ? answer(&search) : STATUS_REVERT;
    vector_free(&search.found);
    return status;
}

#define SUMMARY "(bytes32,uint8,address,uint64,bool)"

const CheatRow BROADCAST_LOG_CHEATS[] = {
    {"getBroadcast(string,uint64,uint8)(" SUMMARY ")", get_broadcasts, ANY_KIND},
    {"getBroadcasts(string,uint64,uint8)(" SUMMARY "[])", get_broadcasts, ANY_KIND},
    {"getBroadcasts(string,uint64)(" SUMMARY "[])", get_broadcasts, ANY_KIND},
    {"getDeployment(string)(address)", get_broadcasts, CREATIONS},
    {"getDeployment(string,uint64)(address)", get_broadcasts, CREATIONS},
    {"getDeployments(string,uint64)(address[])", get_broadcasts, CREATIONS},
    {0},
};
