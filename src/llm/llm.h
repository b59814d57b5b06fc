// A language model as an adviser to one subject's search. It runs on a thread of its own and has its own sandbox, so
// the search never waits for it.
#pragma once

#include "llm/options.h"

// Returns when every method has said all that it can, or once it is stopped.
void llm_run(const Subject *subject, const LlmOptions *options);
