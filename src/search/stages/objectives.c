#include "search/stages/objectives.h"

#include "sandbox/print/names.h"
#include "sandbox/targets.h"

static bool beats(const Search *search, Word value, const Holder *holder) {
    if (!holder->entry || word_signed_less(holder->value, value)) return true;
    return word_equal(value, holder->value) && search->runner.calls.count < holder->entry->sequence.count;
}

void objectives_observe(Search *search) {
    Sandbox *sandbox = search->sandbox;
    while (search->holders.count < sandbox->objectives.count) vector_push(&search->holders, (Holder){0});
    for (size_t i = 0; i < sandbox->objectives.count; i++) {
        const Target *objective = &sandbox->objectives.items[i];
        Holder *holder = &search->holders.items[i];
        if (!targets_has_check(sandbox, objective)) continue;
        Result result = sandbox_ask(sandbox, objective->address, objective->function->abi->prefix);
        Word value = word_at(result.output, 0);
        sandbox->trials[objective->function->id].verdicts += result.status == STATUS_SUCCESS;
        if (result.status != STATUS_SUCCESS || !beats(search, value, holder)) continue;
        if (holder->entry) holder->entry->nearest_to--;
        *holder = (Holder){value, corpus_add(&search->corpus, runner_sequence(&search->runner), 0)};
        holder->entry->nearest_to++;
    }
}

void objectives_describe(Search *search) {
    Optima *optima = &search->results.optima;
    arena_reset(&search->optima_arena);
    *optima = (Optima){ARENA_ARRAY(&search->optima_arena, Optimum, search->holders.count), 0};
    for (size_t i = 0; i < search->holders.count; i++) {
        const Holder *holder = &search->holders.items[i];
        if (!holder->entry) continue;
        Sequence sequence = holder->entry->sequence;
        optima->items[optima->count++] =
            (Optimum){search->sandbox->objectives.items[i].function, holder->value, sequence,
                      names_of_steps(&search->optima_arena, search->sandbox, sequence), NULL};
    }
}
