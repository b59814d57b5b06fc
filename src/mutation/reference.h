// What one suite's corpus does on the code without a fault, and which faults each of its sequences comes to.
#pragma once

#include "mutation/checker.h"
#include "mutation/fault.h"
#include "search/exchange.h"

typedef struct Reference {
    Subject subject; // a copy of the suite's, with limits that suit faulty code
    Kinds kinds;
    VECTOR(Sequence) sequences; // those that begin alike are together
    uint64_t *hashes;           // of each, by checker_hash()

    // For each fault.
    bool *is_reached;
    bool *is_shared; // the set-up or a property comes to it, so that any sequence may show it
    uint8_t *hits;   // a bit for each sequence whose last call comes to it

    Strings broken; // the checks that fail without any fault
    Arena arena;
} Reference;

void reference_take_sequences(Reference *reference, Exchange *exchange);

// The subject, kinds and sequences must be set. The coverage is all that the suite's search has reached.
MUST_USE bool reference_measure(Reference *reference, const Faults *faults, const Coverage *coverage, Error *error);
void reference_free(Reference *reference);

bool reference_hits(const Reference *reference, size_t fault, size_t sequence);
