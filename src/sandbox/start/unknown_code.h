// Contracts that a set-up deploys from bytecode, or meets on a fork.
#pragma once

#include "project/project.h"

// Makes the project know this runtime code. Its functions are those that can be recovered from it, with the names and
// types of whichever of the project's interfaces it has. It is named after that interface, or else by the label, which
// may be null.
void unknown_code_add(Project *project, Bytes code, const char *label);
