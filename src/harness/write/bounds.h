// Which arguments make a function succeed: plain data.
#pragma once

#include "abi/value.h"
#include "project/project.h"

typedef enum BoundKind {
    BOUND_NONE,
    BOUND_FIXED,  // to the example's value
    BOUND_SENDER, // whoever makes the call, and now and then another
    BOUND_ACTOR,
    BOUND_AMONG,     // the choices
    BOUND_RANGE,     // from `low` to `high`
    BOUND_LIMIT,     // the same, where the code refuses more
    BOUND_MAGNITUDE, // a signed number, less than `high` either way
    BOUND_FUTURE,    // from `low` to `high` seconds after the present
    BOUND_UP_TO,     // from `low` to what the view says
    BOUND_VIEW,      // just what the view says
    BOUND_PAID,      // the ether that the call carries
} BoundKind;

enum { VIEW_INPUT_LIMIT = 2, CHOICE_LIMIT = 4, APPROVAL_LIMIT = 4 };

// What a view is given: one of these, or else the index of an argument of the call.
enum { INPUT_SENDER = -1, INPUT_TARGET = -2 };

typedef struct Getter {
    Address account;
    const AbiFunction *abi;
    int inputs[VIEW_INPUT_LIMIT];
} Getter;

// It has the shape of its value.
typedef struct Bound {
    BoundKind kind; // of a scalar or a byte string
    const AbiValue *value;
    struct Bound *items;
    size_t count;

    Word low, high;
    Addresses choices;
    Getter view;
} Bound;

// What the sender must allow before the call.
typedef struct Approval {
    Address token, spender;
    const AbiFunction *spender_view; // of the target's, that gives each sender's own spender; may be null
    bool is_for_all;                 // as of NFTs
} Approval;

typedef struct CallBounds {
    Address sender, target; // of the example
    bool is_at_start;       // the example needed no call before it
    Bound arguments, paid;
    struct {
        Approval *items;
        size_t count;
    } approvals;
} CallBounds;

// Every leaf is fixed.
Bound bound_of_value(Arena *arena, const AbiValue *value);

// True if it leaves nothing to the fuzzer or the sender.
bool bound_is_constant(const Bound *bound);

// True for an address that should be a contract's, by its type or its name.
bool wants_contract(const AbiType *type);
