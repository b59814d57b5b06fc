// Calls that have worked before, as a start for new ones. Chance alone seldom gets many arguments right at once.
#pragma once

#include "search/mutate/generator.h"

// Offers a lasting entry as an example of its last call's function.
void examples_add(Generator *gen, const CorpusEntry *entry);
// Lets go of the entries that are no longer lasting.
void examples_prune(Generator *gen);

// A call of the function that has changed something, or null.
const Call *examples_of_success(Generator *gen, const Function *function);
