// Whether the suites catch a fault: some check fails with it, on a sequence on which it does not fail without.
#pragma once

#include "mutation/reference.h"

typedef struct References {
    const Reference *items;
    size_t count;
} References;

// One thread uses it, which must be able to run a Vm.
typedef struct Judge {
    References references;
    uint64_t seed, calls;        // of the search with each fault
    VECTOR(Checker *) originals; // for each suite, once it is needed
} Judge;

// Sets the fate of the fault with this index.
void judge_fault(Judge *judge, Fault *fault, size_t index);
void judge_free(Judge *judge);
