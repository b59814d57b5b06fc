// What a transaction did, as a list that two tiers can be compared by.
#pragma once

#include "evm/vm.h"

typedef enum Ending { ENDING_SUCCESS, ENDING_REVERT, ENDING_FAILURE, ENDING_COUNT } Ending;

// Something that a transaction did, on which the tiers must agree.
typedef struct Fact {
    const char *name;
    Word value;
} Fact;

typedef VECTOR(Fact) Facts;

// The tiers may name different faults for a frame that loses all its gas.
Ending ending_of(Status status);

// Replaces the facts with those of the Vm's latest transaction.
void facts_note(Facts *facts, const Vm *vm, const Result *result);

// The same for what the fast tier told the search, which native code must not change.
void facts_note_feedback(Facts *facts, const Vm *vm);

// The index of the first fact that differs, or the count if none does.
size_t facts_shared(const Facts *a, const Facts *b);
