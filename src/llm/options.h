// What a model's session is told, and its ways to the search.
#pragma once

#include "llm/model.h"
#include "sandbox/coverage.h"
#include "subject/kind.h"

typedef struct LlmOptions {
    Model *model;
    unsigned methods; // a bit for each Method
    Kinds kinds;
    bool has_search;      // and not only workers that run the proposals
    Sequence deployments; // that every proposal starts with
    const atomic_bool *stop;

    // Adds the search's coverage, and for each function by its id, the kinds found through it above `info`.
    void (*look)(void *context, Coverage *coverage, Kinds *found);
    // Gives the search's sequences one by one, as exchange_next() does.
    bool (*next_sequence)(void *context, Arena *arena, size_t *cursor, Sequence *sequence);
    // The advice is handed over.
    void (*on_advice)(void *context, Advice advice);
    void *context;
} LlmOptions;
