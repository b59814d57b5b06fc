// Gives a project the contracts that are already on a chain, before any subject is made of it.
//
// Code is matched to the project's own artifacts, even if it was built with other metadata, immutables or libraries.
// Any other code gets the interface that can be recovered from it.
#pragma once

#include "project/project.h"

enum { RESIDENT_LIMIT = 32 };

// Adds the contract at the address, with the code that it passes calls on to. So are the pools that it knows of, or if
// it is a pool, its tokens. Fails if it has no code that the EVM can run, or there are too many.
MUST_USE bool residents_add(Project *project, Chain *chain, Address address, Error *error);

// A contract for this runtime code, and any that differs only in its immutables. It is not yet the project's.
Contract residents_recover(Project *project, Bytes bytes);

// Makes the project know the code of a contract that a call created.
void residents_add_created(Project *project, Bytes bytes);

bool residents_include(const Project *project, Address address);
