#include "llm/request.h"

#include <ctype.h>
#include <stdlib.h>

// A lower number in a complaint is no limit worth keeping to.
enum { LEAST_OUTPUT_LIMIT = 256 };

// From the strictest to the loosest.
typedef enum AnswerFormat { FORMAT_SCHEMA, FORMAT_UNBOUNDED_SCHEMA, FORMAT_JSON, FORMAT_FREE } AnswerFormat;

typedef enum Part {
    PART_MAX_TOKENS,
    PART_TEMPERATURE,
    PART_SYSTEM,
    PART_MIN_ITEMS_OVER_ONE,
    PART_MIN_ITEMS, // this and the rest are a schema's bounds
    PART_MAX_ITEMS,
    PART_MINIMUM,
    PART_MAXIMUM,
    PART_COUNT,
} Part;

// What a complaint about each part says. A bound's is its keyword.
static const char *const SIGNS[PART_COUNT][2] = {
    [PART_MAX_TOKENS] = {"max_completion_tokens"},
    [PART_TEMPERATURE] = {"temperature"},
    [PART_SYSTEM] = {"system role", "developer instruction"},
    [PART_MIN_ITEMS_OVER_ONE] = {"minItems"},
    [PART_MIN_ITEMS] = {"minItems"},
    [PART_MAX_ITEMS] = {"maxItems"},
    [PART_MINIMUM] = {"minimum"},
    [PART_MAXIMUM] = {"maximum"},
};

void quirks_free(Quirks *quirks) {
    map_free(&quirks->formats);
}

static bool has(unsigned parts, Part part) {
    return parts >> part & 1;
}

// A bound that is taken out goes into the description, where the model may still read it.
static void take_out_bounds(json_t *schema, unsigned refused) {
    Text description = {0};
    for (Part part = PART_MIN_ITEMS; part < PART_COUNT; part++) {
        json_t *bound = json_object_get(schema, SIGNS[part][0]);
        bool is_lowered =
            part == PART_MIN_ITEMS && has(refused, PART_MIN_ITEMS_OVER_ONE) && json_integer_value(bound) > 1;
        if (!bound || !(has(refused, part) || is_lowered)) continue;
        text_printf(&description, "%s%s: %lld", description.length ? ", " : "", SIGNS[part][0],
                    json_integer_value(bound));
        if (has(refused, part))
            json_object_del(schema, SIGNS[part][0]);
        else
            json_integer_set(bound, 1);
    }
    const char *own = json_string_at(schema, "description");
    if (description.length && own) text_printf(&description, ". %s", own);
    if (description.length) json_object_set_new(schema, "description", json_string(description.data));
    text_free(&description);
    json_t *fields = json_object_get(schema, "properties"), *items = json_object_get(schema, "items");
    for (void *field = json_object_iter(fields); field; field = json_object_iter_next(fields, field))
        take_out_bounds(json_object_iter_value(field), refused);
    if (items) take_out_bounds(items, refused);
}

static uint64_t hash_of(const json_t *schema) {
    char *text = json_dumps(schema, JSON_COMPACT);
    uint64_t hash = hash_string(text ? text : "");
    free(text);
    return hash;
}

// A server may refuse one schema for its size or its names. Only after two does a new one start as the best has ended.
static AnswerFormat format_of(const Quirks *quirks, const json_t *schema) {
    if (!schema) return FORMAT_FREE;
    const MapValue *known = map_find(&quirks->formats, hash_of(schema));
    if (known) return (AnswerFormat)known->number;
    return quirks->formats.count >= 2 && quirks->taken ? (AnswerFormat)__builtin_ctz(quirks->taken) : FORMAT_SCHEMA;
}

static json_t *response_format(const json_t *schema, AnswerFormat format, unsigned refused) {
    if (format == FORMAT_FREE) return NULL;
    if (format == FORMAT_JSON) return json_pack("{ss}", "type", "json_object");
    json_t *copy = json_deep_copy(schema);
    take_out_bounds(copy, format == FORMAT_UNBOUNDED_SCHEMA ? ~0u : refused);
    return json_pack("{ss s{ss sb so}}", "type", "json_schema", "json_schema", "name", "answer", "strict", true,
                     "schema", copy);
}

