#include "report/line_hash.h"

#include <unistr.h>

#include "base/vector.h"

// A line's hash is a polynomial of the next hundred UTF-16 units from its start, and so takes in the lines after it.
enum { WINDOW = 100, BASE = 37, END_MARK = 0xffff };

typedef struct Squeezed {
    VECTOR(uint16_t) units; // without spaces and tabs, and with each line's ending as one line feed
    VECTOR(size_t) starts;  // of the lines
} Squeezed;

static Squeezed squeeze(Bytes text) {
    Squeezed squeezed = {0};
    vector_push(&squeezed.starts, 0);
    for (ucs4_t point, last = 0; text.size; last = point) {
        text = bytes_after(text, (size_t)u8_mbtouc(&point, text.data, text.size));
        if (point == ' ' || point == '\t' || (point == '\n' && last == '\r')) continue;
        uint16_t pair[2];
        int count = u16_uctomb(pair, point == '\r' ? '\n' : point, COUNT_OF(pair));
        for (int i = 0; i < count; i++) vector_push(&squeezed.units, pair[i]);
        if (point == '\r' || point == '\n') vector_push(&squeezed.starts, squeezed.units.count);
    }
    vector_push(&squeezed.units, END_MARK);
    return squeezed;
}

static uint64_t hash_of(const Squeezed *squeezed, unsigned line) {
    uint64_t hash = 0;
    for (size_t start = squeezed->starts.items[line - 1], at = start; at < start + WINDOW; at++)
        hash = hash * BASE + (at < squeezed->units.count ? squeezed->units.items[at] : 0);
    return hash;
}

const char *line_hash(Arena *arena, Bytes text, unsigned line) {
    Squeezed squeezed = squeeze(text);
    const char *printed = NULL;
    if (line && line <= squeezed.starts.count) {
        uint64_t hash = hash_of(&squeezed, line);
        unsigned occurrence = 1;
        for (unsigned earlier = 1; earlier < line; earlier++) occurrence += hash_of(&squeezed, earlier) == hash;
        printed = arena_printf(arena, "%llx:%u", (unsigned long long)hash, occurrence);
    }
    vector_free(&squeezed.units);
    vector_free(&squeezed.starts);
    return printed;
}
