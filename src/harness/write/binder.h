// Gives names to the contracts, accounts and identifiers of the start state. The suite's set-up must come by each in a
// way that survives a change to the code, so a plain address is the last resort.
#pragma once

#include "harness/harness.h"
#include "sandbox/sandbox.h"

// A way for the set-up to get a value.
typedef struct Origin {
    Word value;
    const char *wish, *expression; // a private variable gives only the first
    bool is_word;                  // a bytes32, not an address
    bool is_variable;              // the expression is one of the project's own set-up
} Origin;

typedef struct Binder {
    Harness *harness;
    Sandbox *sandbox;
    VECTOR(Origin) origins; // the best first
    Map names;
    Map constants; // the name of each function in the harness's helpers, by the hash of its text
} Binder;

void binder_free(Binder *binder);

// An identifier that nothing else in the harness has, as like the wish as can be.
const char *binder_new_name(Binder *binder, const char *wish);
bool binder_has_name(const Binder *binder, const char *name);

// Adds the origins among the state variables of the project's own set-up.
void binder_read_variables(Binder *binder);

// Binds each contract that has an origin, and then those that its views and its creations lead to.
void binder_bind_contracts(Binder *binder);

// Binds the origin's value under this very name.
void binder_bind_as(Binder *binder, Origin origin, const char *name);

// Null if the value is not bound. It lasts until another is.
const Binding *binder_find(const Binder *binder, Word value);

// The same, binding it first if it has an origin. An account without code always has one, unless it is a secret.
const Binding *binder_bind(Binder *binder, Word value, bool is_word);

// True if binder_bind() would give one.
bool binder_can_bind(const Binder *binder, Word value, bool is_word);

// True if the harness can use the contract as a type.
bool binder_import(Binder *binder, const Contract *contract);
