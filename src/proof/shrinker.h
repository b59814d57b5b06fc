// The state of one case's shrinking, and how a variant is tried. shrink.c changes which calls there are, and
// simplify.c each call by itself.
#pragma once

#include "proof/replayer.h"

typedef struct Shrinker {
    Replayer *replayer;
    Case *best;
    Call *variant;
    size_t capacity; // of the variant, and of the case's sequence
    size_t successes;
    uint64_t work_limit;
    uint32_t least_harm;
} Shrinker;

// Makes the variant a copy of the best sequence, and returns its length.
static inline size_t copy_best(Shrinker *s) {
    memcpy(s->variant, s->best->sequence.items, s->best->sequence.count * sizeof(Call));
    return s->best->sequence.count;
}

// True if the variant's first so many calls show the bug too. They are then the best, or even fewer are.
static inline bool try_variant(Shrinker *s, size_t count) {
    if (replayer_work(s->replayer) >= s->work_limit || (s->replayer->stop && *s->replayer->stop)) return false;
    bool shows = replayer_try(s->replayer, s->best, (Sequence){s->variant, count}, s->least_harm);
    s->successes += shows;
    return shows;
}
