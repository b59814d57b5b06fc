// The inside of a Search, which its parts share.
#pragma once

#include "abi/value.h"
#include "proof/triage.h"
#include "search/corpus.h"
#include "search/mutate/dictionary.h"
#include "search/novelty.h"
#include "search/papers/energy.h"
#include "search/papers/evolution.h"
#include "search/search.h"
#include "search/stages/solving.h"
#include "search/stages/speculation.h"

enum { EARLIEST_TIME = 1438269973 }; // Ethereum's first block

// What the calls to one function have shown about it.
typedef struct CallStats {
    uint64_t work;
    unsigned observed;
    uint32_t replies;        // the most that one call asked for
    Footprint reads, writes; // slots, from the calls that were kept
    const Call *success;     // the latest of those that changed something; null if none has
} CallStats;

// The entry that holds the record for one of the sandbox's objectives.
typedef struct Holder {
    Word value;
    CorpusEntry *entry;
} Holder;

struct Search {
    const Subject *subject;
    SearchOptions options;
    SearchResults results;
    Random random;

    Sandbox *sandbox;
    Runner runner;
    Watch watch;
    Triage triage;

    Sequence deployments; // the first that succeeded
    Corpus corpus;
    Novelty novelty;
    Dictionary dictionary;
    Survey survey;
    Evolution evolution;
    Energy energy;
    Solving solving;
    Speculation speculation;
    VECTOR(Holder) holders;
    Arena optima_arena;
    Map fits;              // whether a parameter asks for a contract
    CallStats *call_stats; // by function id

    // Work is the search's measure of time: about one unit for the cheapest call.
    uint64_t work, long_work, next_arming;
    int64_t turn_limit;        // of loops in one call
    uint64_t branches_covered; // sides, in each context
    bool has_failed;           // the latest call
    bool was_discarded;        // by vm.assume
    Lead lead;                 // of what is being run
    Stage stage;
    double stage_began;
    bool is_in_the_past; // the subject could only be deployed at an earlier date

    // For the entry being worked on.
    CorpusEntry *parent;
    VECTOR(Comparison) comparisons; // of its last call
    Arena scratch;

    AbiLeaves leaves; // for anyone's use within a function
    Arena arena;
};

static inline bool search_is_over(const Search *search) {
    return search->results.calls >= search->options.call_limit ||
           atomic_load_explicit(search->options.stop, memory_order_relaxed);
}

// Lets one call not count towards the limit, while there are any to spare.
static inline void search_spare_call(Search *search) {
    if (!search->options.spare_calls) return;
    search->options.spare_calls--;
    search->options.call_limit++;
}

static inline bool search_uses(const Search *search, Component component) {
    return !(search->options.disabled >> component & 1);
}

// Counts what follows under this stage, and returns the one before.
Stage search_enter(Search *search, Stage stage);

bool search_has_deployment_choices(const Search *search);

// Analyses the code of any contract that has turned up.
void search_survey(Search *search);

static inline void search_share(const Search *search, const CorpusEntry *entry) {
    if (search->options.on_sequence)
        search->options.on_sequence(search->options.context, entry->sequence, entry->method);
}

static inline bool one_in(Search *search, uint64_t times) {
    return random_one_in(&search->random, times);
}

static inline uint64_t below(Search *search, uint64_t bound) {
    return random_below(&search->random, bound);
}

static inline size_t deployment_count(const Search *search) {
    return search->subject->deployed.count;
}

// False while the runner is in the middle of the deployments.
static inline bool search_is_deployed(const Search *search) {
    return search->runner.calls.count >= deployment_count(search);
}
