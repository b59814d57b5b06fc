#include "search/stages/trim.h"

#include "search/execute.h"
#include "search/stages/trim_text.h"
#include "subject/gap.h"

enum {
    SHARE = 3,        // one part in this many of the work, at most
    SMALL_SHARE = 24, // in a small contract, where slicing does most of the job
    FREE_WORK = 5000,
    LEAST_LENGTH = 2, // shorter entries are left as they are
    CALL_LIMIT = 1500 // for one entry
};

static bool keeps_claims(Executor *ex, CorpusEntry *entry, Sequence sequence) {
    if (!execute_logged(ex, sequence) || ex->was_effective < entry->is_effective) return false;
    corpus_check_claims(&ex->corpus, entry, 0);
    FOR_EACH (claim, &entry->claims)
        if (claim->sighting->run != ex->sandbox->vm->feedback.run) return false;
    return entry->claims.count;
}

// From the back, so that what comes before a gap is already in the runner, and what comes after it is already short.
static void remove_calls(Executor *ex, CorpusEntry *entry) {
    size_t fixed = deployment_count(ex->gen);
    Sequence best = sequence_join(&ex->gen->scratch, entry->opening->calls, entry->rest);
    Call *spare = arena_take(&ex->gen->scratch, best.count * sizeof(Call));
    uint64_t limit = ex->results.calls + CALL_LIMIT;
    for (Gap gap = gap_before(best.count - 1, 2, fixed);
         gap_is_open(gap) && ex->results.calls < limit && !executor_is_done(ex);) {
        Sequence shorter = sequence_without(spare, best, gap.start, gap.end, &ex->subject->rules);
        bool is_enough = keeps_claims(ex, entry, shorter);
        if (is_enough) {
            spare = best.items;
            best = shorter;
        }
        gap = gap_next(gap, is_enough);
    }
    if (best.count == fixed + entry->rest.count) return;
    // A call may have no effect now that another is gone.
    if (execute_sequence(ex, sequence_before_last(best)) && ex->runner.calls.count + 1 < best.count) {
        best.items[ex->runner.calls.count] = *vector_last(&best);
        best.count = ex->runner.calls.count + 1;
        memcpy(best.items, ex->runner.calls.items, ex->runner.calls.count * sizeof(Call));
    }
    corpus_shorten(&ex->corpus, entry, best);
}

static bool is_affordable(const Executor *ex) {
    return ex->trimming_work < FREE_WORK + ex->work / (ex->pace > 1 ? SHARE : SMALL_SHARE);
}

void trim_entry(Executor *ex, CorpusEntry *entry) {
    size_t length = entry->rest.count;
    bool is_long = length >= LEAST_LENGTH || (length && corpus_last_call(entry)->function->abi->inputs->dynamic);
    if (entry->is_trimmed || !is_long || !is_on(ex->gen, USE_TRIMMING) || !is_affordable(ex)) return;
    uint64_t start = ex->work;
    executor_enter(ex, STAGE_TRIMMING);
    execute_from(ex, entry);
    ex->lead = (Lead){entry->method, true};
    entry->is_trimmed = true;
    if (execute_logged(ex, corpus_sequence(&ex->gen->scratch, entry))) {
        corpus_check_claims(&ex->corpus, entry, ex->sandbox->vm->feedback.run);
        if (entry->claims.count) remove_calls(ex, entry);
        if (entry->claims.count) trim_text(ex, entry, keeps_claims);
    }
    runner_truncate(&ex->runner, deployment_count(ex->gen)); // its calls may be those that the entry has freed
    ex->trimming_work += ex->work - start;
}

void trim_newcomers(Executor *ex) {
    // Trimming may add more.
    for (size_t i = 0; i < ex->newcomers.count; i++) {
        CorpusEntry *entry = ex->newcomers.items[i];
        if (!executor_is_done(ex)) trim_entry(ex, entry);
        executor_share(ex, entry);
    }
    ex->newcomers.count = 0;
}
