// The types of the contract ABI.
#pragma once

#include "base/json.h"
#include "evm/word.h"

typedef enum AbiKind {
    // Scalars: one word each.
    ABI_UINT, // also ufixedMxN
    ABI_INT,  // also fixedMxN
    ABI_ADDRESS,
    ABI_BOOL,
    ABI_FIXED_BYTES, // also `function`, as 24 bytes
    // Byte strings.
    ABI_BYTES,
    ABI_STRING,
    // Composites.
    ABI_FIXED_ARRAY,
    ABI_ARRAY,
    ABI_TUPLE,
} AbiKind;

enum {
    ABI_DEPTH_LIMIT = 32,    // of nested arrays and tuples
    ABI_SIZE_LIMIT = 1 << 20 // of a type's smallest encoding, in bytes
};

typedef struct AbiType AbiType;
struct AbiType {
    AbiKind kind;
    unsigned bits;             // of a scalar: 1 for bool, 160 for address, 8N for bytesN
    unsigned members;          // of an enum, where they are known; else 0
    bool dynamic;              // encoded in the tail, behind an offset
    size_t head_size;          // bytes that it takes in the head of its parent: 32 if dynamic
    size_t count;              // fields of a tuple, or length of a fixed array
    const AbiType *items;      // a tuple's fields, or an array's one element type
    const char *canonical;     // as in a signature: "(uint256,address)[]"
    const char *name;          // of the parameter or field; "" if it has none
    uint64_t noun;             // a hash of that name's last word, whatever its case; 0 if it has none
    const char *internal_type; // the compiler's own, such as "contract IERC20"; "" if unknown
    bool indexed;              // an event parameter that is a topic
};

static inline bool abi_is_scalar(const AbiType *type) {
    return type->kind <= ABI_FIXED_BYTES;
}

static inline bool abi_is_byte_string(const AbiType *type) {
    return type->kind == ABI_BYTES || type->kind == ABI_STRING;
}

static inline bool abi_is_function(const AbiType *type) {
    return type->kind == ABI_FIXED_BYTES && type->canonical && strcmp(type->canonical, "function") == 0;
}

// The type of a composite's item.
static inline const AbiType *abi_item_type(const AbiType *type, size_t index) {
    return type->kind == ABI_TUPLE ? &type->items[index] : type->items;
}

// Bytes that the heads of a composite's `count` items take, before their tails.
static inline size_t abi_heads_size(const AbiType *type, size_t count) {
    if (!type->dynamic) return type->head_size;
    if (type->kind != ABI_TUPLE) return count * type->items->head_size;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += type->items[i].head_size;
    return size;
}

// The valid encoding of a scalar that is nearest to the word: masked, sign-extended, or wrapped round an enum.
Word abi_normalise(const AbiType *type, Word word);

// Parses a type as a signature spells it: "uint8[2][]", "(address,bytes)". "uint" means "uint256".
MUST_USE const AbiType *abi_type_parse(Arena *arena, const char *text, Error *error);

// Parses the "inputs" or "outputs" of an ABI entry as a tuple. Null JSON is the empty tuple.
MUST_USE const AbiType *abi_type_of_parameters(Arena *arena, const json_t *parameters, Error *error);
