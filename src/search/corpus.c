#include "search/corpus.h"

enum {
    RETIRING_COUNT = 8192,
    RETIRING_SIZE = 20 << 20,
    SEQUENCE_SIZE_LIMIT = 64 << 20,
    SAVED_SIZE_LIMIT = 16 << 20,
    NEAREST_BONUS = 2,
    ELITE_BONUS = 3
};

static void drop_sequence(Corpus *corpus, CorpusEntry *entry) {
    corpus->saved_size -= entry->state.delta.count * sizeof(DeltaItem);
    corpus->sequence_size -= entry->arena.size;
    entry->has_state = false;
    delta_free(&entry->state.delta);
    arena_free(&entry->arena);
}

static void leave_opening(Corpus *corpus, Opening *opening) {
    if (--opening->users) return;
    Opening **known = &corpus->openings[opening->hash % KNOWN_OPENINGS];
    if (*known == opening) *known = NULL;
    corpus->sequence_size -= opening->arena.size;
    arena_free(&opening->arena);
    free(opening);
}

static void free_entry(Corpus *corpus, CorpusEntry *entry) {
    drop_sequence(corpus, entry);
    leave_opening(corpus, entry->opening);
    vector_free(&entry->claims);
    free(entry);
}

void corpus_free(Corpus *corpus) {
    FOR_EACH (entry, &corpus->queue) free_entry(corpus, *entry);
    vector_free(&corpus->queue);
    vector_free(&corpus->nearest);
    vector_free(&corpus->pool);
}

