#include "search/schedule.h"

#include <math.h>

enum {
    RARITY_LIMIT = 256,
    NEAR_DISCOUNT = 4, // a new distance is less of a find than a new branch
    DEPTH_LIMIT_TRIMMED = 8,
    DEPTH_LIMIT_UNTRIMMED = 3,
    RARE_SUCCESS = 16, // less than one call in so many
    ASSERTION_BONUS = 4,
    FRONTIER_BONUS = 6,
    WEIGHT_MEMORY = 64, // entries
    CROWD = 4096,       // entries of a small contract
    HEAD_START = 2000,  // in work
    FIRST_WAIT = 200,   // likewise
};

// By the square root of how seldom its rarest claim is seen. Working on it makes that commoner.
static double rarity_of(const Executor *ex, const CorpusEntry *entry) {
    uint64_t least = ex->results.calls;
    FOR_EACH (claim, &entry->claims)
        least = MIN(least, claim->sighting->count * (uint64_t)(claim->nearest_to ? NEAR_DISCOUNT : 1));
    return fmin(sqrt((double)ex->results.calls / ((double)least + (double)entry->calls / 8 + 1)) + 0.5, RARITY_LIMIT);
}

// How many different functions it needs.
static unsigned depth_of(const CorpusEntry *entry) {
    uint64_t functions = 0;
    FOR_EACH (call, &entry->rest) functions |= 1ull << call->function->id % 64;
    return MIN(MAX(__builtin_popcountll(functions), 1),
               entry->is_trimmed ? DEPTH_LIMIT_TRIMMED : DEPTH_LIMIT_UNTRIMMED);
}

static bool may_fail_an_assertion(const Executor *ex, const Function *function) {
    const FunctionFacts *facts = ex->survey.profiles[function->id].facts;
    if (!facts || ex->gen->call_stats[function->id].has_finding) return false;
    FOR_EACH (danger, &facts->dangers)
        if (danger->kind == DANGER_ASSERTION) return true;
    return false;
}

// It gets furthest into a function that has never succeeded, or it succeeds where that is rare.
static bool is_frontier(const CorpusEntry *entry, const CallStats *stats) {
    if (stats->effective) return entry->is_effective && stats->effective * RARE_SUCCESS < stats->calls;
    return entry->progress > 1 && entry->progress * 8 >= stats->progress * 7;
}

static double promise_of(const Executor *ex, const CorpusEntry *entry) {
    if (!corpus_last_call(entry)) return 1;
    const Function *function = corpus_last_call(entry)->function;
    const CallStats *stats = &ex->gen->call_stats[function->id];
    // A function that reaches much code, as one that calls any address does, must not get the work of all the others.
    double share = pow(stats->entries + 4, -0.75);
    return share * (may_fail_an_assertion(ex, function) ? ASSERTION_BONUS : 1) *
           (is_frontier(entry, stats) ? FRONTIER_BONUS : 1);
}

// Against the entries that have had turns lately, so that a head start is worth the same at any time.
static void rate(Executor *ex, CorpusEntry *entry) {
    double weight = is_on(ex->gen, USE_RARITY) ? rarity_of(ex, entry) * depth_of(entry) * promise_of(ex, entry) : 1;
    if (entry->calls || !ex->usual_weight)
        ex->usual_weight += (weight - ex->usual_weight) / (ex->usual_weight ? WEIGHT_MEMORY : 1);
    entry->weight = weight / ex->usual_weight;
}

// News comes faster than it can be followed up.
static bool is_crowded(const Executor *ex) {
    return ex->corpus.queue.count * ex->pace > CROWD;
}

double schedule_head_start(const Executor *ex) {
    return is_crowded(ex) ? 0 : HEAD_START * (double)ex->pace;
}

CorpusEntry *schedule_take(Executor *ex) {
    for (;;) {
        CorpusEntry *entry = corpus_take(&ex->corpus);
        if (entry->weight) return entry;
        rate(ex, entry);

        if (!is_crowded(ex)) return entry;
        // So that the most promising go first.
        corpus_defer(&ex->corpus, entry, FIRST_WAIT * (double)ex->pace);
    }
}

void schedule_return(Executor *ex, CorpusEntry *entry, uint64_t work) {
    rate(ex, entry);
    corpus_return(&ex->corpus, entry, work);
}
