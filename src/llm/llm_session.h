// What the three methods share while a model advises one subject's search.
#pragma once

#include "llm/answer.h"
#include "llm/dry_run.h"
#include "llm/excerpt.h"
#include "llm/options.h"
#include "llm/prompt.h"

typedef struct LlmSession {
    LlmOptions options;
    DryRunner dry_runner;
    Survey survey;
    Menu menu;
    Archive archive;
    VECTOR(Choices) groups; // the menu, in parts that fit one prompt

    // The search, as last seen.
    Coverage coverage;
    Kinds *found; // by function id
    VECTOR(Sequence) sequences;

    size_t seed_rounds, scored_groups;
    Map goals_tried;
    Arena scratch; // lasts for one step of a method
    Arena arena;
} LlmSession;

typedef struct Question {
    Method method;
    const char *role;
    Choices focus;    // the functions whose code it needs most
    const char *task; // what follows the context
    json_t *schema;   // taken over; an object with one field, or one for each function
    double temperature;
    size_t token_limit;
} Question;

// The replayer must outlast the session, and be new.
void llm_session_init(LlmSession *session, Replayer *replayer, const LlmOptions *options);
void llm_session_free(LlmSession *session);

// The answer, which the caller releases; null if there is none.
json_t *llm_ask(LlmSession *session, Question question);

// Brings the view of the search up to date.
void llm_look(LlmSession *session);

// Runs a script that the model has just written or changed, and counts it.
DryRun llm_dry_run(LlmSession *session, Method method, Script *script);

// Hands a sequence to the search, which runs it. A seed is kept there even if it brings nothing new.
void llm_propose(LlmSession *session, Method method, Sequence sequence, bool is_seed);

// The most calls in each of so many sequences of one answer.
size_t llm_call_limit(const LlmSession *session, size_t sequences);

// A sequence of an answer, with as many calls as an answer may have.
Script llm_read_script(LlmSession *session, const json_t *sequence);

static inline bool llm_is_over(const LlmSession *session) {
    return *session->options.stop;
}
