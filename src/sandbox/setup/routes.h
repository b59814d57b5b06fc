// Finds the code that an account passes calls on to, by making calls and watching where they go.
#pragma once

#include "evm/vm.h"
#include "project/project.h"

typedef struct Route {
    Address address, code_at;
    Selectors selectors; // of a diamond's facet; none if it gets every call that the account does not know
} Route;

typedef VECTOR(Route) Routes;

// Makes a call that the next one does not see, and leaves its record in the Vm. Gives its output, or nothing if it
// failed.
typedef struct Asker {
    Bytes (*ask)(void *context, Address address, uint32_t selector, int64_t gas);
    void *context;
    const Vm *vm;
} Asker;

// Adds the account's routes. The selectors that its loupe lists (ERC-2535) are tried, and so are the guesses.
void routes_find(Arena *arena, Routes *routes, const Asker *asker, Address address, Selectors guesses);
