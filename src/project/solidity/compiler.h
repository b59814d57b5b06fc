// Finds, installs and runs Solidity compilers.
#pragma once

#include <stdatomic.h>

#include "project/load/skim.h"
#include "project/solidity/version.h"
#include "project/trust.h"

// The first that speaks standard JSON.
#define OLDEST_COMPILER VERSION(0, 4, 11)

typedef struct Compiler {
    Version version;
    const char *path; // absolute: a native program, or a JavaScript build if it ends in .js or .cjs
} Compiler;

// The compiler at a path that the user gave: a program, a soljson.js, or the npm package's folder.
MUST_USE bool compiler_at(Arena *arena, Compiler *compiler, const char *path, Error *error);

// One of the user's own that satisfies the ranges, from the first of these places to have one: PATH, solc-select, svm,
// node_modules in the folder or above. Unless all is trusted, only the version is taken from there.
bool compiler_find_own(Arena *arena, Compiler *compiler, Strings ranges, const char *folder, Trust trust);

// The newest that satisfies the ranges among those that compiler_install() has installed.
bool compiler_find_installed(Arena *arena, Compiler *compiler, Strings ranges);

// The newest release on npm that satisfies the ranges, installed into the cache unless it is there.
MUST_USE bool compiler_install(Arena *arena, Compiler *compiler, Strings ranges, Error *error);

// True if a value of --solc is a range of versions, and no program.
bool compiler_request_is_range(const char *request);

// What the user asked for with --solc: a range of versions, which is left in `range`, or else a compiler.
MUST_USE bool compiler_parse_request(Arena *arena, const char **range, Compiler *compiler, const char *request,
                                     Error *error);

// A program that another tool can run as the solc that the user asked for, which is installed if need be.
MUST_USE const char *compiler_program(Arena *arena, Compiler *compiler, const char *request, const char *folder,
                                      Trust trust, Error *error);

// The standard-JSON output for a standard-JSON input, from the cache if it is there. Errors in the source are part of
// the output. `subject` names the input on the log. The flag, which may be null, abandons it.
MUST_USE bool compiler_run(Arena *arena, Skim *output, const Compiler *compiler, const char *input, const char *subject,
                           const atomic_bool *stop, Error *error);
