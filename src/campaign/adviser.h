// The thread on which a language model advises the workers.
#pragma once

#include "campaign/workers.h"
#include "llm/llm.h"

// A zeroed one has not been started.
typedef struct Adviser {
    Workers *workers;
    LlmOptions options;
    pthread_t thread;
    bool is_running;
} Adviser;

// Start it before the workers. It uses the kinds and the components of their options.
MUST_USE bool adviser_start(Adviser *adviser, Workers *workers, Model *model, const SearchOptions *search,
                            Error *error);

// After workers_join(). A request that is under way is abandoned.
void adviser_join(Adviser *adviser);
