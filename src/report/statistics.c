#include "report/statistics.h"

void statistics_free(Statistics *statistics) {
    vector_free(&statistics->functions);
    vector_free(&statistics->optima);
    vector_free(&statistics->timeline);
    coverage_free(&statistics->coverage);
    arena_free(&statistics->arena);
}

static FunctionReport *row_for(Statistics *statistics, const Function *function) {
    FOR_EACH (row, &statistics->functions)
        if (row->function->abi == function->abi && row->function->contract == function->contract) return row;
    vector_push(&statistics->functions, (FunctionReport){.function = function});
    return vector_last(&statistics->functions);
}

static WordText signed_text(Word value) {
    WordText text = word_decimal(word_is_negative(value) ? word_negate(value) : value);
    if (!word_is_negative(value)) return text;
    memmove(text.text + 1, text.text, strlen(text.text) + 1);
    text.text[0] = '-';
    return text;
}

static void add_optimum(Statistics *statistics, Optimum optimum, const Secrets *secrets) {
    const char **steps = ARENA_ARRAY(&statistics->arena, const char *, optimum.steps.count);
    for (size_t i = 0; i < optimum.steps.count; i++)
        steps[i] = arena_string(&statistics->arena, optimum.steps.items[i]);
    optimum.steps.items = steps;
    optimum.sequence = (Sequence){0};
    optimum.shown = secrets_masked(&statistics->arena, secrets, signed_text(optimum.value).text);
    FOR_EACH (known, &statistics->optima) {
        if (known->function != optimum.function) continue;
        if (word_signed_less(known->value, optimum.value)) *known = optimum;
        return;
    }
    vector_push(&statistics->optima, optimum);
}

void statistics_add_tallies(Statistics *statistics, const Subject *subject, const SearchResults *results) {
    FOR_EACH (optimum, &results->optima) add_optimum(statistics, *optimum, subject->project->secrets);
    effort_add(&statistics->effort, &results->effort);
    if (results->chain) statistics->chain = results->chain;
    statistics->dropped_calls += results->gaps.dropped_calls;
    statistics->calls += results->calls;
    statistics->searching_calls += results->calls - results->restored_calls;
    statistics->reverts += results->reverts;
    FOR_EACH (function, &subject->functions) {
        const Tally *tally = &results->tallies[function->id];
        if (!tally->is_target && !tally->calls) continue;
        tally_add(&row_for(statistics, function)->tally, tally, &statistics->arena);
    }
}

void statistics_add_moment(Statistics *statistics, double seconds) {
    CoveragePoint moment = {.seconds = seconds};
    FOR_EACH (item, &statistics->coverage)
        if (item->contract && !contract_is_test(item->contract))
            moment.branches += coverage_count(item).branches_covered;
    vector_push(&statistics->timeline, moment);
}
