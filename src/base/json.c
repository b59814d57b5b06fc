#include "base/json.h"

#include "base/file.h"
#include "base/memory.h"

bool json_check_limits(Bytes text, Error *error) {
    if (text.size > JSON_SIZE_LIMIT) return FAIL(error, "it is over the limit of %d MiB", JSON_SIZE_LIMIT >> 20);
    int values = 0, depth = 0;
    bool is_quoted = false;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t character = text.data[i];
        i += character == '\\';
        is_quoted ^= character == '"';
        if (is_quoted) continue;
        bool opens = character == '[' || character == '{';
        depth += opens - (character == ']' || character == '}');
        values += opens || character == ',';
        if (depth > JSON_DEPTH_LIMIT) return FAIL(error, "it is nested deeper than the limit of %d", JSON_DEPTH_LIMIT);
        if (values > JSON_VALUE_LIMIT) return FAIL(error, "it is over the limit of %d values", JSON_VALUE_LIMIT);
    }
    return true;
}

json_t *json_parse(const char *text, const char *path, Error *error) {
    if (!file_check_utf8(text, path, error)) return NULL;
    if (!json_check_limits(bytes_of_string(text), error)) {
        error_prefix(error, "cannot read %s", path);
        return NULL;
    }
    json_error_t fault;
    json_t *document = json_loads(text, JSON_ALLOW_NUL, &fault);
    if (!document) error_format(error, "%s:%d:%d: not valid JSON: %s", path, fault.line, fault.column, fault.text);
    return document;
}

json_t *json_read(const char *path, Error *error) {
    Arena arena = {0};
    const char *text = file_read_text_within(&arena, path, JSON_SIZE_LIMIT, error);
    json_t *document = text ? json_parse(text, path, error) : NULL;
    arena_free(&arena);
    return document;
}

static void print(Text *text, const json_t *document) {
    char *dumped = memory_checked(json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(10)));
    text_printf(text, "%s\n", dumped);
    free(dumped);
}

void json_print_new(Text *text, json_t *document) {
    print(text, document);
    json_decref(document);
}

bool json_write(const char *path, const json_t *document, Error *error) {
    Text text = {0};
    print(&text, document);
    bool written = file_write(path, text_bytes(&text), error);
    text_free(&text);
    return written;
}

bool json_check_format(const json_t *document, int newest, const char *path, Error *error) {
    json_int_t format = json_integer_value(json_object_get(document, "format"));
    if (format < 1) return FAIL(error, "%s was not written by assay: it has no format number", path);
    if (format <= newest) return true;
    return FAIL(error, "%s has format %lld, from a newer assay; this one reads up to format %d", path, format, newest);
}

json_t *json_at(const json_t *object, const char *path) {
    for (;;) {
        size_t length = strcspn(path, ".");
        json_t *value = json_object_getn(object, path, length);
        if (!value || !path[length]) return value;
        object = value;
        path += length + 1;
    }
}
