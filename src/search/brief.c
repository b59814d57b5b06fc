#include "search/brief.h"

#include "subject/history.h"

static void keep_sequence(void *context, Sequence sequence, Method method) {
    exchange_add(&((BriefSearch *)context)->exchange, (Shared){sequence, context, method});
}

static void keep_finding(void *context, Finding *finding) {
    vector_push(&((BriefSearch *)context)->findings, finding);
}

BriefSearch *brief_search_new(const Subject *subject, Kinds kinds, const atomic_bool *stop, Error *error) {
    static const atomic_bool never;
    BriefSearch *brief = NEW(BriefSearch);
    exchange_init(&brief->exchange);
    SearchOptions options = {.seed = 1,
                             .call_limit = UINT64_MAX / 2,
                             .stop = stop ?: &never,
                             .kinds = kinds,
                             .disabled = OFF_BY_DEFAULT,
                             .on_sequence = keep_sequence,
                             .on_finding = keep_finding,
                             .context = brief};
    brief->search = search_new(subject, &options, error);
    for (size_t i = 0; brief->search && subject->history && i < subject->history->seeds.count; i++)
        search_restore(brief->search, subject->history->seeds.items[i]);
    if (brief->search && search_start(brief->search, error)) return brief;
    brief_search_free(brief);
    return NULL;
}

void brief_search_free(BriefSearch *brief) {
    if (!brief) return;
    FOR_EACH (finding, &brief->findings) finding_free(*finding);
    vector_free(&brief->findings);
    search_free(brief->search);
    exchange_free(&brief->exchange);
    free(brief);
}

uint64_t brief_search_spent(BriefSearch *brief) {
    return search_results(brief->search)->calls + search_sandbox(brief->search)->vm->governor.toil / TOIL_PER_CALL;
}

bool brief_search_run(BriefSearch *brief, uint64_t calls) {
    for (uint64_t end = brief_search_spent(brief) + calls; brief_search_spent(brief) < end;)
        if (!search_step(brief->search)) return false;
    return true;
}
