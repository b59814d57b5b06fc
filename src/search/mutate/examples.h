// Calls that have got somewhere before, as a start for new ones. Chance alone seldom gets many arguments right at once.
#pragma once

#include "search/mutate/generator.h"

// Offers a lasting entry as an example of its last call's function.
void examples_add(Generator *gen, const CorpusEntry *entry);
// Lets go of the entries that are no longer lasting.
void examples_prune(Generator *gen);

// A call of the function that has changed something, or null.
const Call *examples_of_success(Generator *gen, const Function *function);
// As generate_call(). The less often the function succeeds, the likelier it is to vary an example instead.
Call examples_call(Generator *gen, const Target *target, const Call *before);
// Varies any call of the corpus. Once entries are trimmed, a call is as common there as it is needed.
Call examples_any(Generator *gen, const Call *before);
