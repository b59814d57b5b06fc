// A language model for one run: its cache, its limits, its log, and what is done about each fault.
// One thread uses it at a time.
#pragma once

#include "llm/chat.h"
#include "search/advice.h"

typedef struct ModelOptions {
    const char *url; // null for no model
    const char *name;
    const char *key;                     // may be null
    const char *cache, *log;             // a folder and a file; either may be null, the first for the usual one
    uint64_t request_limit, token_limit; // the second is 0 for none
    uint64_t window;                     // in tokens; 0 for the server's
    uint64_t rounds;                     // of reflection on one goal
    double seconds;                      // to wait for one answer
} ModelOptions;

// What one method cost, and what it gave.
typedef struct Spending {
    uint64_t requests, cached, failures; // sent; answered from the cache instead; sent and of no use
    uint64_t prompt_tokens, answer_tokens;
    double seconds;
    uint64_t proposals, valid, executed; // sequences: all; those that fit the ABI as they came; those that were run
} Spending;

typedef struct ModelUsage {
    const char *name;
    Spending methods[METHOD_COUNT]; // that of METHOD_NONE is the check before fuzzing
} ModelUsage;

Spending model_usage_total(const ModelUsage *usage);

// Faults that only the asker can see. Each kind costs one warning.
typedef enum Slip { SLIP_SHAPE, SLIP_FUNCTION, SLIP_TYPE, SLIP_WINDOW, SLIP_CUT, SLIP_COUNT } Slip;

typedef struct Model {
    ModelOptions options;
    Chat chat;
    ModelUsage usage;
    size_t window;                       // in tokens; it shrinks when a prompt overflows
    uint64_t request_limit, token_limit; // the part of the options' that may have been used when this subject ends
    size_t reasoning_tokens;             // allowed beyond those of the answer
    bool is_spent;                       // a limit was reached; cached answers still come
    bool is_gone;                        // the server keeps failing; likewise
    unsigned failures_in_a_row, warned;
    int log;
} Model;

// Fails for an endpoint that is wrong from the start. The options' strings must outlast the model.
MUST_USE Model *model_open(const ModelOptions *options, Error *error);
void model_close(Model *model);

// Gives the next subject its share of what is left of the limits.
void model_share(Model *model, size_t subjects_left);

typedef struct Query {
    Method method;
    const char *role; // for the log
    ChatRequest request;
} Query;

// The answer's JSON object, which the caller releases, from the cache or else the server. Null if there is none; if
// `window` has then changed, a shorter prompt may succeed.
json_t *model_ask(Model *model, const Query *query, const atomic_bool *stop);

// The detail must be safe text.
void model_note_slip(Model *model, Slip slip, const char *detail);

// A cautious guess, for code.
enum { BYTES_PER_TOKEN = 3 };
