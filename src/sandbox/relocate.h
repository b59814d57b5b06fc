// Makes a stored sequence follow its contracts to where they are today. Any edit moves one that CREATE2 makes, and one
// more deployment moves all that come after it.
#pragma once

#include "sandbox/sandbox.h"

// A contract that a sequence created. It is known by its name, and by how many of that name came before it.
typedef struct Creation {
    const char *name; // "" if its code is not the project's
    Address address;
} Creation;

typedef struct Creations {
    Creation *items;
    size_t count;
} Creations;

// Those since genesis, in order.
Creations relocate_list_creations(Arena *arena, Sandbox *sandbox);

// Those that the set-up left.
Creations relocate_list_set_up(Arena *arena, const Sandbox *sandbox);

typedef struct Relocation {
    Address from, to;
} Relocation;

typedef VECTOR(Relocation) Relocations;

// Adds a move for each contract that is not where it once was. Today's list is used up.
void relocate_pair_up(Relocations *moves, Creations once, Creations today);

// Changes the addresses in a call, wherever they lie.
void relocate_call(Arena *arena, const Relocations *moves, Call *call);
