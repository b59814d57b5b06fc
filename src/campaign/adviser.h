// The thread on which a language model advises the workers.
#pragma once

#include "campaign/workers.h"
#include "llm/llm.h"
#include "report/checklist.h"

// A zeroed one has not been started.
typedef struct Adviser {
    Workers *workers;
    LlmOptions options;
    pthread_t thread;
    bool is_running;
    atomic_bool is_writing;      // the model is still at its harness
    VECTOR(HarnessBuild) builds; // of that, in which a property failed
} Adviser;

// Start it before the workers. It uses the kinds and the components of their options.
MUST_USE bool adviser_start(Adviser *adviser, Workers *workers, Model *model, const SearchOptions *search,
                            const char *out, Error *error);

// After workers_join(). A request that is under way is abandoned. The checklist takes over the builds, whose files
// stay, since saved findings are replayed from them.
void adviser_join(Adviser *adviser, Checklist *checklist);