static void enqueue(Corpus *corpus, CorpusEntry *entry) {
    (void)vector_add(&corpus->queue);
    CorpusEntry **heap = corpus->queue.items;
    size_t at = corpus->queue.count - 1;
    for (; at && entry->due < heap[(at - 1) / 2]->due; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static CorpusEntry *dequeue(Corpus *corpus) {
    CorpusEntry **heap = corpus->queue.items;
    size_t count = --corpus->queue.count, at = 0;
    CorpusEntry *first = heap[0], *last = heap[count];
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1]->due < heap[child]->due;
        if (last->due <= heap[child]->due) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

// Into one block that just fits, since an arena that grows wastes up to half of its room.
static Sequence copy_tightly(Corpus *corpus, Arena *arena, Sequence sequence) {
    Arena draft = {0};
    sequence_copy(&draft, sequence);
    (void)arena_take(arena, draft.size - (size_t)(draft.end - draft.next) + ARENA_ALIGNMENT);
    arena_reset(arena);
    arena_free(&draft);
    Sequence copy = sequence_copy(arena, sequence);
    corpus->sequence_size += arena->size;
    return copy;
}

static Opening *join_opening(Corpus *corpus, Sequence calls) {
    uint64_t hash = sequence_hash(calls);
    Opening **known = &corpus->openings[hash % KNOWN_OPENINGS];
    if (!*known || (*known)->hash != hash) {
        *known = NEW(Opening);
        (*known)->hash = hash;
        if (calls.count) (*known)->calls = copy_tightly(corpus, &(*known)->arena, calls);
    }
    (*known)->users++;
    return *known;
}

static Sequence rest_of(const Corpus *corpus, Sequence sequence) {
    size_t skipped = corpus->deployment_count;
    return skipped ? (Sequence){sequence.items + skipped, sequence.count - skipped} : sequence;
}

Sequence corpus_sequence(Arena *arena, const CorpusEntry *entry) {
    return entry->opening->calls.count ? sequence_join(arena, entry->opening->calls, entry->rest) : entry->rest;
}

CorpusEntry *corpus_add(Corpus *corpus, Sequence sequence, double wait) {
    CorpusEntry *entry = NEW(CorpusEntry);
    entry->opening = join_opening(corpus, (Sequence){sequence.items, corpus->deployment_count});
    entry->rest = copy_tightly(corpus, &entry->arena, rest_of(corpus, sequence));
    entry->energy = 1;
    entry->due = corpus->now + wait;
    enqueue(corpus, entry);
    return entry;
}

void corpus_set_nearest(Corpus *corpus, const Branch *branch, CorpusEntry *entry) {
    while (corpus->nearest.count <= branch->index) vector_push(&corpus->nearest, NULL);
    CorpusEntry **holder = &corpus->nearest.items[branch->index];
    if (*holder) (*holder)->nearest_to--;
    *holder = entry;
    if (entry) entry->nearest_to++;
}

void corpus_check_claims(const Corpus *corpus, CorpusEntry *entry, uint32_t run) {
    size_t kept = 0;
    FOR_EACH (claim, &entry->claims)
        if ((!claim->nearest_to || corpus_nearest(corpus, claim->nearest_to) == entry) &&
            (!run || claim->sighting->run == run))
            entry->claims.items[kept++] = *claim;
    entry->claims.count = kept;
}

void corpus_shorten(Corpus *corpus, CorpusEntry *entry, Sequence sequence) {
    Arena arena = {0};
    entry->rest = copy_tightly(corpus, &arena, rest_of(corpus, sequence));
    drop_sequence(corpus, entry);
    entry->arena = arena;
}

static bool is_wanted(const CorpusEntry *entry) {
    return entry->is_lasting || entry->nearest_to;
}

CorpusEntry *corpus_take(Corpus *corpus) {
    for (;;) {
        CorpusEntry *entry = dequeue(corpus);
        if (is_wanted(entry)) {
            corpus->now = MAX(corpus->now, entry->due);
            return entry;
        }
        free_entry(corpus, entry);
    }
}

void corpus_defer(Corpus *corpus, CorpusEntry *entry, double work) {
    bool is_elite = corpus->elite_fitness && entry->fitness >= corpus->elite_fitness;
    entry->due += work / (entry->energy * (entry->weight ?: 1) * (entry->nearest_to ? NEAREST_BONUS : 1) *
                          (is_elite ? ELITE_BONUS : 1));
    enqueue(corpus, entry);
}

void corpus_return(Corpus *corpus, CorpusEntry *entry, uint64_t work) {
    entry->picks++;
    corpus_defer(corpus, entry, (double)work);
}

static int lightest_first(const void *left, const void *right) {
    const CorpusEntry *a = *(CorpusEntry *const *)left, *b = *(CorpusEntry *const *)right;
    return a->weight != b->weight ? (a->weight > b->weight) - (a->weight < b->weight)
                                  : (a->due < b->due) - (a->due > b->due);
}

bool corpus_retire(Corpus *corpus) {
    if (corpus->queue.count < RETIRING_COUNT && corpus->sequence_size < RETIRING_SIZE) return false;
    VECTOR(CorpusEntry *) tried = {0};
    FOR_EACH (entry, &corpus->queue)
        if ((*entry)->is_lasting && ((*entry)->picks || corpus_is_full(corpus)) && !(*entry)->nearest_to)
            vector_push(&tried, *entry);
    SORT(&tried, lightest_first);
    for (size_t i = 0; i < tried.count / 4; i++) tried.items[i]->is_lasting = false;
    vector_free(&tried);
    return true;
}

void corpus_sweep(Corpus *corpus) {
    size_t count = corpus->queue.count;
    corpus->queue.count = 0;
    for (size_t i = 0; i < count; i++) {
        CorpusEntry *entry = corpus->queue.items[i];
        (is_wanted(entry) ? enqueue : free_entry)(corpus, entry);
    }
}

bool corpus_is_full(const Corpus *corpus) {
    return corpus->sequence_size >= SEQUENCE_SIZE_LIMIT;
}

bool corpus_has_room(const Corpus *corpus) {
    return corpus->saved_size < SAVED_SIZE_LIMIT;
}

void corpus_keep_state(Corpus *corpus, CorpusEntry *entry, SavedState state) {
    entry->state = state;
    entry->has_state = true;
    corpus->saved_size += state.delta.count * sizeof(DeltaItem);
}
