#include "project/load/code.h"

#include "base/vector.h"
#include "evm/opcodes.h"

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

SourceMap code_source_map(Arena *arena, Bytes code, const char *compressed, const Map *sources) {
    if (!compressed || !*compressed || !sources->count) return (SourceMap){0};
    size_t size = 0; // the map ends where data and embedded code begin
    for (const char *rest = compressed; rest && size < code.size; rest = strchr(rest + 1, ';'))
        size += opcode_size(code.data[size]);
    size = MIN(size, code.size);

    Span *spans = ARENA_ARRAY(arena, Span, size);
    SourceMapEntry entry = {.source = -1, .jump = '-'};
    for (size_t pc = 0; compressed && pc < size; pc += opcode_size(code.data[pc])) {
        compressed = read_entry(&entry, compressed);
        spans[pc] = span_of(entry, sources);
    }
    return (SourceMap){spans, size};
}

static bool pushes_zeros(Bytes code, size_t pc, uint8_t push) {
    size_t size = opcode_size(push) - 1;
    return pc + size < code.size && code.data[pc] == push &&
           word_is_zero(word_of_bytes((Bytes){code.data + pc + 1, size}));
}

bool code_is_library(Bytes runtime) {
    return pushes_zeros(runtime, 0, OP_PUSH20);
}

// The compiler pushes a true zero in the shortest way, so 32 zero bytes are room for an immutable. Many kinds of
// artifact have no list of them.
void code_find_variable_ranges(Arena *arena, Contract *contract) {
    Bytes code = contract->runtime;
    VECTOR(CodeRange) ranges = {0};
    if (code_is_library(code)) vector_push(&ranges, (CodeRange){1, ADDRESS_SIZE});
    for (size_t pc = 0; pc < code.size; pc += opcode_size(code.data[pc]))
        if (pushes_zeros(code, pc, OP_PUSH32)) vector_push(&ranges, (CodeRange){(uint32_t)pc + 1, WORD_SIZE});
    contract->variable_ranges.items = ARENA_COPY_ITEMS(arena, ranges);
    contract->variable_ranges.count = ranges.count;
    vector_free(&ranges);
}
