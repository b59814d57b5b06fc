// How a project's contracts fit together, going by the types and names of their parameters.
#pragma once

#include "project/project.h"

// True if the parameter asks for such a contract: by its type, by an interface that the contract has all of, or for a
// plain address, by its name.
bool wiring_fits(const Project *project, const AbiType *parameter, const Contract *contract);

// These contracts and the project's own that they ask for, each after those that it needs.
Contracts wiring_order(Arena *arena, const Project *project, Contracts wanted);

// The target's own contracts that stand by themselves: deployable, with something to call, and no other's base.
// In a folder, tests and what only they use are left out.
Contracts wiring_standalone(Arena *arena, const Project *project);
