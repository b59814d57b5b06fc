// What the two ways to a layout share.
#pragma once

#include "analysis/layout/storage_type.h"
#include "analysis/source/ast.h"
#include "base/map.h"
#include "base/vector.h"

// A type that lies deeper within others is not read.
enum { LAYOUT_DEPTH_LIMIT = 64 };

typedef struct LayoutReader {
    Arena *arena;
    const Project *project;
    const Contract *contract;
    Map types;      // by the address of the JSON that defines them
    unsigned depth; // of the types being read
} LayoutReader;

Layout layout_from_compiler(LayoutReader *reader);
Layout layout_from_ast(LayoutReader *reader);

// A type that takes one whole slot.
StorageType *storage_type_new(LayoutReader *reader, StorageKind kind);

// A scalar or a byte string by its name in Solidity; null for any other name.
StorageType *storage_type_named(LayoutReader *reader, const char *name);

// A scalar of 1 to 32 bytes that is printed as a number.
StorageType *storage_type_number(LayoutReader *reader, unsigned size);

// The length in a fixed array's name, such as "uint8[2][3] storage ref". False for a dynamic array.
bool storage_array_length(Word *length, const char *name);

// The type of the EnumDefinition or UserDefinedValueTypeDefinition; null for any other node.
StorageType *storage_type_defined(LayoutReader *reader, const json_t *definition);

// The contract or type that has this id in the contract's own compilation, and this name unless that is null.
const json_t *layout_find_definition(const LayoutReader *reader, json_int_t id, const char *name);
