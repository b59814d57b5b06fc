#include "base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

#define ERASE_LINE "\r\033[K"

bool log_is_live(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && terminal && !string_equal(terminal, "dumb");
}

__attribute__((format(printf, 2, 0))) static void print_line(const char *label, const char *format, va_list arguments) {
    Text line = {0};
    text_vprintf(&line, format, arguments);
    fprintf(stderr, "%s%s%s\n", log_is_live() ? ERASE_LINE : "", label, text_string(&line));
    text_free(&line);
}

void log_progress(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("warning: ", format, arguments);
    va_end(arguments);
}

void log_status(const char *line) {
    // With wrapping off, a line wider than the window is cut and can still be erased.
    fprintf(stderr, ERASE_LINE "\033[?7l%s\033[?7h", line);
}

void log_clear_status(void) {
    if (log_is_live()) fputs(ERASE_LINE, stderr);
}

void log_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("error: ", format, arguments);
    va_end(arguments);
}
