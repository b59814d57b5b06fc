// The types and places of state variables: plain data.
#pragma once

#include "project/project.h"

typedef enum StorageKind {
    STORAGE_SCALAR,
    STORAGE_BYTES, // also a string
    STORAGE_MAPPING,
    STORAGE_ARRAY,
    STORAGE_FIXED_ARRAY,
    STORAGE_STRUCT,
} StorageKind;

typedef struct StorageType StorageType;

// A state variable, or a member of a struct, whose slots count from the struct's first.
typedef struct StorageField {
    const char *name;
    const StorageType *type;
    Word slot;
    unsigned offset; // in bytes, from the low end
} StorageField;

typedef struct Layout {
    const StorageField *items;
    size_t count;
} Layout;

// A type may contain itself, through a mapping or a dynamic array.
struct StorageType {
    StorageKind kind;
    unsigned size;                    // the bytes that it takes of a slot: 32 for all but narrow scalars
    Word slots;                       // that it takes in place, at least 1
    AbiType abi;                      // how a scalar or a byte string is printed
    bool is_wrapped;                  // a user-defined value type, as far as the compiler's layout tells
    const json_t *enumerators;        // an enum's members in the AST, or null
    const StorageType *key, *element; // of a mapping; an array has only the element
    Word length;                      // of a fixed array
    Layout members;                   // of a struct
};
