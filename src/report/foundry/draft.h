// A test while it is being written: its statements, and the declarations that they have come to need.
//
// Whatever comes from the contract under test reaches the source only as a checked identifier or an escaped literal.
#pragma once

#include "project/solidity/spelling.h"
#include "proof/finding.h"
#include "report/foundry/recording.h"

// An address with a name in the test.
typedef struct NamedAddress {
    Address address;
    const char *name;
    bool is_variable; // it is assigned, since its value depends on the code
} NamedAddress;

// Something that has been declared, by a key that says what for.
typedef struct Declared {
    const void *owner;
    const char *key, *name;
    Text body; // an interface's
} Declared;

typedef struct TestDraft {
    const Finding *finding;
    Sandbox *sandbox;
    Recording recording;

    Text *out;       // where statements go
    unsigned indent; // in levels
    Text imports, structs, builders;

    VECTOR(NamedAddress) members;
    VECTOR(Declared) declared;
    Map identifiers;
    Arena arena;
} TestDraft;

void draft_free(TestDraft *draft);

// Adds a line at the present indentation. One that ends in `{` indents those after it, up to one that starts with `}`.
void draft_line(TestDraft *draft, const char *format, ...) PRINTF_LIKE(2);

// An identifier that nothing else in the test has, as like the wish as can be.
const char *draft_new_name(TestDraft *draft, const char *wish);

NamedAddress *draft_find_member(const TestDraft *draft, Address address);

// The declaration with this owner and key. If it is new, its name is null. The pointer lasts until the next one.
Declared *draft_declaration(TestDraft *draft, const void *owner, const char *key);

// True if a suite's own set-up comes before the sequence, in place of deployments.
static inline bool draft_is_for_suite(const TestDraft *draft) {
    return draft->sandbox->genesis.calls.count;
}
