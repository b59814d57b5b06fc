#include "project/source_map.h"

#include "base/memory.h"
#include "evm/opcodes.h"
#include "project/vyper/spans.h"

// An entry is "offset:length:source:jump:modifier depth". A field that is left out keeps its last value.
typedef struct SourceMapEntry {
    long offset, length, source;
    char jump;
} SourceMapEntry;

// Returns the next entry's start, or null after the last.
static const char *read_entry(SourceMapEntry *entry, const char *text) {
    long *numbers[] = {&entry->offset, &entry->length, &entry->source};
    for (size_t field = 0;; field++) {
        size_t length = strcspn(text, ":;");
        if (length && field < COUNT_OF(numbers)) *numbers[field] = strtol(text, NULL, 10);
        if (length && field == COUNT_OF(numbers)) entry->jump = *text;
        text += length;
        if (!*text) return NULL;
        if (*text++ == ';') return text;
    }
}

static Span span_of(SourceMapEntry entry, const Map *sources) {
    const MapValue *found = map_find(sources, (uint64_t)entry.source);
    const Source *source = found ? found->pointer : NULL;
    if (!source || entry.offset < 0 || entry.length < 0 ||
        (size_t)entry.offset + (size_t)entry.length > source->text.size)
        return (Span){.jump = entry.jump};
    return (Span){source, (uint32_t)entry.offset, (uint32_t)entry.length, entry.jump};
}

static size_t step_at(const CompressedMap *map, size_t pc) {
    return map->is_vyper ? 1 : opcode_size(map->code.data[pc]);
}

static void *expand(const Lazy *lazy) {
    const CompressedMap *map = (const CompressedMap *)lazy;
    Bytes code = map->code;
    size_t size = 0;
    for (const char *rest = map->text; rest && size < code.size; rest = strchr(rest + 1, ';'))
        size += step_at(map, size);
    size = MIN(size, code.size);

    Spans *spans = memory_alloc(1, sizeof(Spans) + size * sizeof(Span));
    Span *items = (Span *)(spans + 1);
    *spans = (Spans){items, size};
    SourceMapEntry entry = {.source = -1, .jump = '-'};
    const char *rest = map->text;
    for (size_t pc = 0; rest && pc < size; pc += step_at(map, pc)) {
        rest = read_entry(&entry, rest);
        items[pc] = span_of(entry, map->sources);
    }
    if (map->is_vyper) vyper_mend_spans(items, size, code);
    return spans;
}

SourceMap source_map_new(Arena *arena, Lazy **list, Bytes code, const char *text, bool is_vyper, const Map *sources) {
    if (!code.size || !text || !*text || !sources->count) return NULL;
    SourceMap map = ARENA_NEW(arena, CompressedMap);
    *map = (CompressedMap){{.make = expand, .release = free, .next = *list}, code, text, is_vyper, sources};
    *list = &map->spans;
    return map;
}
