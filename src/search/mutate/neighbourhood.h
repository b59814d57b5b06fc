// In an audit of many contracts, a call drawn from all of them seldom has to do with the one before, and each look
// through them is slow. So a step draws from a few: those of its entry, their partners, and some at random.
#pragma once

#include "base/random.h"
#include "sandbox/sandbox.h"
#include "subject/call.h"

// What is known of one of the catalog's instances.
typedef struct Neighbour {
    VECTOR(size_t) targets;  // their places in the catalog
    VECTOR(size_t) partners; // the instances that a call to it reaches, or whose calls reach it
    bool is_token;
    uint64_t chosen_in; // the latest choice that had it
} Neighbour;

// A zeroed one is ready.
typedef struct Neighbourhood {
    VECTOR(Neighbour) all;
    Map by_address;
    size_t targets_read, tokens_read;
    Map partnerships;

    uint64_t choices;
    VECTOR(size_t) chosen;
    Catalog catalog; // has only their instances, targets and tokens
} Neighbourhood;

void neighbourhood_free(Neighbourhood *near);

// Takes the contracts that the sandbox's latest call has reached as partners of its target.
void neighbourhood_learn(Neighbourhood *near, const Sandbox *sandbox);

// What to draw from in work on these calls. It is the sandbox's own catalog if that is small, and now and then anyway.
// It has a target, and a token, if that one has. It lasts until the next choice.
const Catalog *neighbourhood_choose(Neighbourhood *near, const Sandbox *sandbox, Random *random, Sequence calls);
