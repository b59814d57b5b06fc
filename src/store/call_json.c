#include "store/call_json.h"

#include "base/vector.h"
#include "project/secrets/json.h"
#include "subject/tree.h"

static const char *const RESULTS[] = {[REPLY_USUAL] = "usual", [REPLY_DATA] = "data", [REPLY_REVERT] = "revert"};
static const char *const RECIPES[] = {[RECIPE_BALANCE] = "balance",
                                      [RECIPE_VIEW] = "view",
                                      [RECIPE_SIGNATURE] = "signature",
                                      [RECIPE_SPLIT_SIGNATURE] = "split_signature"};

typedef struct CallWriter {
    Arena arena;
    const Project *project;
} CallWriter;

// `plain` is how the bytes are spelled, unless they hold a secret.
static void put_bytes(CallWriter *writer, json_t *object, const char *key, Bytes bytes, const char *plain) {
    json_t *pieces = secret_pieces_to_json(writer->project, bytes);
    json_object_set_new(object, key, pieces ? pieces : json_string(plain));
}

static void put_spelled(CallWriter *writer, json_t *object, const char *key, Word word, WordText plain) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, word);
    put_bytes(writer, object, key, (Bytes){bytes, WORD_SIZE}, plain.text);
}

// Fields at their defaults are left out.
static void put_word(CallWriter *writer, json_t *object, const char *key, Word word) {
    if (!word_is_zero(word)) put_spelled(writer, object, key, word, word_decimal(word));
}

static void put_address(CallWriter *writer, json_t *object, const char *key, Address address) {
    put_spelled(writer, object, key, address, word_hex(address, 2 * ADDRESS_SIZE));
}

static void put_number(json_t *object, const char *key, uint32_t number) {
    if (number) json_object_set_new(object, key, json_integer(number));
}

static void put_flag(json_t *object, const char *key, bool flag) {
    if (flag) json_object_set_new(object, key, json_true());
}

static void append(json_t *object, const char *key, json_t *item) {
    if (!json_object_get(object, key)) json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}

static json_t *recipe_to_json(CallWriter *writer, const Recipe *recipe) {
    json_t *object = json_pack("{ss}", "kind", RECIPES[recipe->kind]);
    if (recipe->place != RECIPE_FOR_VALUE) json_object_set_new(object, "offset", json_integer(recipe->place));
    if (recipe_signs(recipe)) return object;
    put_address(writer, object, "account", recipe->account);
    if (recipe->query.size)
        put_bytes(writer, object, "data", recipe->query, bytes_to_hex(&writer->arena, recipe->query));
    put_number(object, "bits", recipe->bits);
    put_number(object, "share", recipe->share);
    if (recipe->plus) json_object_set_new(object, "plus", json_integer(recipe->plus));
    return object;
}

static json_t *call_to_json(CallWriter *writer, const Call *call) {
    json_t *object = json_pack("{ssss}", "contract", call->function->contract->unique_name, "function",
                               call->function->abi->signature);
    if (!function_is_constructor(call->function)) put_address(writer, object, "target", call->target);
    put_address(writer, object, "sender", call->sender);
    put_bytes(writer, object, "data", call->data, bytes_to_hex(&writer->arena, call->data));
    put_word(writer, object, "value", call->value);
    put_number(object, "time_delay", call->time_delay);
    put_number(object, "block_delay", call->block_delay);
    put_number(object, "start_time", call->start_time);
    put_number(object, "start_block", call->start_block);
    put_number(object, "randomness", call->randomness);
    put_number(object, "gas", call->gas);
    put_flag(object, "relayed", call->relayed);
    put_flag(object, "no_stand_ins", call->no_stand_ins);
    put_word(writer, object, "forced_ether", call->forced_ether);
    if (call->loan) {
        put_address(writer, object, "loan_token", call->loan->token);
        put_word(writer, object, "loan", call->loan->amount);
    }
    FOR_EACH (recipe, &call->recipes) append(object, "recipes", recipe_to_json(writer, recipe));
    FOR_EACH (reply, &call->replies) {
        json_t *item = json_pack("{ss}", "result", RESULTS[reply->result]);
        put_address(writer, item, "callee", reply->ask.callee);
        if (reply->ask.selector)
            put_spelled(writer, item, "selector", word_of(reply->ask.selector),
                        word_hex(word_of(reply->ask.selector), 2 * SELECTOR_SIZE));
        put_number(item, "turn", reply->ask.turn);
        put_number(item, "size", reply->size);
        put_word(writer, item, "word", reply->word);
        FOR_EACH (inner, &reply->calls) append(item, "calls", call_to_json(writer, inner));
        append(object, "replies", item);
    }
    return object;
}

