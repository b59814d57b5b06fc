#include "base/error.h"

void error_format(Error *error, const char *format, ...) {
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    text_free(&error->text);
    error->text = message;
}

void error_prefix(Error *error, const char *format, ...) {
    Text context = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&context, format, arguments);
    va_end(arguments);
    error_format(error, "%s: %s", text_string(&context), error_message(error));
    text_free(&context);
}
