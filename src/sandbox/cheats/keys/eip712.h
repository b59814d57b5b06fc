// The hashes of EIP-712.
#pragma once

#include "sandbox/cheats/data/data.h"
#include "sandbox/cheats/data/schema.h"

// "Mail(Person from,string contents)"
const char *eip712_spell(Arena *arena, const SchemaStruct *one);

// The type of the struct with this name. Null after failing the cheatcode.
const AbiType *eip712_resolve(const Cheat *cheat, Schema schema, const char *name);

// The value's type must come from there.
Word eip712_hash(const Cheat *cheat, Schema schema, const AbiValue *value);