json_t *sequence_to_json(const Subject *subject, Sequence sequence) {
    CallWriter writer = {.project = subject->project};
    json_t *calls = json_array();
    FOR_EACH (call, &sequence) json_array_append_new(calls, call_to_json(&writer, call));
    arena_free(&writer.arena);
    return calls;
}

// Keeps the first fault, so that the fields can be read one after another.
typedef struct CallReader {
    Arena *arena;
    const Subject *subject;
    Fit fit;
    Error *error;
} CallReader;

static void reject(CallReader *reader, const char *key) {
    if (reader->fit != FIT_DAMAGED) error_format(reader->error, "a call's \"%s\" is missing or not valid", key);
    reader->fit = FIT_DAMAGED;
}

// False unless the field is a list of pieces that could be joined.
static bool get_pieces(CallReader *reader, Bytes *bytes, const json_t *object, const char *key) {
    Error unset = {0};
    PiecesReading reading =
        secret_pieces_from_json(reader->arena, bytes, reader->subject->project, json_object_get(object, key), &unset);
    if (reading == PIECES_DAMAGED) reject(reader, key);
    if (reading == PIECES_UNSET && reader->fit != FIT_DAMAGED) {
        error_format(reader->error, "%s", error_message(&unset));
        reader->fit = FIT_UNRESOLVED;
    }
    error_free(&unset);
    return reading == PIECES_WHOLE;
}

static Word get_word(CallReader *reader, const json_t *object, const char *key, unsigned bits) {
    const json_t *field = json_object_get(object, key);
    Word word = {0};
    Bytes bytes;
    bool is_valid = !field || (json_is_string(field) && word_parse(&word, json_string_value(field)));
    if (json_is_array(field)) {
        if (!get_pieces(reader, &bytes, object, key)) return word;
        is_valid = bytes.size == WORD_SIZE;
        word = word_at(bytes, 0);
    }
    if (!is_valid || word_bit_length(word) > bits) reject(reader, key);
    return word;
}

static uint32_t get_number(CallReader *reader, const json_t *object, const char *key, uint32_t limit) {
    const json_t *field = json_object_get(object, key);
    json_int_t number = json_integer_value(field);
    if (field && (!json_is_integer(field) || number < 0 || number > limit)) reject(reader, key);
    return (uint32_t)number;
}

static bool is_same_file(const char *path, size_t length, const Contract *contract) {
    const char *own = contract->source ? contract->source->absolute_path : contract->source_name;
    size_t start = strlen(own) - MIN(length, strlen(own));
    return strncmp(own + start, path, length) == 0 && (!start || own[start - 1] == '/');
}

const Contract *stored_contract(const Project *project, const char *name, const char *signature) {
    const char *colon = strrchr(name, ':');
    const Contract *best = NULL;
    unsigned best_fit = 0;
    const Contracts lists[] = {project->own, project->contracts};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        FOR_EACH (item, &lists[i]) {
            const Contract *contract = *item;
            if (!string_equal(contract->name, colon ? colon + 1 : name)) continue;
            if (contract->unique_name == contract->name) return contract;
            bool is_there = string_equal(contract->unique_name, name) ||
                            (colon && is_same_file(name, (size_t)(colon - name), contract));
            unsigned fit = 1 + 2 * is_there + (signature && abi_find_signature(contract->abi.functions, signature));
            if (fit <= best_fit) continue;
            best = contract;
            best_fit = fit;
        }
    }
    return best;
}

