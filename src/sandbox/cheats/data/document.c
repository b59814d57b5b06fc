#include "sandbox/cheats/data/document.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "base/toml.h"
#include "base/vector.h"

#define NUMBER_MARK "\xff"
#define DIGITS "0123456789"

json_t *document_new_string(Bytes text) {
    return memory_checked(json_stringn_nocheck(text.size ? (const char *)text.data : "", text.size));
}

json_t *document_new_number(const char *spelling) {
    Text text = {0};
    text_add(&text, NUMBER_MARK);
    text_add(&text, spelling);
    json_t *number = document_new_string(text_bytes(&text));
    text_free(&text);
    return number;
}

const char *document_number(const json_t *value) {
    const char *string = json_string_value(value);
    return string && string[0] == NUMBER_MARK[0] ? string + 1 : NULL;
}

// Of the JSON number that the text starts with; 0 if there is none.
static size_t number_length(const char *text) {
    const char *end = text + (*text == '-');
    if (!isdigit((unsigned char)*end)) return 0;
    end += *end == '0' ? 1 : strspn(end, DIGITS);
    if (end[0] == '.' && isdigit((unsigned char)end[1])) end += 1 + strspn(end + 1, DIGITS);
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        if (isdigit((unsigned char)*exponent)) end = exponent + strspn(exponent, DIGITS);
    }
    return (size_t)(end - text);
}

static size_t string_length(const char *text) {
    const char *end = text + 1;
    while (*(end += strcspn(end, "\"\\")) == '\\' && end[1]) end += 2;
    return (size_t)(end - text) + (*end != '\0');
}

static size_t comment_length(const char *text) {
    if (text[0] == '/' && text[1] == '/') return strcspn(text, "\r\n");
    const char *end = text[0] == '/' && text[1] == '*' ? strstr(text + 2, "*/") : NULL;
    return end ? (size_t)(end + 2 - text) : 0;
}

// The same JSON, with each number's offset in its place.
static void replace_numbers(Text *replaced, const char *text, bool has_comments) {
    size_t length;
    for (const char *next = text; *next; next += length) {
        if ((length = number_length(next))) {
            text_printf(replaced, " %td ", next - text);
        } else if (has_comments && (length = comment_length(next))) {
            for (size_t i = 0; i < length; i++) text_add(replaced, next[i] == '\n' ? "\n" : " ");
        } else {
            length = *next == '"' ? string_length(next) : 1 + strcspn(next + 1, "\"/-" DIGITS);
            text_append(replaced, next, length);
        }
    }
}

// forge spells every exponent with a small e and a sign, and -0 as 0.
static json_t *number_at(const char *start) {
    start += string_starts_with(start, "-0") && number_length(start) == 2;
    Text text = {0};
    size_t length = number_length(start), before = 0;
    while (before < length && tolower((unsigned char)start[before]) != 'e') before++;
    text_add(&text, NUMBER_MARK);
    text_append(&text, start, before);
    if (before < length) {
        text_add(&text, isdigit((unsigned char)start[before + 1]) ? "e+" : "e");
        text_append(&text, start + before + 1, length - before - 1);
    }
    json_t *number = document_new_string(text_bytes(&text));
    text_free(&text);
    return number;
}

// Takes over the value's reference, and gives one.
static json_t *restore_numbers(json_t *value, const char *text) {
    if (json_is_integer(value)) {
        json_t *number = number_at(text + json_integer_value(value));
        json_decref(value);
        return number;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_set_new(value, i, restore_numbers(json_incref(json_array_get(value, i)), text));
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member))
        json_object_iter_set_new(value, member, restore_numbers(json_incref(json_object_iter_value(member)), text));
    return value;
}

static json_t *parse_json(Bytes text, bool has_comments, Error *error) {
    const char *start = (const char *)text.data;
    if (!text.size || strlen(start) != text.size) {
        error_format(error, text.size ? "it holds a NUL" : "EOF while parsing a value at line 1 column 0");
        return NULL;
    }
    Text replaced = {0};
    replace_numbers(&replaced, start, has_comments);
    json_error_t fault;
    json_t *tree = NULL;
    if (json_check_limits(text_bytes(&replaced), error) &&
        !(tree = json_loadb(replaced.data, replaced.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault))) {
        char *quote = strstr(fault.text, " near "); // which may be an offset
        if (quote) *quote = '\0';
        error_format(error, "%s at line %d", fault.text, fault.line);
    }
    text_free(&replaced);
    return tree ? restore_numbers(tree, start) : NULL;
}

json_t *document_parse(Bytes text, Notation notation, Error *error) {
    if (text.size > DATA_SIZE_LIMIT) {
        error_format(error, "it is over the limit of %d MiB", DATA_SIZE_LIMIT >> 20);
        return NULL;
    }
    if (notation != NOTATION_TOML) return parse_json(text, notation == NOTATION_JSON_WITH_COMMENTS, error);
    TomlMakers makers = {document_new_number, document_new_real};
    char fault[TOML_FAULT_SIZE];
    json_t *tree = toml_parse((const char *)text.data, text.size, &makers, fault);
    if (!tree) error_format(error, "%s", fault);
    return tree;
}

