// A call's bounded arguments as Solidity.
#pragma once

#include "harness/write/binder.h"
#include "harness/write/bounds.h"

// All of it is in the harness's arena.
typedef struct SpelledCall {
    const char *parameters; // that the fuzzer fills, each after a comma: ", uint256 amount"
    const char *statements; // that bring those within their bounds, and build what is passed
    const char *ending;     // "{value: paid}(amount, to)"
} SpelledCall;

// In the set-up, every bound must be fixed. Returns null, or else why Solidity cannot be written for it.
const char *arguments_spell(SpelledCall *spelled, Binder *binder, const CallBounds *bounds, bool in_set_up);

// A bound value as a handler has it, without its contract's type: "address(vault)".
const char *arguments_plain(Arena *arena, const Binding *binding);
