// Words worth trying as inputs, gathered from the code and from its runs.
#pragma once

#include "analysis/bytecode/constants.h"
#include "base/map.h"
#include "sandbox/sandbox.h"
#include "search/mutate/literals.h"

enum { RING_SIZE = 64 };

// The latest words of one origin. A new word takes the place that its hash picks, so repeats cost no room.
typedef struct Ring {
    Word items[RING_SIZE];
    uint8_t filled[RING_SIZE], count;
    uint64_t used; // a bit for each item
} Ring;

typedef struct Dictionary {
    Words constants, addresses; // that the code mentions
    Words owners;               // accounts that the code names, and that have got further as a call's sender
    Ring returned;              // by calls, and in their events
    Map known;                  // constants, and the contracts whose code has been read
    Literals literals;
    size_t instances_read;
} Dictionary;

// Adds the constants of the subject's creation code, and of any contract that the sandbox has met since last time.
void dictionary_read_code(Dictionary *dictionary, const Sandbox *sandbox);

// Adds the words of a call that someone else made.
void dictionary_read_call(Dictionary *dictionary, const Call *call);
// Tells of the sender of a call that reached new code.
void dictionary_note_sender(Dictionary *dictionary, const Sandbox *sandbox, Address sender);

void dictionary_free(Dictionary *dictionary);

static inline void ring_add(Ring *ring, Word word) {
    uint8_t place = word_hash(word) % RING_SIZE;
    ring->items[place] = word;
    if (ring->used >> place & 1) return;
    ring->used |= 1ull << place;
    ring->filled[ring->count++] = place;
}

// True for a word that is too wide for an amount, and no wider than an address.
static inline bool looks_like_address(Word word) {
    unsigned bits = word_bit_length(word);
    return bits > 136 && bits <= 8 * ADDRESS_SIZE && !word_equal(word, word_mask(8 * ADDRESS_SIZE));
}
