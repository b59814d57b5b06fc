// What a model's session is told, and its ways to the search.
#pragma once

#include "harness/build.h"
#include "llm/model.h"
#include "proof/finding.h"
#include "sandbox/coverage.h"
#include "subject/kind.h"

typedef struct LlmOptions {
    Model *model;
    unsigned methods; // a bit for each Method
    Kinds kinds;
    bool has_search;      // and not only workers that run the proposals
    Sequence deployments; // that every proposal starts with
    const char *out;      // the run's folder
    const atomic_bool *stop;
    atomic_bool *is_writing; // cleared once the model has written its harness, or will write none

    // Adds the search's coverage, and for each function by its id, the kinds found through it above `info`.
    void (*look)(void *context, Coverage *coverage, Kinds *found);
    // Gives the search's sequences one by one, as exchange_next() does.
    bool (*next_sequence)(void *context, Arena *arena, size_t *cursor, Sequence *sequence);
    // As AuthorOptions has them.
    void (*on_advice)(void *context, Advice advice);
    void (*on_finding)(void *context, Finding *finding);
    void (*on_build)(void *context, HarnessBuild build);
    void *context;
} LlmOptions;
