#include "search/stages/trim_text.h"

#include "search/execute.h"

enum { TRY_LIMIT = 100 };

typedef struct Cutting {
    Executor *ex;
    CorpusEntry *entry;
    StillServes *still_serves;
    Sequence best;
    AbiValue arguments; // of its last call
    unsigned tries;
    bool has_cut;
} Cutting;

// `bytes` of whole words are most likely encoded values.
static bool is_text(const AbiValue *value) {
    return value->type->kind == ABI_STRING ||
           (value->type->kind == ABI_BYTES && !value->count && value->bytes.size % WORD_SIZE);
}

static bool try_without(Cutting *c, AbiValue *value, size_t start, size_t end) {
    Arena *arena = &c->ex->gen->scratch;
    Call *call = vector_last(&c->best), before = *call;
    Bytes text = value->bytes;
    value->bytes = bytes_join(arena, (Bytes){text.data, start}, bytes_after(text, end));
    arguments_set(arena, c->ex->subject, call, &c->arguments);
    c->tries++;
    if (c->still_serves(c->ex, c->entry, c->best)) return c->has_cut = true;
    value->bytes = text;
    *call = before;
    return false;
}

// From the back. The gap halves after each failure.
static void cut(Cutting *c, AbiValue *value) {
    FOR_EACH (item, value) cut(c, item);
    size_t end = is_text(value) ? value->bytes.size : 0, gap = end / 2 + 1;
    while (end && c->tries < TRY_LIMIT && !executor_is_done(c->ex)) {
        gap = MIN(gap, end);
        if (try_without(c, value, end - gap, end) || gap == 1)
            end -= gap;
        else
            gap = (gap + 1) / 2;
    }
}

void trim_text(Executor *ex, CorpusEntry *entry, StillServes *still_serves) {
    // A short piece of a secret could not be recognised.
    if (!corpus_last_call(entry)->function->abi->inputs->dynamic || secrets_exist(ex->subject->project->secrets))
        return;
    Lead lead = ex->lead;
    execute_from(ex, entry);
    ex->lead = lead;
    Arena *arena = &ex->gen->scratch;
    Cutting cutting = {ex, entry, still_serves,
                       sequence_join(arena, entry->opening->calls, sequence_copy(arena, entry->rest)), .tries = 0};
    if (arguments_decode(arena, &cutting.arguments, ex->subject, vector_last(&cutting.best)))
        cut(&cutting, &cutting.arguments);
    if (cutting.has_cut) corpus_shorten(&ex->corpus, entry, cutting.best);
}
