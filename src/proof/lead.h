// Whether a language model's proposal led to a sequence, and so to any finding that comes of it.
#pragma once

#include "base/common.h"

// Writing a harness, and then LLAMA's, LLM4Fuzz's and SmartFuzz's.
typedef enum Method { METHOD_NONE, METHOD_HARNESS, METHOD_SEEDS, METHOD_SCORES, METHOD_AGENTS, METHOD_COUNT } Method;

typedef struct Lead {
    Method method;
    bool is_mutated; // the sequence descends from the proposal, and is not the proposal itself
} Lead;

static inline const char *method_name(Method method) {
    return (const char *[]){"none", "harness", "seeds", "scores", "agents"}[method];
}
