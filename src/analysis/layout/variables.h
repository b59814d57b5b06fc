// Storage slots by the names of the variables in them.
#pragma once

#include "abi/print.h"
#include "analysis/layout/preimages.h"
#include "project/project.h"

// As safe text: "balances[alice]", "1e18", "0".
typedef struct VariableChange {
    const char *name, *before, *after;
} VariableChange;

typedef VECTOR(VariableChange) VariableChanges;

typedef struct SlotChange {
    const Contract *contract; // whose layout the slot follows; may be null
    Word key, before, after;
} SlotChange;

// Adds an item for each variable in the slot whose value differs. A slot that cannot be named is "slot 3", or
// "slot 3[alice]" where the preimages tell that much.
void variables_describe(Arena *arena, VariableChanges *changes, const Project *project, const SlotChange *change,
                        const Preimages *preimages, AbiNames names);
