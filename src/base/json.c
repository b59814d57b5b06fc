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

bool json_write(const char *path, const json_t *document, Error *error) {
    char *text = memory_checked(json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(10)));
    size_t length = strlen(text);
    text[length] = '\n';
    bool written = file_write(path, (Bytes){(const uint8_t *)text, length + 1}, error);
    free(text);
    return written;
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
