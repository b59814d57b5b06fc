#include "project/vyper/spans.h"

#include "base/map.h"
#include "evm/opcodes.h"

// The byte at which each character starts, and then the text's size for every index beyond.
static const uint32_t *index_characters(Arena *arena, Bytes text) {
    uint32_t *starts = ARENA_ARRAY(arena, uint32_t, text.size + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < text.size; i++)
        if (text.data[i] >> 6 != 2) starts[count++] = i;
    while (count <= text.size) starts[count++] = (uint32_t)text.size;
    return starts;
}

static void count_in_bytes(Span *spans, size_t count) {
    Arena arena = {0};
    Map indices = {0};
    for (Span *span = spans; span < spans + count; span++) {
        span->jump = '-'; // Vyper does not mark every return
        if (!span->source) continue;
        MapValue *index = map_at(&indices, (uintptr_t)span->source);
        if (!index->pointer) index->pointer = (void *)index_characters(&arena, span->source->text);
        const uint32_t *starts = index->pointer;
        span->length = starts[span->offset + span->length] - starts[span->offset];
        span->offset = starts[span->offset];
    }
    map_free(&indices);
    arena_free(&arena);
}

// Every use of an argument is mapped to its last, and the code's start to the whole file.
static bool misleads(Span span) {
    Bytes text = span_text(span);
    size_t length = 0;
    while (length < text.size && is_in_identifier((char)text.data[length])) length++;
    return !span.offset || (length == text.size && (!length || text.data[0] > '9'));
}

static bool is_precise(Span span) {
    return span.source && !string_starts_with((const char *)span_text(span).data, "def ");
}

static bool leaves(uint8_t opcode) {
    return opcode == OP_JUMP || opcode_info(opcode).class == CLASS_HALT;
}

// An expression's own instructions follow its operands', so a gap belongs to what comes next in its block. At the end
// of a block, and in one that is only fallen into, it belongs to what came before.
void vyper_mend_spans(Span *spans, size_t count, Bytes code) {
    count_in_bytes(spans, count);
    size_t gap = 0; // where the instructions start that wait for a place
    Span before = {0};
    for (size_t pc = 0; pc < count; pc += opcode_size(code.data[pc])) {
        uint8_t opcode = code.data[pc];
        if (opcode == OP_JUMPDEST) {
            before = (Span){0};
            gap = pc;
        }
        if (spans[pc].source && misleads(spans[pc])) spans[pc].source = NULL;
        bool is_placed = is_precise(spans[pc]);
        if (is_placed) before = spans[pc];
        size_t next = pc + opcode_size(opcode);
        if (!is_placed && opcode != OP_JUMPI && !leaves(opcode) && next < count && code.data[next] != OP_JUMPDEST)
            continue;
        for (; gap <= pc; gap += opcode_size(code.data[gap]))
            if (!spans[gap].source && before.source) spans[gap] = before;
        if (leaves(opcode)) before = (Span){0};
    }
}
