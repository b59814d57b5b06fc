#include "search/papers/evolution.h"

#include <math.h>

enum {
    // In work. Early generations are short, since most news comes early.
    FIRST_GENERATION = 1000,
    FULL_GENERATION = 30000,
    GENERATION_GROWTH = 4, // each adds one part in this many to the work so far

    ELITE_SHARE = 10,
    STALL_PERCENT = 1,
};
static const float LEAST_CHANCE = 0.05f, MOST_CHANCE = 0.95f, NOISE = 0.01f, CREDIT_DECAY = 0.95f, FITNESS_DECAY = 0.9f;

void evolution_init(Evolution *evolution) {
    for (size_t i = 0; i < MUTATOR_LIMIT; i++) evolution->chance[i] = LEAST_CHANCE;
    evolution->next_generation = FIRST_GENERATION;
    evolution->next_census = FULL_GENERATION;
}

void evolution_reward(Evolution *evolution, CorpusEntry *parent, float fitness) {
    if (parent) parent->fitness += fitness / 2;
    for (unsigned left = evolution->applied; left; left &= left - 1)
        evolution->credit[__builtin_ctz(left)] += fitness / (float)__builtin_popcount(evolution->applied);
}

static float gaussian(Random *random) {
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return (float)(radius * cos(2 * M_PI * random_unit(random)));
}

// Credit counts per use, so that a mutator is not favoured merely for having been favoured.
static void learn_chances(Evolution *evolution, const Generation *now) {
    enum { PRIOR_USES = 2000 };
    float rates[MUTATOR_LIMIT] = {0}, total = 0;
    for (size_t i = 0; mutator_name(i); i++) {
        total += rates[i] = evolution->credit[i] / (evolution->uses[i] + PRIOR_USES);
        evolution->credit[i] *= CREDIT_DECAY;
        evolution->uses[i] *= CREDIT_DECAY;
    }
    // The shares fade as the news that they came from grows old.
    total += 1.f / PRIOR_USES;
    *evolution->bounds = 0;
    for (size_t i = 0; mutator_name(i); i++)
        evolution->chance[i] =
            fminf(fmaxf(rates[i] / total + NOISE * gaussian(now->random), LEAST_CHANCE), MOST_CHANCE);
}

static int by_fitness(const void *a, const void *b) {
    float left = *(const float *)a, right = *(const float *)b;
    return (left < right) - (left > right);
}

// Sets a bar, so that an entry born between generations need not wait to join.
static void choose_elite(Corpus *corpus) {
    VECTOR(float) fitnesses = {0};
    FOR_EACH (entry, &corpus->queue)
        if (((*entry)->fitness *= FITNESS_DECAY) >= 1) vector_push(&fitnesses, (*entry)->fitness);
    SORT(&fitnesses, by_fitness);
    size_t places = corpus->queue.count / ELITE_SHARE + 1;
    corpus->elite_fitness = places < fitnesses.count ? fitnesses.items[places - 1] : 1;
    vector_free(&fitnesses);
}

static void take_census(Evolution *evolution, const Generation *now) {
    evolution->next_census = now->work + FULL_GENERATION + now->corpus->queue.count;
    uint64_t *earlier = &evolution->covered[evolution->censuses++ % STALL_WINDOW];
    evolution->is_stalled = (now->branches_covered - *earlier) * 100 <= *earlier * STALL_PERCENT;
    *earlier = now->branches_covered;
    if (evolution->heeds_distance || !evolution->is_stalled || !component_is_on(now->disabled, USE_DISTANCE)) return;
    evolution->heeds_distance = true;
    FOR_EACH (branch, &now->feedback->branches) (*branch)->nearest = UINT32_MAX;
}

void evolution_advance(Evolution *evolution, const Generation *now) {
    if (now->work >= evolution->next_census) take_census(evolution, now);
    if (now->work < evolution->next_generation) return;
    uint64_t length = MIN(FIRST_GENERATION + now->work / GENERATION_GROWTH, FULL_GENERATION);
    evolution->next_generation = now->work + length + now->corpus->queue.count;
    if (component_is_on(now->disabled, USE_SCHEDULING)) learn_chances(evolution, now);
    if (component_is_on(now->disabled, USE_ELITE)) choose_elite(now->corpus);
}
