// Struct types as EIP-712 spells them: "Mail(Person from,string contents)Person(string name)".
#pragma once

#include "abi/type.h"
#include "project/project.h"

typedef struct SchemaField {
    const char *type, *name;
} SchemaField;

typedef struct SchemaStruct {
    const char *name;
    SchemaField *items;
    size_t count;
} SchemaStruct;

typedef struct Schema {
    SchemaStruct *items;
    size_t count;
} Schema;

enum { SCHEMA_SIZE_LIMIT = 1 << 16 }; // of its text, and of a type that is written out in full

// The structs at the start of the text. As in forge, it ends silently at the first that is not valid.
Schema schema_parse(Arena *arena, const char *text);

// The last with this name, without any brackets after it; or null. A name with a dot is always taken for an enum.
SchemaStruct *schema_find(Schema schema, const char *name);

// The ABI type of "Mail", "Mail[2]" or "(uint8,bool)". Each struct is a tuple whose `internal_type` is the struct's
// name, and whose fields have theirs. Given a project, a struct that it defines too gets its fields in that order.
MUST_USE const AbiType *schema_resolve(Arena *arena, Schema schema, const char *type, const Project *project,
                                       Error *error);
