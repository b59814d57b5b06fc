#include "project/load/answer.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "evm/keccak.h"
#include "project/load/stamp.h"

const char *answer_path(Arena *arena, const char *program, Version version, const char *input) {
    const char *key = arena_printf(arena, "%s %" PRIu32 " %s %s", program, version, stamp_state(arena, program),
                                   word_hex(keccak(bytes_of_string(input)), 64).text);
    return path_in_cache(arena,
                         arena_printf(arena, "compiled/%s", word_hex(keccak(bytes_of_string(key)), 64).text + 2));
}

const char *answer_recall(Arena *arena, const char *path) {
    Error absent = {0};
    const char *answer = file_read_text_within(arena, path, FILE_SIZE_LIMIT, &absent);
    error_free(&absent);
    return answer;
}

void answer_remember(const char *path, Bytes answer) {
    Error error = {0};
    if (!file_write(path, answer, &error)) log_warning("%s", error_message(&error));
    error_free(&error);
}

const char *answer_version_text(Arena *arena, const char *program) {
    const char *path = answer_path(arena, program, 0, "--version"), *answer = answer_recall(arena, path);
    if (answer) return answer;
    Error failure = {0};
    answer = process_output(arena, &(Command){.arguments = ARGUMENTS(program, "--version"), .folder = "/"}, &failure);
    error_free(&failure);
    if (answer) answer_remember(path, bytes_of_string(answer));
    return answer ? answer : "";
}

Version answer_version(Arena *arena, const char *program) {
    return version_find(answer_version_text(arena, program));
}
