// A libFuzzer target. NAME_fuzz.c defines fuzz_one(), and seeds/NAME holds what it starts from.
#pragma once

#include "base/json.h"
#include "sandbox/runner.h"

// The input is followed by a NUL. The arena and the error are freed afterwards.
void fuzz_one(Arena *arena, Bytes input, Error *error);

// Ends the program, for libFuzzer to keep the input.
#define EXPECT(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

// As text, the bytes up to the next newline, which are removed from the input.
const char *fuzz_take_line(Arena *arena, Bytes *input);

// The input as JSON, which the caller releases; null if it is not that.
json_t *fuzz_json(Bytes input);

// A file that holds the input until the next call.
const char *fuzz_file(Bytes input);

// A runner of Bank.sol, with no call made yet. It lasts as long as the program.
Runner *fuzz_runner(void);

// Runs the calls there for as long as they deploy, and prints each as a report would.
void fuzz_run(Arena *arena, Sequence sequence);
