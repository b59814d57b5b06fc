#include "search/papers/energy.h"

#include <math.h>

enum { ENERGY_CAP = 32, PLAN_COUNT_LIMIT = 256 };

void energy_free(Energy *energy) {
    vector_free(&energy->plans);
    vector_free(&energy->promises);
}

void energy_take_advice(Energy *energy, Random *random, const Advice *advice) {
    FOR_EACH (rating, &advice->ratings) {
        uint32_t id = rating->function->id;
        if (advice->method) energy->by_model[id] |= 1u << rating->score;
        if (advice->method || !(energy->by_model[id] >> rating->score & 1))
            energy->scores[id][rating->score] = rating->value;
    }
    FOR_EACH (plan, &advice->plans) {
        if (energy->plans.count < PLAN_COUNT_LIMIT)
            vector_push(&energy->plans, *plan);
        else
            RANDOM_ITEM(random, &energy->plans) = *plan;
    }
}

float energy_promise(Energy *energy, const Survey *survey, const Branch *branch, uint64_t covered) {
    while (energy->promises.count <= branch->index) vector_push(&energy->promises, (Promise){0});
    Promise *promise = &energy->promises.items[branch->index];
    if (promise->covered != covered) *promise = (Promise){survey_promise(survey, branch), covered};
    return promise->value;
}

// The paper spreads a score as 1.15^score + 1200. Scaled here so that 0 gives 0, 50 about a half, and 80 the cap.
static double spread(double score) {
    const double base = 1.15, offset = 1200;
    return (pow(base, score) - 1) / (pow(base, 50) + offset);
}

// A neighbour counts for what lies behind it and how complex the function is, and in full only where no other entry
// comes nearer to it.
static double complexity_of(Energy *energy, const Generator *gen, const CorpusEntry *entry, uint64_t covered) {
    double sum = 0, own = energy->scores[corpus_last_call(entry)->function->id][SCORE_COMPLEXITY];
    const Branch *previous = NULL;
    FOR_EACH (comparison, &gen->comparisons) {
        const Branch *branch = comparison->branch;
        if (branch->covered == SIDE_BOTH || branch == previous) continue;
        previous = branch;
        double promise = energy_promise(energy, gen->survey, branch, covered);
        sum +=
            spread(MIN(promise, 45 + (promise + own) / 6)) * (corpus_nearest(gen->corpus, branch) == entry ? 1 : 0.1);
    }
    return sum;
}

static bool follows(Sequence sequence, const Plan *plan) {
    size_t matched = 0;
    FOR_EACH (call, &sequence) matched += matched < plan->count && call->function == plan->functions[matched];
    return matched == plan->count;
}

double energy_of(Energy *energy, const Generator *gen, const CorpusEntry *entry, uint64_t covered) {
    Sequence sequence = entry->rest;
    double risk = 0, planned = 0;
    FOR_EACH (call, &sequence) {
        const float *scores = energy->scores[call->function->id];
        risk += spread(scores[SCORE_VULNERABILITY]) + spread(scores[SCORE_INVARIANT]);
    }
    FOR_EACH (plan, &energy->plans) planned += follows(sequence, plan) ? spread(plan->score) : 0;
    // Per call, or long sequences would take all the work merely for being long.
    double share = 1 + complexity_of(energy, gen, entry, covered) + (risk + planned) / (double)sequence.count;
    return MIN(share, ENERGY_CAP);
}
