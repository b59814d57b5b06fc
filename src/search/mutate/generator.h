// What the search draws on to make and change calls: chance, and all that it has learned of the subject so far.
// It only looks at the sandbox, and runs nothing.
#pragma once

#include "sandbox/runner.h"
#include "search/corpus.h"
#include "search/dataflow.h"
#include "search/mutate/dictionary.h"
#include "search/mutate/neighbourhood.h"
#include "search/mutate/precedents.h"
#include "search/papers/evolution.h"
#include "search/papers/survey.h"
#include "subject/input.h"

enum { EARLIEST_TIME = 1438269973 }; // Ethereum's first block

enum { LEAST_AMOUNT_BITS = 64 }; // a narrower number is taken for something else

enum { KNOWN_ASK_LIMIT = 12, EXAMPLE_LIMIT = 12 };

// An ask that a function has made.
typedef struct KnownAsk {
    Ask ask;
    bool is_to_caller; // whoever that is
} KnownAsk;

// How a function deals with an outsider who calls it.
typedef struct Dealing {
    bool has_served;   // it has changed something for one
    bool takes, gives; // assets
    bool is_source;    // it gives for nothing, to one who has done nothing
    Asset taken;       // the latest
} Dealing;

// What the calls to one function have shown about it.
typedef struct CallStats {
    uint64_t calls, work;
    uint64_t effective; // calls that changed something, and in which nothing failed
    uint32_t entries;   // lasting ones that it has ended
    uint32_t progress;  // the most of any
    bool has_changed, has_finding;
    unsigned observed;
    bool checks_signatures;
    Dealing dealing;
    struct {
        KnownAsk *items;
        size_t count;
    } asks;                  // of the latest call that had any
    Footprint reads, writes; // slots, from the calls that were kept
    struct {
        const CorpusEntry *items[EXAMPLE_LIMIT];
        size_t count;
    } examples; // lasting entries that end with an effective call of it
} CallStats;

// What the actor of a scene has to work with.
typedef struct Means {
    VECTOR(Address) tokens; // that it holds; those that it has just got come last
    Words amounts, ids;     // that have come up
} Means;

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
    Precedents precedents;
    Means means;
    Dataflow dataflow;
    Neighbourhood neighbourhood;
    CallStats *call_stats; // by function id
    uint64_t usual_work;   // of a call
    Map fits;              // whether a parameter asks for a contract

    // For the entry being worked on.
    CorpusEntry *parent;
    const Catalog *catalog; // of the instances, targets and tokens to draw from
    // Of its last call.
    VECTOR(Comparison) comparisons; // those that matter most come last
    VECTOR(uint64_t) reads, writes; // slots, by their hashes
    VECTOR(Address) involved;       // the accounts that it calls
    Arena scratch;                  // has all that is made
    Inputs inputs;                  // for anyone's use within a function
} Generator;

static inline bool one_in(Generator *gen, uint64_t times) {
    return random_one_in(&gen->random, times);
}

static inline uint64_t below(Generator *gen, uint64_t bound) {
    return random_below(&gen->random, bound);
}

// An index into a list that is not empty: half of the time any, and else one of the last few.
static inline size_t recent_index(Generator *gen, size_t count, size_t few) {
    return count - 1 - below(gen, one_in(gen, 2) ? count : MIN(count, few));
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
