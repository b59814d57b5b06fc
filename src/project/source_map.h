// The map from code back to its sources. It stays compressed until it is first read.
#pragma once

#include "base/map.h"
#include "project/source.h"

// Indexed by pc, up to where data and embedded code begin. An entry inside push data is empty.
typedef struct Spans {
    const Span *items;
    size_t count;
} Spans;

typedef struct CompressedMap {
    Lazy spans;
    Bytes code;
    const char *text;   // in solc's format
    bool is_vyper;      // it has an entry for each byte, not each instruction
    const Map *sources; // from an index in the text to its Source
} CompressedMap;

// Null where there is no source.
typedef CompressedMap *SourceMap;

// Adds one to the list of what is lazy. All that it is given must last as long as the arena.
SourceMap source_map_new(Arena *arena, Lazy **list, Bytes code, const char *text, bool is_vyper, const Map *sources);

static inline Spans source_map_spans(SourceMap map) {
    return map ? *(const Spans *)lazy_value(&map->spans) : (Spans){0};
}

static inline Span source_map_at(SourceMap map, size_t pc) {
    Spans spans = source_map_spans(map);
    return pc < spans.count ? spans.items[pc] : (Span){0};
}
