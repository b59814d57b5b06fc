// A Foundry invariant suite for an audit's contracts, as data: where it starts, and its handlers and properties.
// write/write.h makes one, print.h gives its source, and build.h compiles that.
#pragma once

#include "harness/symbols.h"
#include "subject/call.h"

// A value that the set-up hands to the handlers, under a name.
typedef struct Binding {
    const char *name;
    Word value;               // in the audit's world; the suite's own set-up may come to another
    const Contract *contract; // its type; null for a plain address or word
    bool is_word;             // a bytes32
} Binding;

// The first bindings are these accounts: alice, bob and the attacker.
enum { HARNESS_ACTORS = 3 };

typedef enum HarnessPartKind {
    PART_MEMBER,     // of the actors' contract: a handler, a helper or a variable
    PART_PRIVILEGED, // a handler that acts as an owner, in a contract of its own
    PART_PROPERTY,   // statements that return false if it is broken
} HarnessPartKind;

typedef struct HarnessPart {
    HarnessPartKind kind;
    const char *name, *code;
    const Contract *contract; // that assay wrote it for; may be null
    const char *claim;        // of a property: what it says, and whose words those are
    bool is_models;
    Span quoted;         // the comment that a model's property rests on; empty if that is in a doc
    unsigned hearings;   // how often such a property has failed, and gone back to be judged
    bool is_upheld;      // the judgement was that the code has a bug
    const char *offence; // what a handler was seen to do that no plain call can, as a phrase; else null

    unsigned first_line, last_line; // where it was last printed
    const char *fault;              // why it did not compile there; else null
} HarnessPart;

typedef VECTOR(HarnessPart) HarnessParts;

typedef struct Harness {
    const Subject *audit;
    const char *name; // its contracts are NAMEHandlers, NAMEInvariants and so on
    Symbols symbols;
    VECTOR(Binding) bindings;
    Word keys[HARNESS_ACTORS]; // zero where it is not known

    Text variables; // statements that fill `d`, a HarnessDeployment, from the variables of the project's own set-up
    Text set_up;    // those that follow them, or that deploy the contracts
    // What does the same in the audit's world. Its last calls give tokens to the attacker, who is then no outsider.
    Sequence opening;
    size_t gifts_to_attacker;

    Text helpers; // functions that all handlers may use
    HarnessParts parts;
    Omissions omissions; // the functions that have no handler
    Arena arena;
} Harness;

void harness_free(Harness *harness);

bool harness_has_actor(const Harness *harness, Address address);

// True if its set-up has a token in place of a contract that the project lacks.
bool harness_has_stand_in(const Harness *harness);

// Null if there is none. It lasts until a part is added or removed.
HarnessPart *harness_find(const Harness *harness, HarnessPartKind kind, const char *name);

// Adds the part, or puts it in place of its namesake.
void harness_put(Harness *harness, HarnessPart part);

void harness_remove(Harness *harness, const HarnessPart *part);

// Likewise, and notes it as an omission.
void harness_omit(Harness *harness, const HarnessPart *part, const char *why);

// Removes the parts that have a fault, and notes each as an omission. False if there is none.
bool harness_remove_faulty(Harness *harness);

// The function by which the actors' contract answers for a property is called CHECK_PREFIX and then its name.
#define CHECK_PREFIX "check_"
#define INVARIANT_PREFIX "invariant_"
