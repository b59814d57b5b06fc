// A call's arguments, with the calls that are inside them.
//
// A `bytes` value is an *inner call* if it is the canonical calldata of some function of the project. So it stays one
// wherever the sequence came from, and is changed, shrunk and printed argument by argument.
#pragma once

#include "abi/value.h"
#include "subject/call.h"

enum { INNER_LIMIT = 4 }; // of calls inside calls; any deeper are plain bytes

// Decodes a call's arguments. An inner call's `bytes` are its selector, and its one item is its own arguments.
MUST_USE bool arguments_decode(Arena *arena, AbiValue *arguments, const Subject *subject, const Call *call);

// The function that a decoded value calls, or null.
const Function *arguments_callee(const Subject *subject, const AbiValue *value);

// The same for bytes that stand alone. It gives their arguments too, as abi_decode() does.
const Function *arguments_decode_inner(Arena *arena, AbiValue *arguments, const Subject *subject, Bytes data);

// A copy of a decoded value, in which the inner calls are plain bytes again.
AbiValue arguments_collapse(Arena *arena, AbiValue value);

// Gives the call these arguments. Its recipes follow their inputs, or go with them.
void arguments_set(Arena *arena, const Subject *subject, Call *call, const AbiValue *arguments);

// As abi_find_leaves(), but an inner call stands as its selector, of this type, and then the leaves of its arguments.
extern const AbiType SELECTOR_TYPE;
bool arguments_find_leaves(AbiLeaves *leaves, const Subject *subject, const Call *call);
