#include "sandbox/cheats/data/toml_print.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

static bool is_control(uint8_t byte) {
    return byte < ' ' || byte == 0x7f;
}

static bool has(Bytes string, const char *part) {
    return string.size && memmem(string.data, string.size, part, strlen(part));
}

static void print_escaped(Text *text, Bytes string, bool spans_lines) {
    static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    for (size_t i = 0, quotes = 0; i < string.size; i++) {
        uint8_t byte = string.data[i];
        quotes = byte == '"' ? quotes + 1 : 0;
        const char *special = memchr(escaped, byte, sizeof escaped - 1);
        if (spans_lines && (byte == '\n' || quotes % 3)) special = NULL;
        if (special)
            text_printf(text, "\\%c", letters[special - escaped]);
        else if (is_control(byte) && byte != '\n')
            text_printf(text, "\\u%04X", byte);
        else
            text_append(text, &byte, 1);
    }
}

// In the first kind of quotes that needs no escapes, if there is one.
static void print_string(Text *text, Bytes string, bool is_key) {
    bool spans_lines = !is_key && has(string, "\n"), has_control = false;
    for (size_t i = 0; i < string.size; i++)
        has_control |= is_control(string.data[i]) && string.data[i] != '\t' && (is_key || string.data[i] != '\n');
    bool is_plain = !has_control && !has(string, "\\");
    const char *quote = spans_lines ? "\"\"\"" : "\"";
    if (!spans_lines && is_plain && !has(string, "\""))
        quote = "\"";
    else if (!spans_lines && !has_control && !has(string, "'"))
        quote = "'";
    else if (!is_key && is_plain && !has(string, "\"\"\""))
        quote = "\"\"\"";
    else if (!is_key && !has_control && !has(string, "'''"))
        quote = "'''";
    text_printf(text, "%s%s", quote, spans_lines ? "\n" : "");
    if (quote[0] == '"')
        print_escaped(text, string, quote[1]);
    else
        text_append(text, string.data, string.size);
    text_add(text, quote);
}

static void print_key(Text *text, const char *key) {
    const char *end = key;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '-') end++;
    if (*key && !*end)
        text_add(text, key);
    else
        print_string(text, bytes_of_string(key), true);
}

// What does not fit TOML's integers is rounded.
static void print_number(Text *text, const char *spelling) {
    char *end;
    errno = 0;
    long long integer = strtoll(spelling, &end, 10);
    bool is_integer = !*end && !errno;
    double real = strtod(spelling, NULL);
    if (is_integer) {
        text_printf(text, "%lld", integer);
    } else if (isfinite(real)) {
        document_print_real(text, real);
        if (real == trunc(real)) text_add(text, ".0");
    } else {
        print_string(text, bytes_of_string(spelling), false);
    }
}

static void print_value(Text *text, const json_t *value) {
    if (text->length > DATA_SIZE_LIMIT) return;
    if (document_number(value)) {
        print_number(text, document_number(value));
    } else if (json_is_string(value)) {
        print_string(text, document_string(value), false);
    } else if (json_is_array(value)) {
        bool spans_lines = json_array_size(value) > 1;
        text_add(text, spans_lines ? "[\n" : "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            text_add(text, spans_lines ? "    " : "");
            print_value(text, json_array_get(value, i));
            text_add(text, spans_lines ? ",\n" : "");
        }
        text_add(text, "]");
    } else if (json_is_object(value)) {
        const char *key, *before = "{ ";
        const json_t *member;
        json_object_foreach((json_t *)value, key, member) {
            text_add(text, before);
            print_key(text, key);
            text_add(text, " = ");
            print_value(text, member);
            before = ", ";
        }
        text_add(text, json_object_size(value) ? " }" : "{}");
    } else {
        text_add(text, json_is_null(value) ? "\"null\"" : json_is_true(value) ? "true" : "false");
    }
}

// True for a table, or an array of them.
static bool has_header(const json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_is_object(json_array_get(value, i))) return false;
    return json_is_object(value) || json_array_size(value);
}

static void print_table(Text *text, const json_t *table, Text *path, bool is_in_array) {
    if (text->length > DATA_SIZE_LIMIT) return;
    const char *key;
    const json_t *value;
    bool needs_header = is_in_array || !json_object_size(table);
    json_object_foreach((json_t *)table, key, value) {
        needs_header |= !has_header(value);
    }
    if (path->length && needs_header)
        text_printf(text, is_in_array ? "%s[[%s]]\n" : "%s[%s]\n", text->length ? "\n" : "", path->data);
    json_object_foreach((json_t *)table, key, value) {
        if (has_header(value)) continue;
        print_key(text, key);
        text_add(text, " = ");
        print_value(text, value);
        text_add(text, "\n");
    }
    size_t length = path->length;
    json_object_foreach((json_t *)table, key, value) {
        if (!has_header(value)) continue;
        text_add(path, length ? "." : "");
        print_key(path, key);
        if (json_is_object(value)) print_table(text, value, path, false);
        for (size_t i = 0; i < json_array_size(value); i++) print_table(text, json_array_get(value, i), path, true);
        path->data[path->length = length] = '\0';
    }
}

void toml_print(Text *text, const json_t *document) {
    Text path = {0};
    print_table(text, document, &path, false);
    text_free(&path);
}
