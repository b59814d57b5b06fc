#include "search/mutate/examples.h"

void examples_add(Generator *gen, const CorpusEntry *entry) {
    CallStats *stats = call_stats_of(gen, corpus_last_call(entry));
    if (!entry->is_effective) return;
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
    if (!stats->examples.count) return NULL;
    const CorpusEntry *entry = RANDOM_ITEM(&gen->random, &stats->examples);
    return corpus_last_call(entry);
}
