// Which calls to try leaving out next, while a sequence is shortened from its back. The gap doubles after each success,
// and halves after each failure.
#pragma once

#include "base/common.h"

// The calls from `start` up to `end`. There is nothing more to try once those are equal.
typedef struct Gap {
    size_t start, end;
    size_t fixed; // so many calls at the front always stay
} Gap;

static inline Gap gap_before(size_t end, size_t size, size_t fixed) {
    return (Gap){end > fixed ? end - MIN(size, end - fixed) : end, end, fixed};
}

static inline bool gap_is_open(Gap gap) {
    return gap.start < gap.end;
}

static inline Gap gap_next(Gap gap, bool was_removed) {
    size_t size = gap.end - gap.start;
    if (was_removed) return gap_before(gap.start, 2 * size, gap.fixed);
    return size > 1 ? gap_before(gap.end, size / 2, gap.fixed) : gap_before(gap.start, 1, gap.fixed);
}
