// LLM4Fuzz's power schedule: an entry's share of the work, from four kinds of score.
#pragma once

#include "search/advice.h"
#include "search/corpus.h"
#include "search/mutate/generator.h"

typedef struct Promise {
    float value;
    uint64_t covered; // branches, when it was worked out; it holds until there are more
} Promise;

typedef struct Energy {
    float (*scores)[SCORE_COUNT]; // by function id
    uint8_t *by_model;            // likewise: a bit for each score that is a model's
    VECTOR(Plan) plans;
    VECTOR(Promise) promises; // by branch index
} Energy;

void energy_free(Energy *energy);

// Takes the ratings and plans. Its proposals are for the caller to run.
void energy_take_advice(Energy *energy, Random *random, const Advice *advice);

// From 0 to 100: how much there is to gain by the other side of a branch, when so many are covered.
float energy_promise(Energy *energy, const Survey *survey, const Branch *branch, uint64_t covered);

// For the entry whose comparisons the generator holds: from 1 to 32.
double energy_of(Energy *energy, const Generator *gen, const CorpusEntry *entry, uint64_t covered);
