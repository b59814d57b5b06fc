// Changes to runtime code that leave every other instruction, and every jump destination, where it was.
#pragma once

#include "evm/code.h"
#include "project/contract.h"

// Instructions in place of one.
typedef struct Patch {
    const Contract *contract;
    uint32_t pc;
    Bytes code;
} Patch;

// By contract, and then by pc.
typedef struct Patches {
    const Patch *items;
    size_t count;
} Patches;

// False if the instruction lies in too short a stretch of code to be jumped away from.
bool patch_fits(const Code *code, uint32_t pc);

// The contract's deployed code with its patches, each of which must fit. Their stretches of code move to its end.
Bytes patches_apply(Arena *arena, Patches patches, const Contract *contract, Bytes deployed);