static const Function *get_function(CallReader *reader, const json_t *object) {
    const char *name = json_string_at(object, "contract"), *signature = json_string_at(object, "function");
    if (!name || !signature) {
        reject(reader, name ? "function" : "contract");
        return NULL;
    }
    const Subject *subject = reader->subject;
    const Contract *contract = stored_contract(subject->project, name, signature);
    const Function *function = contract ? subject_find_function(subject, contract, signature) : NULL;
    if (!function && reader->fit == FIT_WHOLE) {
        Text call = {0};
        text_add_escaped(&call, bytes_of_string(arena_printf(reader->arena, "%s.%s", name, signature)), "");
        error_format(reader->error, "it calls %s, which no longer exists", text_string(&call));
        text_free(&call);
        reader->fit = FIT_OUTDATED;
    }
    return function;
}

static Call get_call(CallReader *reader, const json_t *object, int depth);

static unsigned get_name(CallReader *reader, const json_t *object, const char *key, const char *const *names,
                         unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (string_equal(json_string_at(object, key) ?: "", names[i])) return i;
    reject(reader, key);
    return 0;
}

static Bytes get_data(CallReader *reader, const json_t *object) {
    Bytes bytes = {0};
    const char *data = json_string_at(object, "data");
    if (json_is_array(json_object_get(object, "data")))
        get_pieces(reader, &bytes, object, "data");
    else if (!data || !bytes_from_hex(reader->arena, &bytes, data))
        reject(reader, "data");
    return bytes;
}

static Recipe get_recipe(CallReader *reader, const json_t *object) {
    Recipe recipe = {
        .kind = get_name(reader, object, "kind", RECIPES, COUNT_OF(RECIPES)),
        .place = json_object_get(object, "offset") ? get_number(reader, object, "offset", RECIPE_FOR_VALUE - 1)
                                                   : RECIPE_FOR_VALUE,
    };
    if (recipe_signs(&recipe)) return recipe;
    recipe.bits = get_number(reader, object, "bits", WORD_BITS);
    recipe.share = get_number(reader, object, "share", WHOLE_SHARE);
    const json_t *plus = json_object_get(object, "plus");
    recipe.plus = (int32_t)json_integer_value(plus);
    if (plus && (!json_is_integer(plus) || recipe.plus != json_integer_value(plus))) reject(reader, "plus");
    recipe.account = get_word(reader, object, "account", 8 * ADDRESS_SIZE);
    if (recipe.kind == RECIPE_VIEW) recipe.query = get_data(reader, object);
    return recipe;
}

static Reply get_reply(CallReader *reader, const json_t *object, int depth) {
    const json_t *list = json_object_get(object, "calls");
    Call *calls = ARENA_ARRAY(reader->arena, Call, json_array_size(list));
    Reply reply = {.calls = {calls, depth < TREE_LIMIT ? json_array_size(list) : 0}};
    reply.ask.callee = get_word(reader, object, "callee", 8 * ADDRESS_SIZE);
    reply.ask.selector = (uint32_t)get_word(reader, object, "selector", 8 * SELECTOR_SIZE).limb[0];
    reply.ask.turn = get_number(reader, object, "turn", UINT32_MAX);
    reply.result = get_name(reader, object, "result", RESULTS, COUNT_OF(RESULTS));
    reply.size = get_number(reader, object, "size", REPLY_DATA_LIMIT);
    reply.word = get_word(reader, object, "word", WORD_BITS);
    if (reply.calls.count < json_array_size(list)) reject(reader, "replies");
    for (size_t i = 0; i < reply.calls.count; i++) {
        calls[i] = get_call(reader, json_array_get(list, i), depth + 1);
        if (calls[i].function && function_is_constructor(calls[i].function)) reject(reader, "replies");
    }
    return reply;
}

