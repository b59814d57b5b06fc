#include "report/statistics.h"

void statistics_free(Statistics *statistics) {
    vector_free(&statistics->functions);
    vector_free(&statistics->optima);
    vector_free(&statistics->timeline);
    coverage_free(&statistics->coverage);
    line_coverage_free(&statistics->lines);
    blocked_free(&statistics->blocked);
    arena_free(&statistics->arena);
}

const Tally *statistics_tally(const Statistics *statistics, const Function *function) {
    FOR_EACH (row, &statistics->functions)
        if (row->function->abi == function->abi && row->function->contract == function->contract) return &row->tally;
    return NULL;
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

void statistics_add_results(Statistics *statistics, const Subject *subject, const SearchResults *results) {
    FOR_EACH (optimum, &results->optima) add_optimum(statistics, *optimum, subject->project->secrets);
    effort_add(&statistics->effort, &results->effort);
    if (results->chain) statistics->chain = results->chain;
    statistics->dropped_calls += results->gaps.dropped_calls;
    statistics->calls += results->calls;
    statistics->searching_calls += results->calls - results->restored_calls;
    statistics->reverts += results->reverts;
}

void statistics_add_tallies(Statistics *statistics, const Subject *subject, const Tally *tallies) {
    FOR_EACH (function, &subject->functions) {
        const Tally *tally = &tallies[function->id];
        if (!tally->is_target && !tally->calls) continue;
        if (!statistics_tally(statistics, function))
            vector_push(&statistics->functions, (FunctionReport){.function = function});
        tally_add((Tally *)statistics_tally(statistics, function), tally, &statistics->arena);
    }
}

void statistics_add_moment(Statistics *statistics, double seconds) {
    CoveragePoint moment = {.seconds = seconds};
    FOR_EACH (item, &statistics->coverage)
        if (item->contract && !contract_is_test(item->contract))
            moment.branches += coverage_count(item).branches_covered;
    vector_push(&statistics->timeline, moment);
}
