// Other programs, and the terminal. Only the command line can let a suite start a program.
#include <limits.h>

#include "base/process.h"
#include "sandbox/cheats/data/coerce.h"
#include "sandbox/cheats/files/clock.h"
#include "sandbox/cheats/files/variables.h"
#include "sandbox/cheats/files/view.h"

enum { GUESSED, AS_RESULT, AS_OUTPUT };

typedef struct Outcome {
    int status;
    Bytes output; // trimmed, and followed by a NUL
    Bytes errors;
} Outcome;

static const char *quoted_words(const Cheat *cheat, const char *separator) {
    Text text = {0};
    const AbiValue *words = cheat_values(cheat);
    FOR_EACH (word, words)
        text_printf(&text, "%s%s", text.length ? separator : "", unicode_quoted(cheat_arena(cheat), word->bytes));
    return text_finish(&text, cheat_arena(cheat));
}

static bool is_only_in_overlay(const Cheat *cheat, const char *word) {
    const char *path = strlen(word) < PATH_MAX ? view_resolve(cheat, word) : NULL;
    FileInfo info = path ? view_inspect(cheat, path) : (FileInfo){0};
    return info.kind == FILE_REGULAR && !info.on_disk;
}

// The first argument's words, with a null after them. Null after failing the cheatcode.
static const char *const *read_words(const Cheat *cheat) {
    const AbiValue *given = cheat_values(cheat);
    if (!given->count || !given->items[0].bytes.size) {
        cheat_fail(cheat, "can't execute empty command");
        return NULL;
    }
    const char **words = ARENA_ARRAY(cheat_arena(cheat), const char *, given->count + 1);
    for (size_t i = 0; i < given->count; i++) {
        Bytes word = unicode_repaired(cheat_arena(cheat), given->items[i].bytes);
        words[i] = (const char *)word.data;
        if (strlen(words[i]) != word.size) {
            cheat_fail(cheat, "failed to execute command: nul byte found in provided data");
            return NULL;
        }
        if (is_only_in_overlay(cheat, words[i])) {
            cheat_refuse(cheat, "the program could not read %s, since assay keeps what a suite writes in memory",
                         words[i]);
            return NULL;
        }
    }
    return words;
}

static json_t *string_of(const Text *text) {
    return json_stringn_nocheck(text_string(text), text->length);
}

// Its status, output and errors.
static json_t *start(const void *command, Error *error) {
    ProcessResult result = {0};
    json_t *ending = process_run(&result, command, error)
                         ? json_pack("[ioo]", result.status, string_of(&result.output), string_of(&result.errors))
                         : NULL;
    process_result_free(&result);
    return ending;
}

static Bytes bytes_at(Arena *arena, const json_t *ending, size_t index) {
    const json_t *string = json_array_get(ending, index);
    return bytes_copy(arena, (Bytes){(const uint8_t *)json_string_value(string), json_string_length(string)});
}

// Every sandbox runs the suite's set-up, and all must come to the same state, so they share its programs' answers.
static bool get_outcome(const Cheat *cheat, const Command *command, Outcome *outcome) {
    Arena *arena = cheat_arena(cheat);
    json_t *own = NULL;
    const json_t *ending;
    if (cheat->sandbox->genesis.is_reached) {
        ending = own = start(command, cheat_fault(cheat));
    } else {
        const char *name = arena_printf(arena, "program %u of %s: %s", cheat->state->programs_in_set_up++,
                                        cheat->sandbox->subject->contract->unique_name, quoted_words(cheat, " "));
        ending = memo_make(cheat_project(cheat)->memo, name, start, command, cheat_fault(cheat));
    }
    if (!ending) return false;
    *outcome = (Outcome){(int)json_integer_value(json_array_get(ending, 0)), bytes_at(arena, ending, 1),
                         bytes_at(arena, ending, 2)};
    json_decref(own);
    return true;
}

// False after failing the cheatcode.
static bool run_program(const Cheat *cheat, Outcome *outcome) {
    enum { WORK = 1 << 17 }; // of starting one
    const Project *project = cheat_project(cheat);
    Arena *arena = cheat_arena(cheat);
    if (!project->request.grants.runs_programs) {
        cheat_refuse(cheat, "FFI is disabled; add the `--ffi` flag to allow tests to call external commands");
        return false;
    }
    Command command = {.arguments = read_words(cheat), .environment = cheat_settings(cheat), .folder = project->root};
    if (!command.arguments || !cheat_clock_catch_up(cheat) || !cheat_toil(cheat, WORK)) return false;
    if (!get_outcome(cheat, &command, outcome))
        return CHEAT_FAIL(cheat, "failed to execute command cd %s && %s: %s", string_quoted(arena, project->root),
                          quoted_words(cheat, " "), error_message(cheat_fault(cheat)));
    Bytes output = outcome->output;
    if (utf8_valid_size(output) < output.size)
        return CHEAT_FAIL(cheat, "invalid utf-8 sequence of 1 bytes from index %zu", utf8_valid_size(output));
    outcome->output = unicode_repaired(arena, unicode_trim(output));
    return true;
}

static bool decode_hex(const Cheat *cheat, Bytes *bytes, Bytes text) {
    return strlen((const char *)text.data) == text.size &&
           bytes_from_hex(cheat_arena(cheat), bytes, (const char *)text.data);
}

static Status ffi(const Cheat *cheat) {
    Outcome outcome;
    if (!run_program(cheat, &outcome)) return STATUS_REVERT;
    AbiValue value = {.bytes = outcome.output};
    const AbiType *type = cheat->abi->outputs->items;
    bool is_hex = type->kind != ABI_STRING && decode_hex(cheat, &value.bytes, outcome.output);
    if (cheat->variant == AS_RESULT)
        value = CHEAT_TUPLE(cheat, {.word = word_of((uint64_t)outcome.status)}, value, {.bytes = outcome.errors});
    else if (outcome.status)
        return cheat_fail(cheat, "ffi command [%s] exited with code %d. stderr: %s", quoted_words(cheat, ", "),
                          outcome.status, unicode_repaired(cheat_arena(cheat), outcome.errors).data);
    if (cheat->variant == AS_OUTPUT && type->kind == ABI_BYTES && !is_hex)
        return cheat_fail(cheat, "failed parsing ffi stdout as bytes: it is not hexadecimal");
    if (type->kind == ABI_UINT &&
        !coerce_text(cheat_arena(cheat), &value, type, outcome.output, NULL, cheat_fault(cheat)))
        return cheat_fail_with_fault(cheat);
    return cheat_return(cheat, &value);
}

// As forge answers when it has no terminal.
static Status prompt(const Cheat *cheat) {
    return cheat_fail(cheat, "IO error: not a terminal");
}

const CheatRow PROGRAM_CHEATS[] = {
    {"ffi(string[])(bytes)", ffi, GUESSED},
    {"tryFfi(string[])((int32,bytes,bytes))", ffi, AS_RESULT},
    {"ffiBytes(string[])(bytes)", ffi, AS_OUTPUT},
    {"ffiString(string[])(string)", ffi, AS_OUTPUT},
    {"ffiUint(string[])(uint256)", ffi, AS_OUTPUT},
    {"prompt(string)(string)", prompt, 0},
    {"promptSecret(string)(string)", prompt, 0},
    {"promptSecretUint(string)(uint256)", prompt, 0},
    {"promptAddress(string)(address)", prompt, 0},
    {"promptUint(string)(uint256)", prompt, 0},
    {0},
};
