// The inside of a counsel, which its three methods share.
#pragma once

#include "llm/answer.h"
#include "llm/dry_run.h"
#include "llm/excerpt.h"
#include "llm/llm_session.h"
#include "llm/prompt.h"

typedef struct Counsel {
    CounselOptions options;
    Theatre theatre;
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
} Counsel;

typedef struct Question {
    Method method;
    const char *role;
    Choices focus;    // the functions whose code it needs most
    const char *task; // what follows the context
    json_t *schema;   // taken over; an object with one field, or one for each function
    double temperature;
    size_t token_limit;
} Question;

// The answer, which the caller releases; null if there is none.
json_t *counsel_ask(Counsel *counsel, Question question);

// Brings the view of the search up to date.
void counsel_look(Counsel *counsel);

// Rehearses a script that the model has just written or changed, and counts it.
Rehearsal counsel_rehearse(Counsel *counsel, Method method, Script *script);

// Hands a sequence to the search, which runs it. A seed is kept there even if it brings nothing new.
void counsel_propose(Counsel *counsel, Method method, Sequence sequence, bool is_seed);

// How calls are written, for the end of a prompt.
const char *counsel_call_format(Counsel *counsel);

static inline bool counsel_is_over(const Counsel *counsel) {
    return *counsel->options.stop;
}

// A piece of each method's work. False once it has no more to do.
bool seeds_step(Counsel *counsel);
bool scores_step(Counsel *counsel);
bool agents_step(Counsel *counsel);
