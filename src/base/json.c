#include "base/json.h"

#include "base/file.h"
#include "base/memory.h"

json_t *json_read(const char *path, Error *error) {
    Arena arena = {0};
    const char *text = file_read_text(&arena, path, error);
    json_error_t fault;
    json_t *document = text ? json_loads(text, JSON_ALLOW_NUL, &fault) : NULL;
    if (text && !document)
        error_format(error, "%s:%d:%d: not valid JSON: %s", path, fault.line, fault.column, fault.text);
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
