#include "base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

// The cursor rests at the start of the status, so this erases all of it.
#define ERASE_STATUS "\r\033[J"

bool log_is_live(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && terminal && !string_equal(terminal, "dumb");
}

__attribute__((format(printf, 2, 0))) static void print_line(const char *label, const char *format, va_list arguments) {
    Text line = {0};
    text_vprintf(&line, format, arguments);
    fprintf(stderr, "%s%s%s\n", log_is_live() ? ERASE_STATUS : "", label, text_string(&line));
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

void log_status(const char *lines) {
    // With wrapping off, a line wider than the window is cut and can still be counted.
    Text text = {0};
    text_printf(&text, ERASE_STATUS "\033[?7l%s\033[?7h\r", lines);
    for (const char *end = lines; (end = strchr(end, '\n')); end++) text_add(&text, "\033[A");
    fputs(text_string(&text), stderr);
    text_free(&text);
}

size_t log_window_rows(void) {
    enum { USUAL_ROWS = 24 };
    struct winsize window;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row ? window.ws_row : USUAL_ROWS;
}

void log_clear_status(void) {
    if (log_is_live()) fputs(ERASE_STATUS, stderr);
}

void log_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("error: ", format, arguments);
    va_end(arguments);
}
