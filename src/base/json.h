// JSON files and fields, over Jansson.
#pragma once

#include <jansson.h>

#include "base/error.h"

// A tree takes up to 250 bytes for each value, however short its text.
enum { JSON_SIZE_LIMIT = 64 << 20, JSON_VALUE_LIMIT = 1 << 20, JSON_DEPTH_LIMIT = 2000 };

// False if the text's tree would be past a limit.
MUST_USE bool json_check_limits(Bytes text, Error *error);

// The document in the text of the file at `path`, as json_read() gives it.
MUST_USE json_t *json_parse(const char *text, const char *path, Error *error);

// The file's document, which the caller releases. An error names the file, line and column.
MUST_USE json_t *json_read(const char *path, Error *error);

// Adds the document to the text, indented, and releases it.
void json_print_new(Text *text, json_t *document);

// Writes the document atomically, indented.
MUST_USE bool json_write(const char *path, const json_t *document, Error *error);

// Checks a stored document's "format" against the newest that this release knows. An error names the file.
MUST_USE bool json_check_format(const json_t *document, int newest, const char *path, Error *error);

// The value at a path such as "evm.bytecode.object", or null. The object may be null.
json_t *json_at(const json_t *object, const char *path);

// The string at the path, or null if there is none.
static inline const char *json_string_at(const json_t *object, const char *path) {
    return json_string_value(json_at(object, path));
}
