// Why a job could not be done, in words for the user. A fallible function takes an Error as its last argument and
// returns false or null after filling it. A zeroed Error is empty; whoever declared it frees it.
#pragma once

#include "base/text.h"

typedef struct Error {
    Text text;
} Error;

// Replaces the message. The arguments may refer to the old one.
void error_format(Error *error, const char *format, ...) PRINTF_LIKE(2);

// Puts "context: " before the message.
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

// The same, as expressions that are false: `return FAIL(error, "no such file: %s", path);`
#define FAIL(...) (error_format(__VA_ARGS__), error_false())
#define FAIL_WITHIN(...) (error_prefix(__VA_ARGS__), error_false())

static inline bool error_false(void) {
    return false;
}

static inline const char *error_message(const Error *error) {
    return text_string(&error->text);
}

static inline void error_free(Error *error) {
    text_free(&error->text);
}
