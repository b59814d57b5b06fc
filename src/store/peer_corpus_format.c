#include "store/peer_corpus_format.h"

#include <ctype.h>

#include "abi/value.h"

static const char *string_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

// A JSON integer, or a string of decimal or hexadecimal digits with an optional minus.
static bool read_word(Word *word, const json_t *value) {
    if (json_is_integer(value)) {
        *word = word_sign_extend(word_of((uint64_t)json_integer_value(value)), 64);
        return true;
    }
    const char *text = string_of(value);
    if (!word_parse(word, text + (*text == '-'))) return false;
    if (*text == '-') *word = word_negate(*word);
    return true;
}

static bool read_optional(Word *word, const json_t *value) {
    return !value || json_is_null(value) || read_word(word, value);
}

static bool read_address(Address *address, const json_t *value) {
    return read_word(address, value) && word_bit_length(*address) <= 8 * ADDRESS_SIZE;
}

static bool read_hex(Arena *arena, Bytes *bytes, const json_t *value) {
    return json_is_string(value) && bytes_from_hex(arena, bytes, json_string_value(value));
}

// Reads what follows a backslash, and moves past it. -1 if it is not a byte's escape.
static int read_escape(const char **text) {
    // SOH comes before SO, so that the longer name wins.
    static const char *const names[] = {"NUL", "SOH", "STX", "ETX", "EOT", "ENQ", "ACK", "BEL", "BS",
                                        "HT",  "LF",  "VT",  "FF",  "CR",  "SO",  "SI",  "DLE", "DC1",
                                        "DC2", "DC3", "DC4", "NAK", "SYN", "ETB", "CAN", "EM",  "SUB",
                                        "ESC", "FS",  "GS",  "RS",  "US",  "SP",  "DEL"};
    static const char letters[] = "abtnvfr\\\"'", meanings[] = "\a\b\t\n\v\f\r\\\"'";
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!string_starts_with(*text, names[i])) continue;
        *text += strlen(names[i]);
        return i == COUNT_OF(names) - 1 ? 0x7f : (int)i;
    }
    if (isdigit((unsigned char)**text)) {
        char *end;
        unsigned long code = strtoul(*text, &end, 10);
        *text = end;
        return code <= UINT8_MAX ? (int)code : -1;
    }
    const char *letter = **text ? strchr(letters, *(*text)++) : NULL;
    return letter ? meanings[letter - letters] : -1;
}

// Bytes as Haskell's `show` writes them, quotes included.
static bool read_haskell(Arena *arena, Bytes *bytes, const json_t *value) {
    const char *text = string_of(value);
    uint8_t *out = arena_take(arena, strlen(text));
    *bytes = (Bytes){out, 0};
    if (*text++ != '"') return false;
    while (*text && *text != '"') {
        if (string_starts_with(text, "\\&")) { // only ends the escape before it
            text += 2;
            continue;
        }
        int byte = (uint8_t)*text++;
        if (byte == '\\' && (byte = read_escape(&text)) < 0) return false;
        out[bytes->size++] = (uint8_t)byte;
    }
    return string_equal(text, "\"");
}

// What one of Echidna's tagged values holds, or null if it is of another type. Sizes and types come before it.
static const json_t *untag(const json_t *value, const AbiType *type) {
    static const char *const tags[] = {
        [ABI_UINT] = "AbiUInt",     [ABI_INT] = "AbiInt",           [ABI_ADDRESS] = "AbiAddress",
        [ABI_BOOL] = "AbiBool",     [ABI_FIXED_BYTES] = "AbiBytes", [ABI_BYTES] = "AbiBytesDynamic",
        [ABI_STRING] = "AbiString", [ABI_FIXED_ARRAY] = "AbiArray", [ABI_ARRAY] = "AbiArrayDynamic",
        [ABI_TUPLE] = "AbiTuple"};
    if (!string_equal(string_of(json_at(value, "tag")), tags[type->kind])) return NULL;
    const json_t *contents = json_at(value, "contents");
    if (type->kind == ABI_TUPLE || !json_is_array(contents)) return contents;
    if ((type->kind == ABI_UINT || type->kind == ABI_INT) &&
        json_integer_value(json_array_get(contents, 0)) != type->bits)
        return NULL;
    return json_array_get(contents, json_array_size(contents) - 1);
}

static bool read_value(Arena *arena, AbiValue *value, const AbiType *type, const json_t *json, bool is_echidna);

static bool read_items(Arena *arena, AbiValue *value, const AbiType *type, const json_t *json, bool is_echidna) {
    bool is_by_name = json_is_object(json) && type->kind == ABI_TUPLE;
    size_t count = is_by_name ? json_object_size(json) : json_array_size(json);
    if (!(is_by_name || json_is_array(json)) || (type->kind != ABI_ARRAY && count != type->count)) return false;
    *value = (AbiValue){type, .items = ARENA_ARRAY(arena, AbiValue, count), .count = count};
    for (size_t i = 0; i < count; i++) {
        const AbiType *item = abi_item_type(type, i);
        const json_t *field = is_by_name ? json_object_get(json, item->name) : json_array_get(json, i);
        if (!read_value(arena, &value->items[i], item, field, is_echidna)) return false;
    }
    return true;
}

