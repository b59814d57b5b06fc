// What the cheatcodes on data, files and keys share.
#pragma once

#include "sandbox/cheats/cheat.h"
#include "sandbox/cheats/data/document.h"
#include "sandbox/cheats/data/unicode.h"

// Fails the cheatcode, as an expression that is false.
#define CHEAT_FAIL(...) (cheat_fail(__VA_ARGS__), error_false())

// X(Name, type) for each type that cheatcodes are named after, but for string, with commas between.
#define CHEAT_TYPES(X)                                                                                             \
    X("Bool", "bool"), X("Uint", "uint256"), X("Int", "int256"), X("Address", "address"), X("Bytes32", "bytes32"), \
        X("Bytes", "bytes")

static inline Arena *cheat_arena(const Cheat *cheat) {
    return &cheat->frame->arena;
}

static inline const Project *cheat_project(const Cheat *cheat) {
    return cheat->sandbox->subject->project;
}

// Where a function that takes an Error can leave its message, and the way to fail with that.
static inline Error *cheat_fault(const Cheat *cheat) {
    return &cheat->state->fault;
}

static inline Status cheat_fail_with_fault(const Cheat *cheat) {
    return cheat_fail(cheat, "%s", error_message(cheat_fault(cheat)));
}

// A string argument as forge takes it: valid UTF-8, and here followed by a NUL.
static inline Bytes cheat_text(const Cheat *cheat, size_t index) {
    return unicode_repaired(cheat_arena(cheat), cheat_bytes(cheat, index));
}

static inline const char *cheat_quoted(const Cheat *cheat, size_t index) {
    return unicode_quoted(cheat_arena(cheat), cheat_text(cheat, index));
}

static inline Status cheat_return_string(const Cheat *cheat, const char *string) {
    return cheat_return_bytes(cheat, bytes_of_string(string));
}

// Frees the text. One that has grown past DATA_SIZE_LIMIT is refused.
Status cheat_return_text(const Cheat *cheat, Text *text);

typedef VECTOR(AbiValue) AbiValues;

// Returns them as the one output, and frees the vector.
Status cheat_return_list(const Cheat *cheat, AbiValues *values);

// Counts work that takes about as long as parsing so many bytes, since a cheatcode costs no gas. False if the
// transaction is abandoned.
bool cheat_toil(const Cheat *cheat, size_t bytes);

// Takes over a reference until the next call of this, and gives the value back.
json_t *cheat_hold(const Cheat *cheat, json_t *value);

// The text's tree, which lasts until the next call of this. Null after failing the cheatcode.
const json_t *cheat_document(const Cheat *cheat, Bytes text, Notation notation);
