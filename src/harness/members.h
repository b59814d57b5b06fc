// Solidity that a model wrote for the actors' contract, read as members and checked before it is compiled. forge runs
// the same code with every cheatcode on, so it may reach them only through the harness's own helpers.
#pragma once

#include "base/text.h"
#include "base/vector.h"

// A function, a variable or a type, with the comments before it.
typedef struct WrittenMember {
    const char *name, *code;
    const char *objection; // why it is refused, as a phrase; else null
} WrittenMember;

typedef struct WrittenMembers {
    WrittenMember *items;
    size_t count;
} WrittenMembers;

// Any text is accepted. The result is in the arena.
WrittenMembers members_read(Arena *arena, const char *code);

// The same for the statements of one function, which give a member without a name.
WrittenMember members_read_body(Arena *arena, const char *statements);
