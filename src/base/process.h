// Child processes. They are started with an argument list, never through a shell. If this program ends while one runs,
// that one is ended too, with its own children.
#pragma once

#include <stdatomic.h>

#include "base/error.h"

typedef struct Command {
    const char *const *arguments; // null-terminated; the first is the program, looked up in PATH unless it has a slash
    const char *const *environment;    // null-terminated "NAME=value" settings that override ours; may be null
    const char *folder;                // to run in; null for ours
    Bytes input;                       // all of its standard input
    const char *activity;              // "building": shown now and then while it is silent; may be null
    void (*on_line)(const char *line); // told of each line of standard output as it arrives; may be null
    const atomic_bool *stop;           // once it is set, the child and its children are killed; may be null
} Command;

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

// A zeroed result is empty; whoever declared it frees it.
typedef struct ProcessResult {
    int status; // the exit status, or 128 plus the signal that ended it
    Text output, errors;
} ProcessResult;

// Runs the command to its end. False only if it could not be started, was stopped, or wrote more than FILE_SIZE_LIMIT.
MUST_USE bool process_run(ProcessResult *result, const Command *command, Error *error);

// The standard output of a command that must succeed. Otherwise null, and the error holds what the command printed.
MUST_USE const char *process_output(Arena *arena, const Command *command, Error *error);

void process_result_free(ProcessResult *result);

// True if the null-terminated list, which may be null, has a "NAME=value" of the same name as the setting.
bool process_is_overridden(const char *setting, const char *const *overrides);

// Removes a variable from the environment, so that no child can read it, and gives its value; "" if it is not set.
char *process_take_secret(Arena *arena, const char *name);

// The path of the program that PATH gives for the name, or null.
const char *process_find(Arena *arena, const char *name);
