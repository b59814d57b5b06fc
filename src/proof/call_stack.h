// The stack of Solidity functions, internal ones included, at one moment of a transaction.
//
// The EVM keeps no such stack, and the optimiser inlines functions and lets them share code. So it is made from the
// functions that the source map names in turn, and may hold one that has returned, or that only lent its code.
#pragma once

#include "analysis/source/bodies.h"
#include "trace/trace.h"

typedef struct Activation {
    const Body *body; // null at the bottom of each frame, which stands for the call itself
    Token name;       // the function's; empty if it is not known
    uint32_t depth;   // of its frame
    Site site;        // its latest instruction
    Span first, span; // the first and the latest that are a part of its body; empty until there is one
    Token returned;   // the function that it called, if that has returned since its latest instruction
    bool is_entered;  // by a jump to its start, or as the frame's own function; so it is neither inlined nor a lender
    bool has_jumped;  // its latest instruction did
    bool has_branched, reads_state;
    uint32_t lent_from, lent_until; // offsets, if this part of the function below runs for another part; else 0
} Activation;

typedef VECTOR(Activation) CallStack;

typedef enum Moment {
    MOMENT_END, // of the call with this index in the record
    MOMENT_LOG, // the event with this index is emitted
} Moment;

// A require or a revert in the source.
typedef struct Revert {
    const Body *body;
    Span span;
    Token name;          // what it calls: require, revert or a custom error; empty if there is none
    bool is_past_branch; // its own code has run since the latest branch
} Revert;

typedef struct CallStackObserver {
    Observer observer;
    Sandbox *sandbox;
    Arena *arena;
    Moment moment;
    size_t index;
    CallStack stack;
    bool has_come; // the moment; the stack then stays as it is
    Revert revert; // by which the frame ended, if it did so

    Map bodies;                 // by source
    Map named;                  // bodies, by contract and name
    Span argument;              // that was pushed since the latest branch
    const Body *arguments_body; // that it is in; null if there is none
    bool has_read_size;         // of the calldata, since the latest branch
    bool has_jumped_in;         // to a function, with the previous instruction
} CallStackObserver;

// Watches the sandbox's next transaction. The bodies are read into the arena.
void call_stack_start(CallStackObserver *watcher, Sandbox *sandbox, Arena *arena, Moment moment, size_t index);
void call_stack_stop(CallStackObserver *watcher);
void call_stack_free(CallStackObserver *watcher);

// The function of this name in the site's code, or null.
const Body *call_stack_function(CallStackObserver *watcher, Site site, Token name);
