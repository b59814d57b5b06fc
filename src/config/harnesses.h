// Matches Echidna's and Medusa's configurations to contracts. Both tools are often told the contract on the command
// line, so a file alone leaves it to be inferred from the code.
#pragma once

#include "config/suite.h"

// As suites_find(), for those two tools. A configuration that is for no contract is an omission.
MUST_USE bool harnesses_find(Arena *arena, Suites *suites, const Project *project, const Contract *named, Error *error);