// All of the body but the model's name.
static json_t *parts_of(const ChatRequest *request, AnswerFormat format, unsigned refused) {
    json_t *messages = has(refused, PART_SYSTEM)
                           ? json_pack("[{ss ss++}]", "role", "user", "content", request->system, "\n\n", request->user)
                           : json_pack("[{ss ss} {ss ss}]", "role", "system", "content", request->system, "role",
                                       "user", "content", request->user);
    return json_pack("{so sI so* so*}", "messages", messages,
                     has(refused, PART_MAX_TOKENS) ? "max_completion_tokens" : "max_tokens",
                     (json_int_t)request->token_limit, "temperature",
                     has(refused, PART_TEMPERATURE) ? NULL : json_real(request->temperature), "response_format",
                     response_format(request->schema, format, refused));
}

char *request_body(const Quirks *quirks, const char *model, const ChatRequest *request) {
    json_t *body = parts_of(request, format_of(quirks, request->schema), quirks->refused);
    bool is_whole = json_object_set_new(body, "model", json_string(model)) == 0;
    char *text = is_whole ? json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(3)) : NULL;
    json_decref(body);
    return text;
}

static bool would_differ(const Quirks *quirks, const ChatRequest *request, AnswerFormat format, unsigned refused) {
    json_t *sent = parts_of(request, format_of(quirks, request->schema), quirks->refused);
    json_t *next = parts_of(request, format, refused);
    bool differs = !json_equal(sent, next);
    json_decref(sent);
    json_decref(next);
    return differs;
}

bool quirks_learn(Quirks *quirks, const ChatRequest *request, const char *complaint) {
    unsigned before = quirks->refused;
    for (Part part = 0; part < PART_COUNT; part++) {
        bool is_named =
            strcasestr(complaint, SIGNS[part][0]) || (SIGNS[part][1] && strcasestr(complaint, SIGNS[part][1]));
        bool can_wait = part == PART_MIN_ITEMS && has(quirks->refused & ~before, PART_MIN_ITEMS_OVER_ONE);
        unsigned refused = quirks->refused | 1u << part;
        if (is_named && !can_wait && would_differ(quirks, request, format_of(quirks, request->schema), refused))
            quirks->refused = refused;
    }
    return quirks->refused != before;
}

bool quirks_loosen(Quirks *quirks, const ChatRequest *request) {
    if (!request->schema) return false;
    AnswerFormat format = format_of(quirks, request->schema);
    while (format <= FORMAT_FREE && !would_differ(quirks, request, format, quirks->refused)) format++;
    map_at(&quirks->formats, hash_of(request->schema))->number = format <= FORMAT_FREE ? format : FORMAT_SCHEMA;
    return format <= FORMAT_FREE;
}

// No two servers word it alike, but each gives its limit, and no higher number that is below what was asked for.
bool quirks_learn_limit(Quirks *quirks, const ChatRequest *request, const char *complaint) {
    if (!strstr(complaint, "max_tokens") && !strstr(complaint, "max_completion_tokens")) return false;
    size_t limit = 0;
    for (const char *next = complaint; *(next += strcspn(next, "0123456789"));) {
        size_t number = strtoull(next, NULL, 10);
        if (number < request->token_limit) limit = MAX(limit, number);
        while (isdigit((unsigned char)*next)) next++;
    }
    if (limit >= LEAST_OUTPUT_LIMIT) quirks->output_limit = limit;
    return limit >= LEAST_OUTPUT_LIMIT;
}

void quirks_confirm(Quirks *quirks, const ChatRequest *request) {
    if (!request->schema) return;
    AnswerFormat format = format_of(quirks, request->schema);
    map_at(&quirks->formats, hash_of(request->schema))->number = format;
    quirks->taken |= 1u << format;
}
