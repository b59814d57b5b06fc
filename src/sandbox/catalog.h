// What a sandbox offers to the search: the contracts that it has met, what may be called and checked there, and who
// may call. targets.h and the set-up fill these in.
#pragma once

#include "abi/value.h"
#include "subject/subject.h"

// A function at an address.
typedef struct Target {
    Address address;
    const Function *function;
} Target;

typedef VECTOR(Target) Targets;

typedef struct Instance {
    Address address;
    const Contract *contract; // null if its code is not the project's
    const char *name;
    Bytes code;  // as it was deployed, for the first instance of a contract; else empty
    bool is_met; // on the forked chain, though it is none of the project's residents
} Instance;

// Values that a suite wants tried for each parameter of this name.
typedef struct Fixture {
    const char *name;
    const AbiValue *items;
    size_t count;
} Fixture;

// The lists grow as calls create contracts, and never shrink: in some states, one may not be there.
typedef struct Catalog {
    VECTOR(Instance) instances;
    Targets targets, properties, objectives;
    Target closing; // Foundry's afterInvariant; its function is null if there is none
    VECTOR(Address) harnesses;
    VECTOR(Address) tokens, pools; // among the targets, outside a suite
    VECTOR(Address) silent_tokens; // see silent_tokens.h
    VECTOR(Address) endowments;    // the tokens that the attacker starts with
    Map by_selector;               // the index of a target, by its address and selector
    VECTOR(Fixture) fixtures;
    bool adopts_new_contracts; // as targets

    Map offered;     // the instances, and the contracts whose functions are targets at each address
    Map allowed;     // for rule_check.h: the set-up's targets, and the addresses of its contracts
    bool *is_barred; // by function id: it is no target in a contract that a sequence creates
} Catalog;

typedef struct Senders {
    Address *items;
    size_t count, capacity;
    bool takes_any; // besides those
    VECTOR(Address) excluded;
} Senders;

// True if anything that has `items` and `count` lists the address.
#define LISTS_ADDRESS(list, address) addresses_contain((Addresses){(list)->items, (list)->count}, address)

static inline bool addresses_contain(Addresses addresses, Address address) {
    FOR_EACH (item, &addresses)
        if (item->limb[0] == address.limb[0] && word_equal(*item, address)) return true;
    return false;
}
