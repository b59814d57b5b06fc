#include "report/format.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"

void format_print_text(Text *text) {
    log_clear_status();
    fputs(text_string(text), stdout);
    fflush(stdout);
    text_free(text);
}

void format_print_json(json_t *document) {
    Text text = {0};
    json_print_new(&text, document);
    format_print_text(&text);
}

void format_print_error(bool as_json, const Error *error) {
    log_error("%s", error_message(error));
    if (!as_json) return;
    Text escaped = {0};
    text_add_printable(&escaped, error_message(error));
    json_t *message = json_string(error_message(error)) ?: json_string(text_string(&escaped));
    format_print_json(json_pack("{si s[o]}", "format", 1, "errors", message));
    text_free(&escaped);
}

bool format_output_is_lost(void) {
    fflush(stdout);
    struct stat output;
    bool has_reader = fstat(STDOUT_FILENO, &output) == 0 && (S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode));
    return ferror(stdout) && !has_reader;
}