static Call get_call(CallReader *reader, const json_t *object, int depth) {
    Call call = {
        .function = get_function(reader, object),
        .target = get_word(reader, object, "target", 8 * ADDRESS_SIZE),
        .sender = get_word(reader, object, "sender", 8 * ADDRESS_SIZE),
        .value = get_word(reader, object, "value", WORD_BITS),
        .time_delay = get_number(reader, object, "time_delay", UINT32_MAX),
        .block_delay = get_number(reader, object, "block_delay", UINT32_MAX),
        .start_time = get_number(reader, object, "start_time", UINT32_MAX),
        .start_block = get_number(reader, object, "start_block", UINT32_MAX),
        .randomness = get_number(reader, object, "randomness", UINT32_MAX),
        .gas = get_number(reader, object, "gas", UINT32_MAX),
        .relayed = json_is_true(json_object_get(object, "relayed")),
        .no_stand_ins = json_is_true(json_object_get(object, "no_stand_ins")),
        .forced_ether = get_word(reader, object, "forced_ether", FORCED_ETHER_BITS),
    };
    Loan loan = {get_word(reader, object, "loan_token", 8 * ADDRESS_SIZE), get_word(reader, object, "loan", LOAN_BITS)};
    if (!word_is_zero(loan.token)) call.loan = arena_copy(reader->arena, &loan, sizeof loan);
    call.data = get_data(reader, object);
    const json_t *list = json_object_get(object, "recipes");
    Recipe *recipes = ARENA_ARRAY(reader->arena, Recipe, json_array_size(list));
    for (size_t i = 0; i < json_array_size(list); i++) recipes[i] = get_recipe(reader, json_array_get(list, i));
    call.recipes = (Recipes){recipes, json_array_size(list)};
    list = json_object_get(object, "replies");
    Reply *replies = ARENA_ARRAY(reader->arena, Reply, json_array_size(list));
    for (size_t i = 0; i < json_array_size(list); i++) replies[i] = get_reply(reader, json_array_get(list, i), depth);
    call.replies = (Replies){replies, json_array_size(list)};
    if (tree_size(&call) > TREE_LIMIT) reject(reader, "replies");
    return call;
}

// An initialiser among them takes on its role there. Their order tells namesakes apart.
static bool starts_with_deployments(const Subject *subject, Sequence sequence) {
    if (sequence.count < subject->deployed.count) return false;
    for (size_t i = 0; i < sequence.count; i++) {
        const Function *stored = sequence.items[i].function;
        if (i < subject->deployed.count ? !function_is_namesake(stored, subject->deployed.items[i]) : stored->opens)
            return false;
    }
    for (size_t i = 0; i < subject->deployed.count; i++) sequence.items[i].function = subject->deployed.items[i];
    return true;
}

Fit sequence_from_json(Arena *arena, Sequence *sequence, const Subject *subject, const json_t *calls, Error *error) {
    if (!json_is_array(calls)) {
        error_format(error, "its sequence is not a list of calls");
        return FIT_DAMAGED;
    }
    CallReader reader = {arena, subject, FIT_WHOLE, error};
    *sequence = (Sequence){ARENA_ARRAY(arena, Call, json_array_size(calls)), json_array_size(calls)};
    for (size_t i = 0; i < sequence->count; i++) sequence->items[i] = get_call(&reader, json_array_get(calls, i), 0);
    if (reader.fit != FIT_WHOLE || starts_with_deployments(subject, *sequence)) return reader.fit;
    error_format(error, "it deploys other contracts than today's run does");
    return FIT_UNDEPLOYABLE;
}
