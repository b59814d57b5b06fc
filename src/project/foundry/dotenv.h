// The .env format as forge reads it, which is by the rules of dotenvy 0.15.
#pragma once

#include "base/json.h"

// Adds each variable of the text to the object, unless that or the environment has it already. Reading stops at the
// first assignment that is not valid, whose line is left in `bad_line`; else that is 0. False if the variables expand
// past a limit.
MUST_USE bool dotenv_parse(json_t *variables, size_t *bad_line, const char *text, Error *error);

// The value in the environment, else in the object, which may be null. Null if neither has the name.
const char *dotenv_lookup(const json_t *variables, const char *name);
