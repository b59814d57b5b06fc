#include "cli/grant_flags.h"

#include "base/file.h"

bool flag_allowed_path(void *field, const char *value, Error *error) {
    Grants *grants = field;
    if (grants->path_count == COUNT_OF(grants->paths)) return FAIL(error, "at most %zu paths", COUNT_OF(grants->paths));
    grants->paths[grants->path_count++] = value;
    return file_exists(value) || FAIL(error, "there is no folder or file \"%s\"", value);
}