static bool read_value(Arena *arena, AbiValue *value, const AbiType *type, const json_t *json, bool is_echidna) {
    if (is_echidna) json = untag(json, type);
    *value = (AbiValue){.type = type};
    switch (type->kind) {
    case ABI_UINT:
    case ABI_INT:
    case ABI_ADDRESS:
        if (!read_word(&value->word, json)) return false;
        value->word = abi_normalise(type, value->word);
        return true;
    case ABI_BOOL: value->word = word_of(json_is_true(json)); return json_is_boolean(json);
    case ABI_STRING:
        if (is_echidna) return read_haskell(arena, &value->bytes, json);
        value->bytes = (Bytes){(const uint8_t *)json_string_value(json), json_string_length(json)};
        return json_is_string(json);
    case ABI_BYTES:
    case ABI_FIXED_BYTES:
        if (!(is_echidna ? read_haskell : read_hex)(arena, &value->bytes, json)) return false;
        value->word = word_at(value->bytes, 0);
        return type->kind == ABI_BYTES || value->bytes.size <= type->bits / 8;
    default: return read_items(arena, value, type, json, is_echidna);
    }
}

bool peer_call_encode(Arena *arena, Bytes *data, const PeerCall *call, const Abi *abi, const AbiFunction *function) {
    if (call->form == PEER_CALLDATA) {
        *data = call->data;
        return abi_dispatch(abi, call->data) == function;
    }
    AbiValue arguments;
    if (!call->function || function->role != ABI_FUNCTION ||
        !string_equal(call->function, strchr(call->function, '(') ? function->signature : function->name) ||
        !read_items(arena, &arguments, function->inputs, call->arguments, call->form == PEER_ECHIDNA_VALUES))
        return false;
    *data = abi_encode(arena, function->prefix, &arguments);
    return true;
}

// The fields that every tool has, each under its own names.
typedef struct Envelope {
    const json_t *sender, *target, *value, *seconds, *blocks;
} Envelope;

static PeerCall seal(PeerCall call, Envelope envelope) {
    Word seconds = {0}, blocks = {0};
    if (!read_optional(&seconds, envelope.seconds) || !read_optional(&blocks, envelope.blocks) ||
        !read_optional(&call.value, envelope.value) || !read_address(&call.sender, envelope.sender) ||
        !read_address(&call.target, envelope.target))
        call = (PeerCall){0};
    call.time_delay = (uint32_t)MIN(word_clamp(seconds), UINT32_MAX);
    call.block_delay = (uint32_t)MIN(word_clamp(blocks), UINT32_MAX);
    return call;
}

static const json_t *either(const json_t *object, const char *path, const char *other_path) {
    const json_t *value = json_at(object, path);
    return value ? value : json_at(object, other_path);
}

static PeerCall read_echidna(Arena *arena, const json_t *item) {
    const json_t *contents = either(item, "call.contents", "_call.contents"), *delay = either(item, "delay", "_delay");
    const char *tag = string_of(either(item, "call.tag", "_call.tag"));
    const char *name = json_string_value(json_array_get(contents, 0));
    PeerCall call = {0};
    if (string_equal(tag, "NoCall")) call.form = PEER_WAIT;
    if (string_equal(tag, "SolCalldata") && read_haskell(arena, &call.data, contents)) call.form = PEER_CALLDATA;
    if (string_equal(tag, "SolCall") && name)
        call = *name ? (PeerCall){PEER_ECHIDNA_VALUES, .function = name, .arguments = json_array_get(contents, 1)}
                     : (PeerCall){.form = PEER_CALLDATA};
    return seal(call, (Envelope){either(item, "src", "_src"), either(item, "dst", "_dst"),
                                 either(item, "value", "_value"), json_array_get(delay, 0), json_array_get(delay, 1)});
}

// Calldata is preferred where there is any: JSON cannot hold a string that is not UTF-8.
static PeerCall read_medusa(Arena *arena, const json_t *item) {
    const json_t *data = json_at(item, "call.data"), *values = json_at(item, "call.dataAbiValues");
    const char *signature = string_of(json_at(values, "methodSignature"));
    PeerCall call = {.form = PEER_CALLDATA};
    if (json_is_string(data) && !read_hex(arena, &call.data, data))
        call.form = PEER_UNREADABLE;
    else if (!call.data.size && json_is_object(values))
        call = (PeerCall){PEER_MEDUSA_VALUES,
                          .function = *signature ? signature : string_of(json_at(values, "methodName")),
                          .arguments = json_at(values, "inputValues")};
    return seal(call, (Envelope){json_at(item, "call.from"), json_at(item, "call.to"), json_at(item, "call.value"),
                                 json_at(item, "blockTimestampDelay"), json_at(item, "blockNumberDelay")});
}

// A saved failure says "addr", and a corpus "target".
static PeerCall read_foundry(Arena *arena, const json_t *item) {
    const json_t *details = json_at(item, "call_details") ? json_at(item, "call_details") : item;
    PeerCall call = {0};
    if (read_hex(arena, &call.data, json_at(details, "calldata"))) call.form = PEER_CALLDATA;
    return seal(call, (Envelope){json_at(item, "sender"), either(details, "addr", "target"), json_at(details, "value"),
                                 json_at(item, "warp"), json_at(item, "roll")});
}

bool peer_calls_read(Arena *arena, PeerCalls *calls, const json_t *document) {
    const json_t *list = json_is_array(document) ? document : json_at(document, "call_sequence");
    *calls = (PeerCalls){ARENA_ARRAY(arena, PeerCall, json_array_size(list)), json_array_size(list)};
    bool is_known = json_is_array(list) && !calls->count;
    for (size_t i = 0; i < calls->count; i++) {
        const json_t *item = json_array_get(list, i);
        if (either(item, "call.tag", "_call.tag"))
            calls->items[i] = read_echidna(arena, item);
        else if (json_at(item, "call.from"))
            calls->items[i] = read_medusa(arena, item);
        else if (either(item, "calldata", "call_details"))
            calls->items[i] = read_foundry(arena, item);
        else
            continue;
        is_known = true;
    }
    return is_known;
}
