#include "campaign/set_up_choice.h"

#include "base/log.h"
#include "config/foundry.h"
#include "sandbox/start/start.h"

enum { TRIED_LIMIT = 48, NAMED_LIMIT = 8 };

typedef struct Candidate {
    const Contract *contract;
    size_t count; // of the wanted contracts that it deploys; until it has run, that it could
} Candidate;

static size_t count_tests(const Contract *contract) {
    size_t count = 0;
    FOR_EACH (function, &contract->abi.functions) count += foundry_runs(function);
    return count;
}

// The one with more tests gives more seeds.
static int best_first(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    size_t own = count_tests(a->contract), other = count_tests(b->contract);
    if (a->count != b->count) return a->count < b->count ? 1 : -1;
    return own != other ? (own < other ? 1 : -1) : strcmp(a->contract->unique_name, b->contract->unique_name);
}

static size_t count_deployed(Arena *arena, const Project *project, const Contract *set_up, Contracts wanted) {
    Error error = {0}; // one that fails is no choice
    Contracts deployed;
    size_t count = 0;
    bool has_run = start_list_contracts(arena, &deployed, project, set_up, &error);
    for (size_t i = 0; has_run && i < wanted.count; i++) {
        bool is_there = false;
        FOR_EACH (contract, &deployed)
            is_there |= *contract == wanted.items[i] || contract_inherits(*contract, wanted.items[i]);
        count += is_there;
    }
    error_free(&error);
    return count;
}

static void announce(const Candidate *candidates, size_t count) {
    Text line = {0};
    text_add(&line, "Starting from the set-up of ");
    text_add_printable(&line, candidates->contract->unique_name);
    text_printf(&line, ", which deploys %zu of the contracts.", candidates->count);
    for (size_t i = 1; i < MIN(count, NAMED_LIMIT + 1); i++) {
        text_add(&line, i > 1 ? ", " : " For another, give --setup: ");
        text_add_printable(&line, candidates[i].contract->unique_name);
    }
    if (count > NAMED_LIMIT + 1) text_printf(&line, " and %zu more", count - NAMED_LIMIT - 1);
    log_progress("%s%s", text_string(&line), count > 1 ? "." : "");
    text_free(&line);
}

const Contract *set_up_choose(Arena *arena, const Project *project, Contracts offered, Contracts wanted) {
    struct {
        Candidate *items;
        size_t count;
    } candidates = {ARENA_ARRAY(arena, Candidate, offered.count), offered.count};
    for (size_t i = 0; i < offered.count; i++) {
        candidates.items[i].contract = offered.items[i];
        for (size_t j = 0; offered.count > TRIED_LIMIT && j < wanted.count; j++)
            candidates.items[i].count += contract_creates(offered.items[i], wanted.items[j]);
    }
    SORT(&candidates, best_first);
    candidates.count = MIN(candidates.count, TRIED_LIMIT);
    FOR_EACH (candidate, &candidates) candidate->count = count_deployed(arena, project, candidate->contract, wanted);
    SORT(&candidates, best_first);
    while (candidates.count && !vector_last(&candidates)->count) candidates.count--;
    if (!candidates.count) return NULL;
    announce(candidates.items, candidates.count);
    return candidates.items->contract;
}
