// What one function, modifier or getter does itself, by its syntax tree.
#pragma once

#include "analysis/facts/scope.h"
#include "analysis/layout/layout.h"

// A state variable, or else whatever a storage pointer points into.
typedef struct StatePlace {
    const char *variable;
    const json_t *pointer; // its declaration, or an expression that holds several for a moment
} StatePlace;

// What is done with a place.
typedef struct Usage {
    bool reads, writes;
    const json_t *pointer; // that is made to point into it, or null
} Usage;

typedef struct Use {
    StatePlace place;
    Usage usage;
} Use;

typedef struct Summary {
    VECTOR(Use) uses;
    VECTOR(const Definition *) callees; // with its modifiers; they may repeat
    unsigned decisions;
    bool is_opaque;    // it may touch storage in ways that the tree does not show, as in assembly
    bool calls_unseen; // code that has no tree, or a function that is only known at run time
} Summary;

Summary summary_of(const NameScope *scope, Layout layout, const Definition *definition);
void summary_free(Summary *summary);
