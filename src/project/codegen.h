// How the compiler is to make a project's code.
#pragma once

#include "base/json.h"
#include "project/solidity/version.h"

// In literal code, each operator, check and write of the source has instructions of its own, which the source map
// names. Only inline assembly and the compiler's helpers are optimised, since that saves stack slots.
typedef enum Codegen {
    CODEGEN_OWN, // by the project's settings
    CODEGEN_LITERAL,
    CODEGEN_LITERAL_IR, // through IR, for what does not compile otherwise
} Codegen;

// Changes the settings of solc's standard JSON to that.
void codegen_apply(Codegen codegen, json_t *settings, Version compiler);

// The variables that make forge do the same.
Strings codegen_for_forge(Codegen codegen);
