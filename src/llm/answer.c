#include "llm/answer.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { ATTEMPT_LIMIT = 32 };

// Models write code into a string as it stands: with line breaks, tabs, and backslashes that JSON has no use for.
static const char *copy_string(Text *copy, const char *next) {
    text_append(copy, next++, 1);
    for (size_t length; *next && *next != '"'; next += length) {
        bool is_escape = *next == '\\' && next[1] && strchr("\"\\/bfnrtu", next[1]);
        length = 1 + is_escape;
        if ((unsigned char)*next < ' ' || (*next == '\\' && !is_escape))
            text_printf(copy, "\\u%04x", *next);
        else
            text_append(copy, next, length);
    }
    text_append(copy, next, *next == '"');
    return next + (*next == '"');
}

// Copies from an opening brace to the one that closes it, putting numbers in quotes. Returns the end.
static const char *copy_object(Text *copy, const char *next) {
    size_t depth = 0;
    do {
        if (*next == '"') {
            next = copy_string(copy, next);
            continue;
        }
        bool is_number = isdigit((unsigned char)*next) || *next == '-';
        size_t length = is_number ? strspn(next, "0123456789abcdefxABCDEF.+-") : 1;
        text_append(copy, "\"", is_number);
        text_append(copy, next, length);
        text_append(copy, "\"", is_number);
        depth += (size_t)((*next == '{') - (*next == '}'));
        next += length;
    } while (*next && depth);
    return next;
}

// A name in quotes follows its brace, unlike those of any code in the prose around it.
static const char *find_object(const char *next) {
    while ((next = strchr(next, '{')) && next[1 + strspn(next + 1, " \t\r\n")] != '"') next++;
    return next;
}

json_t *answer_extract(const char *content) {
    const char *thought = strstr(content, "</think>");
    if (!thought && strstr(content, "<think>")) return NULL;
    json_t *found = NULL;
    const char *next = thought ? thought : content;
    for (int attempt = 0; attempt < ATTEMPT_LIMIT && (next = find_object(next)); attempt++) {
        Text copy = {0};
        const char *end = copy_object(&copy, next);
        json_t *object = json_loads(text_string(&copy), 0, NULL);
        text_free(&copy);
        next = object ? end : next + 1;
        if (!object) continue;
        json_decref(found);
        found = object;
    }
    return found;
}

static bool field_fits(const json_t *given, const json_t *schema) {
    if (!json_object_get(schema, "items")) return json_is_string(given);
    return json_array_size(given) || (json_is_array(given) && !json_integer_value(json_object_get(schema, "minItems")));
}

bool answer_fits(const json_t *answer, const json_t *schema) {
    json_t *fields = json_object_get(schema, "properties");
    for (void *field = json_object_iter(fields); field; field = json_object_iter_next(fields, field))
        if (field_fits(json_object_get(answer, json_object_iter_key(field)), json_object_iter_value(field)))
            return true;
    return false;
}

const char *answer_text(Arena *arena, const json_t *item) {
    if (!item || json_is_null(item)) return "";
    if (json_is_string(item)) return arena_string(arena, json_string_value(item));
    char *dumped = json_dumps(item, JSON_ENCODE_ANY);
    const char *text = arena_string(arena, dumped ? dumped : "");
    free(dumped);
    return text;
}

bool answer_score(const json_t *item, float *score) {
    if (!json_string_length(item)) return false;
    char *end;
    float value = strtof(json_string_value(item), &end);
    *score = fminf(fmaxf(value, 0), 100);
    return !*end && isfinite(value);
}

json_t *schema_of_string(void) {
    return json_pack("{ss}", "type", "string");
}

json_t *schema_of_score(void) {
    return json_pack("{ss si si}", "type", "integer", "minimum", 0, "maximum", 100);
}

json_t *schema_of_choice(Strings choices) {
    json_t *list = json_array();
    for (size_t i = 0; i < choices.count; i++) json_array_append_new(list, json_string(choices.items[i]));
    return json_pack("{ss so}", "type", "string", "enum", list);
}

json_t *schema_of_list(json_t *item, size_t least, size_t most) {
    return json_pack("{ss so sI sI}", "type", "array", "items", item, "minItems", (json_int_t)least, "maxItems",
                     (json_int_t)most);
}

json_t *schema_of_object(json_t *fields) {
    json_t *names = json_array();
    for (void *field = json_object_iter(fields); field; field = json_object_iter_next(fields, field))
        json_array_append_new(names, json_string(json_object_iter_key(field)));
    return json_pack("{ss so so sb}", "type", "object", "properties", fields, "required", names, "additionalProperties",
                     false);
}

json_t *schema_of_field(const char *name, json_t *value) {
    return schema_of_object(json_pack("{so}", name, value));
}
