// Which of a project's contracts are suites, and under whose rules. The configurations and the code decide.
#pragma once

#include "config/suite.h"

// Adds the suites of the named contract, or with null, all of the project's. With the request's `config` or `mode`,
// they are only the harnesses of that.
MUST_USE bool suites_find(Arena *arena, Suites *suites, const Project *project, const Contract *named, Error *error);

void suites_free(Suites *suites);
