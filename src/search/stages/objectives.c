#include "search/stages/objectives.h"

#include "sandbox/print/names.h"
#include "sandbox/probe.h"
#include "sandbox/targets.h"
#include "sandbox/transact.h"

static bool beats(const Runner *runner, Word value, const Holder *holder) {
    if (!holder->entry || word_signed_less(holder->value, value)) return true;
    return word_equal(value, holder->value) &&
           runner->calls.count < holder->entry->opening->calls.count + holder->entry->rest.count;
}

void objectives_observe(Objectives *objectives, const Runner *runner, Corpus *corpus) {
    Sandbox *sandbox = runner->sandbox;
    Probe probe = probe_begin(sandbox);
    while (objectives->holders.count < sandbox->catalog.objectives.count)
        vector_push(&objectives->holders, (Holder){0});
    for (size_t i = 0; i < sandbox->catalog.objectives.count; i++) {
        const Target *objective = &sandbox->catalog.objectives.items[i];
        Holder *holder = &objectives->holders.items[i];
        if (!targets_has_check(sandbox, objective)) continue;
        Result result = sandbox_check(sandbox, objective->address, objective->function->abi->prefix);
        Word value = word_at(result.output, 0);
        sandbox->trials[objective->function->id].verdicts += result.status == STATUS_SUCCESS;
        if (result.status != STATUS_SUCCESS || !beats(runner, value, holder)) continue;
        if (holder->entry) holder->entry->nearest_to--;
        *holder = (Holder){value, corpus_add(corpus, runner_sequence(runner), 0)};
        holder->entry->nearest_to++;
    }
    probe_end(&probe);
}

Optima objectives_describe(Objectives *objectives, const Sandbox *sandbox) {
    arena_reset(&objectives->arena);
    Optima optima = {ARENA_ARRAY(&objectives->arena, Optimum, objectives->holders.count), 0};
    for (size_t i = 0; i < objectives->holders.count; i++) {
        const Holder *holder = &objectives->holders.items[i];
        if (!holder->entry) continue;
        Sequence sequence = corpus_sequence(&objectives->arena, holder->entry);
        optima.items[optima.count++] = (Optimum){sandbox->catalog.objectives.items[i].function, holder->value, sequence,
                                                 names_of_steps(&objectives->arena, sandbox, sequence), NULL};
    }
    return optima;
}
