// Calls that others have been seen to make, in a set-up, its tests or the deployments. Their signatures, proofs and
// structs are ones that chance would never hit on.
#pragma once

#include "abi/value.h"
#include "base/random.h"
#include "subject/call.h"

// A zeroed one has none.
typedef struct Precedents {
    Map calls;  // by function id
    Map values; // by type
    Arena arena;
} Precedents;

// Keeps a copy, if there is room.
void precedents_add(Precedents *precedents, const Call *call);
// The same for its arguments alone.
void precedents_add_values(Precedents *precedents, const Call *call);
void precedents_free(Precedents *precedents);

// Each is null if there is none. Values are kept of structs, hashes, lists of hashes and `bytes`.
const Call *precedents_call(const Precedents *precedents, Random *random, const Function *function);
const AbiValue *precedents_value(const Precedents *precedents, Random *random, const AbiType *type);
