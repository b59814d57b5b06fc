// Makes a stored sequence follow its contracts to where they are today. Any edit moves one that CREATE2 makes, and one
// more deployment moves all that come after it.
#pragma once

#include "sandbox/runner.h"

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

// Runs the sequence from the start, and changes the addresses in its calls from those that it once created to today's.
void relocate(Arena *arena, Runner *runner, Sequence sequence, Creations once);
