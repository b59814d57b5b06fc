// What static analysis knows of the contracts in one sandbox, taken together, and the advice that follows from it.
#pragma once

#include "analysis/facts/facts.h"
#include "sandbox/coverage.h"
#include "search/advice.h"

// A set of state variables or slots, which may seem to hold some that it does not.
typedef struct Footprint {
    uint64_t bits[4];
} Footprint;

static inline void footprint_add(Footprint *footprint, uint64_t hash) {
    footprint->bits[hash >> 62] |= 1ull << hash % 64;
}

static inline bool footprints_meet(const Footprint *a, const Footprint *b) {
    return (a->bits[0] & b->bits[0]) | (a->bits[1] & b->bits[1]) | (a->bits[2] & b->bits[2]) |
           (a->bits[3] & b->bits[3]);
}

// A function together with the functions of other contracts that it calls.
typedef struct Profile {
    const FunctionFacts *facts; // its own; null if its contract has not been met
    Footprint reads, writes;
    unsigned complexity, dangers[DANGER_KIND_COUNT];
} Profile;

// From 0 to 100, by its dangers.
float profile_vulnerability(const Profile *profile);

typedef struct Survey {
    const Subject *subject;
    Facts **facts;     // by contract index; null for one that has not been met
    Profile *profiles; // by function id
    Map by_family;     // the contract's coverage, by its code's family
    size_t instances_seen;
    Arena arena;
} Survey;

Survey survey_new(const Subject *subject);
void survey_free(Survey *survey);

// Analyses the contracts that the sandbox has met since last time, and gives each its entry in the coverage, which must
// outlast the survey. True if there were any.
bool survey_update(Survey *survey, Sandbox *sandbox, Coverage *coverage);

// Static scores for the sandbox's targets, and as plans, the pairs in which one writes what a dangerous other reads.
void survey_advise(const Survey *survey, const Sandbox *sandbox, Advice *advice);

// The variables that these names stand for in a contract.
Footprint survey_footprint(const Contract *contract, Strings names);

// From 0 to 100: how much code that has never run lies beyond the side of a branch that has never been taken.
float survey_promise(const Survey *survey, const Branch *branch);
