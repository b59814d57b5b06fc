#include "search/corpus.h"

enum { SEQUENCE_SIZE_LIMIT = 256 << 20, SAVED_SIZE_LIMIT = 24 << 20, NEAREST_BONUS = 2, ELITE_BONUS = 3 };

static void free_entry(Corpus *corpus, CorpusEntry *entry) {
    corpus->saved_size -= entry->state.delta.count * sizeof(DeltaItem);
    corpus->sequence_size -= entry->arena.size;
    delta_free(&entry->state.delta);
    arena_free(&entry->arena);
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

CorpusEntry *corpus_add(Corpus *corpus, Sequence sequence, double head_start) {
    CorpusEntry *entry = NEW(CorpusEntry);
    entry->sequence = sequence_copy(&entry->arena, sequence);
    corpus->sequence_size += entry->arena.size;
    entry->energy = 1;
    entry->due = corpus->now - head_start;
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

CorpusEntry *corpus_take(Corpus *corpus) {
    for (;;) {
        CorpusEntry *entry = dequeue(corpus);
        if (entry->is_lasting || entry->nearest_to) {
            corpus->now = MAX(corpus->now, entry->due);
            return entry;
        }
        free_entry(corpus, entry);
    }
}

void corpus_return(Corpus *corpus, CorpusEntry *entry, uint64_t work) {
    entry->picks++;
    bool is_elite = corpus->elite_fitness && entry->fitness >= corpus->elite_fitness;
    entry->due +=
        (double)work / (entry->energy * (entry->nearest_to ? NEAREST_BONUS : 1) * (is_elite ? ELITE_BONUS : 1));
    enqueue(corpus, entry);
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
