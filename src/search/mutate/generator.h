// What the search draws on to make and change calls: chance, and all that it has learned of the subject so far.
// It only looks at the sandbox, and runs nothing.
#pragma once

#include "sandbox/runner.h"
#include "search/corpus.h"
#include "search/mutate/dictionary.h"
#include "search/papers/evolution.h"
#include "search/papers/survey.h"
#include "subject/input.h"

enum { EARLIEST_TIME = 1438269973 }; // Ethereum's first block

enum { KNOWN_ASK_LIMIT = 12 };

// An ask that a function has made.
typedef struct KnownAsk {
    Ask ask;
    bool is_to_caller; // whoever that is
} KnownAsk;

// What the calls to one function have shown about it.
typedef struct CallStats {
    uint64_t calls, work;
    unsigned observed;
    bool checks_signatures;
    struct {
        KnownAsk *items;
        size_t count;
    } asks;                  // of the latest call that had any
    Footprint reads, writes; // slots, from the calls that were kept
    const Call *success;     // the latest of those that changed something; null if none has
} CallStats;

typedef struct Generator {
    const Subject *subject;
    Sandbox *sandbox;
    const Runner *runner;
    const Corpus *corpus;
    const Survey *survey;
    Evolution *evolution;
    Yield *yields; // by mutator
    Components disabled;
    Random random;

    Dictionary dictionary;
    CallStats *call_stats; // by function id
    Map fits;              // whether a parameter asks for a contract

    // For the entry being worked on.
    CorpusEntry *parent;
    VECTOR(Comparison) comparisons; // of its last call
    Arena scratch;                  // has all that is made
    Inputs inputs;                  // for anyone's use within a function
} Generator;

static inline bool one_in(Generator *gen, uint64_t times) {
    return random_one_in(&gen->random, times);
}

static inline uint64_t below(Generator *gen, uint64_t bound) {
    return random_below(&gen->random, bound);
}

static inline bool is_on(const Generator *gen, Component component) {
    return component_is_on(gen->disabled, component);
}

static inline size_t deployment_count(const Generator *gen) {
    return gen->subject->deployed.count;
}

static inline CallStats *call_stats_of(const Generator *gen, const Call *call) {
    return &gen->call_stats[call->function->id];
}

static inline Ask known_ask_for(const KnownAsk *known, const Call *call) {
    return (Ask){known->is_to_caller ? call_caller(call) : known->ask.callee, known->ask.selector, known->ask.turn};
}