json_t *document_parse_or_quote(Bytes text) {
    Error error = {0};
    json_t *tree = document_parse(text, NOTATION_JSON, &error);
    error_free(&error);
    return tree ? tree : document_new_string(text);
}

static int compare_keys(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Strings document_sorted_keys(Arena *arena, const json_t *object) {
    const char **items = ARENA_ARRAY(arena, const char *, json_object_size(object)), *key;
    Strings keys = {items, 0};
    const json_t *value;
    json_object_foreach((json_t *)object, key, value) {
        items[keys.count++] = key;
    }
    SORT(&keys, compare_keys);
    return keys;
}

void document_sort(Arena *arena, json_t *object) {
    json_t *members = memory_checked(json_copy(object));
    Strings keys = document_sorted_keys(arena, members);
    json_object_clear(object);
    FOR_EACH (key, &keys) json_object_set_nocheck(object, *key, json_object_get(members, *key));
    json_decref(members);
}

static void print_string(Text *text, Bytes string) {
    static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    text_add(text, "\"");
    for (size_t plain; string.size; string = bytes_after(string, plain + 1)) {
        for (plain = 0; plain < string.size; plain++)
            if (string.data[plain] < ' ' || string.data[plain] == '"' || string.data[plain] == '\\') break;
        text_append(text, string.data, plain);
        if (plain == string.size) break;
        const char *special = memchr(escaped, string.data[plain], sizeof escaped - 1);
        if (special)
            text_printf(text, "\\%c", letters[special - escaped]);
        else
            text_printf(text, "\\u%04x", string.data[plain]);
    }
    text_add(text, "\"");
}

// A negative depth stays so, and puts everything on one line.
static void print(Text *text, const json_t *value, int depth) {
    if (document_number(value)) {
        text_add(text, document_number(value));
    } else if (json_is_string(value)) {
        print_string(text, document_string(value));
    } else if (!json_is_array(value) && !json_is_object(value)) {
        text_add(text, json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false");
    } else {
        size_t count = json_array_size(value) + json_object_size(value);
        void *member = json_object_iter((json_t *)value);
        text_add(text, json_is_array(value) ? "[" : "{");
        for (size_t i = 0; i < count && text->length <= DATA_SIZE_LIMIT; i++) {
            if (i) text_add(text, ",");
            if (depth >= 0) text_printf(text, "\n%*s", 2 * (depth + 1), "");
            if (member) {
                print_string(text,
                             (Bytes){(const uint8_t *)json_object_iter_key(member), json_object_iter_key_len(member)});
                text_add(text, depth < 0 ? ":" : ": ");
            }
            print(text, member ? json_object_iter_value(member) : json_array_get(value, i), depth + (depth >= 0));
            member = json_object_iter_next((json_t *)value, member);
        }
        if (count && depth >= 0) text_printf(text, "\n%*s", 2 * depth, "");
        text_add(text, json_is_array(value) ? "]" : "}");
    }
}

void document_print(Text *text, const json_t *value, bool is_indented) {
    print(text, value, is_indented ? 0 : -1);
}

typedef struct Scientific {
    char digits[32];
    int exponent; // of the first digit
} Scientific;

static Scientific shortest_digits(double number) {
    Scientific shortest;
    for (int decimals = 0; !decimals || strtod(shortest.digits, NULL) != fabs(number); decimals++)
        snprintf(shortest.digits, sizeof shortest.digits, "%.*e", MIN(decimals, 16), fabs(number));
    char *exponent = strchr(shortest.digits, 'e');
    shortest.exponent = (int)strtol(exponent + 1, NULL, 10);
    *exponent = '\0';
    if (shortest.digits[1]) memmove(shortest.digits + 1, shortest.digits + 2, strlen(shortest.digits + 1));
    return shortest;
}

void document_print_real(Text *text, double number) {
    Scientific real = shortest_digits(number);
    int count = (int)strlen(real.digits);
    if (signbit(number)) text_add(text, "-");
    for (int i = MIN(real.exponent, 0); i < MAX(count, real.exponent + 1); i++)
        text_printf(text, "%s%c", i == real.exponent + 1 ? "." : "", i >= 0 && i < count ? real.digits[i] : '0');
}

json_t *document_new_real(double number) {
    if (!isfinite(number)) return json_string(isnan(number) ? "NaN" : number < 0 ? "-inf" : "inf");
    Scientific real = shortest_digits(number);
    Text text = {0};
    if (real.exponent < -5 || real.exponent > 15) {
        text_printf(&text, "%s%c%s%se%+d", number < 0 ? "-" : "", real.digits[0], real.digits[1] ? "." : "",
                    real.digits + 1, real.exponent);
    } else {
        document_print_real(&text, number);
        if (number == trunc(number)) text_add(&text, ".0");
    }
    json_t *made = document_new_number(text.data);
    text_free(&text);
    return made;
}
