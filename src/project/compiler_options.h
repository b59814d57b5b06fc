// How an Echidna or Medusa configuration wants its project built. None of it can name a program.
#pragma once

#include "base/json.h"

// A zeroed one asks for nothing. Only the file and the libraries concern a project that forge or Hardhat builds.
typedef struct CompilerOptions {
    const char *file;    // absolute: the only source to start from; null for all
    bool ignores_tool;   // compile without the project's forge or Hardhat
    const char *version; // of solc; null to follow the pragmas
    Strings remappings;  // "[context:]prefix=target", with an absolute target
    json_t *settings;    // of solc's standard JSON; may be null
    json_t *libraries;   // from a name to the address that it is linked at; may be null
} CompilerOptions;
