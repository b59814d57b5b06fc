// YAML files, over libyaml.
#pragma once

#include "base/json.h"

// The file's first document, which the caller releases. Every scalar but null becomes a string, since numbers may have
// 256 bits. An empty file is an empty object. An error names the file, line and column.
MUST_USE json_t *yaml_read_as_json(const char *path, Error *error);
