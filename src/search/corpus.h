// The sequences that did something new, and whose turn it is to be mutated.
#pragma once

#include "base/random.h"
#include "search/papers/survey.h"

// Something that an entry's last call was the first to do.
typedef struct Claim {
    const Sighting *sighting;
    const Branch *nearest_to; // if not null, the claim lasts only while no other entry comes nearer
} Claim;

// Deployments, which the entries that begin with them share. A large project has hundreds.
typedef struct Opening {
    Sequence calls;
    uint64_t hash;
    size_t users;
    Arena arena;
} Opening;

// A sequence whose last call brought the news. All the others changed the state.
typedef struct CorpusEntry {
    Opening *opening;
    Sequence rest;    // the calls after those
    SavedState state; // before its last call, once `has_state`
    bool has_state;
    bool is_lasting; // else it is kept only while it is the nearest to some branch

    bool is_trimmed;   // or must not be
    bool is_effective; // its last call changed something, and nothing in it failed
    VECTOR(Claim) claims;
    uint32_t nearest_to; // how many
    uint32_t picks;
    uint32_t progress; // calls that succeeded within its last
    int64_t turns;     // of loops, in its longest call
    uint64_t calls;    // that have been spent on it
    double weight;     // a factor of its share, from schedule.h; 0 until that has seen it
    double energy;     // its share of the work, against 1 for a plain entry
    float fitness;     // its own news and its children's, fading with age

    Method method; // of the model's proposal that it descends from

    double due; // in the corpus's own time
    Arena arena;
} CorpusEntry;

enum { KNOWN_OPENINGS = 512 };

typedef struct Corpus {
    size_t deployment_count;           // of each sequence; set it first
    Opening *openings[KNOWN_OPENINGS]; // by hash, as far as there is room
    VECTOR(CorpusEntry *) queue;       // a heap, by when each is due
    VECTOR(CorpusEntry *) nearest;     // by branch index
    VECTOR(CorpusEntry *) pool;        // lasting entries whose last call did something dangerous
    double now;
    float elite_fitness;  // the least that puts an entry in the elite; 0 while there is none
    size_t sequence_size; // bytes in the entries' sequences
    size_t saved_size;    // bytes in the entries' states
} Corpus;

void corpus_free(Corpus *corpus);

// Copies the sequence. The entry is due after this wait, which is less than none for a head start.
CorpusEntry *corpus_add(Corpus *corpus, Sequence sequence, double wait);

// The whole of it. It has the entry's own calls, or shallow copies in the arena.
Sequence corpus_sequence(Arena *arena, const CorpusEntry *entry);

// Null if it has none.
static inline const Call *corpus_last_call(const CorpusEntry *entry) {
    Sequence last = entry->rest.count ? entry->rest : entry->opening->calls;
    return last.count ? vector_last(&last) : NULL;
}

// Makes the entry the one that is nearest to the branch's other side; null if both sides are covered.
void corpus_set_nearest(Corpus *corpus, const Branch *branch, CorpusEntry *entry);

static inline CorpusEntry *corpus_nearest(const Corpus *corpus, const Branch *branch) {
    return branch->index < corpus->nearest.count ? corpus->nearest.items[branch->index] : NULL;
}

// Drops the claims that another entry has taken over, and if `run` is not 0, those that this logged run did not see.
void corpus_check_claims(const Corpus *corpus, CorpusEntry *entry, uint32_t run);
// Copies a shorter sequence that has the same claims. The entry keeps its deployments.
void corpus_shorten(Corpus *corpus, CorpusEntry *entry, Sequence sequence);

// Takes out the entry that is due, and frees those before it that are no longer wanted. The corpus must not be empty.
CorpusEntry *corpus_take(Corpus *corpus);

// Puts it back unused, to wait as it would after this much work.
void corpus_defer(Corpus *corpus, CorpusEntry *entry, double work);
// Puts it back, after it has had this much work.
void corpus_return(Corpus *corpus, CorpusEntry *entry, uint64_t work);

// If the corpus is large, makes the quarter of the lasting entries with the least shares no longer lasting, and gives
// true. Whoever holds lasting entries must then let go of those, before corpus_sweep() frees them.
bool corpus_retire(Corpus *corpus);
void corpus_sweep(Corpus *corpus);

// True once the entries' sequences take so much memory that no more should be added.
bool corpus_is_full(const Corpus *corpus);

// False once the entries' states take too much memory. An entry without one runs its calls again.
bool corpus_has_room(const Corpus *corpus);
void corpus_keep_state(Corpus *corpus, CorpusEntry *entry, SavedState state);
