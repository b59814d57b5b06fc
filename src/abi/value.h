// ABI values, as trees and as encoded bytes. A function's arguments are one tuple.
#pragma once

#include "abi/type.h"
#include "base/vector.h"

typedef struct AbiValue AbiValue;
struct AbiValue {
    const AbiType *type;
    Word word;       // a scalar, as it is encoded
    Bytes bytes;     // a byte string
    AbiValue *items; // a composite
    size_t count;
};

// Zeros, with empty strings and empty dynamic arrays.
AbiValue abi_zero(Arena *arena, const AbiType *type);

// The canonical encoding of a tuple, after a prefix such as a selector.
Bytes abi_encode(Arena *arena, Bytes prefix, const AbiValue *tuple);

// Decodes a tuple; byte strings point into the data. Scalars are taken as they are, and trailing bytes are ignored.
// False if the data is too short, points outside itself, or has so many offsets to the same bytes that it stands for
// many times its size. Time and memory are linear in the data's size.
MUST_USE bool abi_decode(Arena *arena, AbiValue *tuple, const AbiType *type, Bytes data);

// Where a scalar's word, or a byte string's contents, lie in encoded data, so that they can be changed in place.
typedef struct AbiLeaf {
    const AbiType *type;
    uint32_t offset, size;
} AbiLeaf;

typedef VECTOR(AbiLeaf) AbiLeaves;

// Replaces `leaves` with those of an encoded tuple, in order. False, leaving none, where abi_decode() would fail.
bool abi_find_leaves(AbiLeaves *leaves, const AbiType *type, Bytes data);
