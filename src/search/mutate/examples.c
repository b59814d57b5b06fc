#include "search/mutate/examples.h"

#include "search/mutate/generate.h"
#include "search/mutate/mutators.h"

void examples_add(Generator *gen, const CorpusEntry *entry) {
    CallStats *stats = call_stats_of(gen, vector_last(&entry->sequence));
    bool are_effective = stats->examples.count && stats->examples.items[0]->is_effective;
    if (entry->is_effective < are_effective) return;
    if (entry->is_effective > are_effective) stats->examples.count = 0;
    size_t place = stats->examples.count < EXAMPLE_LIMIT ? stats->examples.count++ : below(gen, EXAMPLE_LIMIT);
    stats->examples.items[place] = entry;
}

void examples_prune(Generator *gen) {
    for (CallStats *stats = gen->call_stats; stats < gen->call_stats + gen->subject->functions.count; stats++) {
        size_t kept = 0;
        FOR_EACH (entry, &stats->examples)
            if ((*entry)->is_lasting) stats->examples.items[kept++] = *entry;
        stats->examples.count = kept;
    }
}

const Call *examples_of_success(Generator *gen, const Function *function) {
    const CallStats *stats = &gen->call_stats[function->id];
    const CorpusEntry *entry = stats->examples.count ? RANDOM_ITEM(&gen->random, &stats->examples) : NULL;
    return entry && entry->is_effective ? vector_last(&entry->sequence) : NULL;
}

// As the first of a sequence, the same call could only do the same.
static Call vary(Generator *gen, Call call, const Call *before) {
    bool must_change = !before || before->function->opens;
    while ((must_change || one_in(gen, 2)) && mutate_arguments(gen, &(Draft){&call, 1, 1, 0})) must_change = false;
    if (!one_in(gen, 2)) return call;
    call.time_delay = call.block_delay = 0;
    generate_wait(gen, &call);
    return call;
}

Call examples_call(Generator *gen, const Target *target, const Call *before) {
    const CallStats *stats = &gen->call_stats[target->function->id];
    if (!stats->examples.count || !is_on(gen, USE_EXAMPLES) ||
        below(gen, 2 * stats->calls) >= stats->calls - stats->effective)
        return generate_call(gen, target, before);
    const CorpusEntry *example = RANDOM_ITEM(&gen->random, &stats->examples);
    Call call = *vector_last(&example->sequence);
    call.target = target->address;
    return vary(gen, call, before);
}

Call examples_any(Generator *gen, const Call *before) {
    const CorpusEntry *entry = gen->corpus->queue.count ? RANDOM_ITEM(&gen->random, &gen->corpus->queue) : NULL;
    size_t fixed = deployment_count(gen);
    if (!entry || entry->sequence.count < fixed + 2 || !is_on(gen, USE_EXAMPLES))
        return examples_call(gen, generate_changer(gen), before);
    return vary(gen, entry->sequence.items[fixed + below(gen, entry->sequence.count - fixed - 1)], before);
}
