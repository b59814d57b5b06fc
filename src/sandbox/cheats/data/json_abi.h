// Between documents and ABI values, by forge's rules.
#pragma once

#include "abi/value.h"
#include "project/project.h"
#include "sandbox/cheats/data/json_path.h"

// The type that a cheatcode's argument describes: a Solidity type, or structs as in schema.h, of which the first
// counts.
MUST_USE const AbiType *json_abi_type(Arena *arena, const Project *project, const char *description, Error *error);

// A document's value as one of the type.
MUST_USE bool json_abi_read(Arena *arena, AbiValue *value, const AbiType *type, const json_t *json, Error *error);

// Encodes what was selected, with types that are guessed from the values. Several values make an array.
// Without a project, an object's fields are always in the order of their keys.
MUST_USE bool json_abi_guess(Arena *arena, Bytes *encoded, const Project *project, Selection selection, Error *error);

// A value as a document, which the caller releases. A string that holds a JSON object becomes that object.
json_t *json_abi_write(Arena *arena, const AbiValue *value);

// A value's encoding, as abi.encode() of it alone gives it; and back.
Bytes json_abi_encode(Arena *arena, const AbiValue *value);
MUST_USE bool json_abi_decode(Arena *arena, AbiValue *value, const AbiType *type, Bytes data);
