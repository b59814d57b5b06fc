#include "blocked/behind.h"

#include "analysis/bytecode/paths.h"
#include "trace/site.h"

enum { SELECTOR_SHIFT = WORD_BITS - 8 * SELECTOR_SIZE, SEQUEL_STEPS = 60 };

bool reached_has(const Reached *reached, Span span) {
    return map_find(&reached->spans, span_hash(span));
}

// Where a dispatcher goes if the selector that is pushed here matches; 0 if this is no such test.
static uint32_t entrance_after(const Code *code, uint32_t pc) {
    const uint8_t *bytes = code->bytes.data;
    pc += opcode_size(bytes[pc]);
    pc += opcode_is_dup(bytes[pc]);
    uint8_t test = bytes[pc++];
    if (pc >= code->bytes.size || !opcode_is_push(bytes[pc]) || bytes[pc += opcode_size(bytes[pc])] != OP_JUMPI)
        return 0;
    return test == OP_EQ ? branch_target(code, pc) : test == OP_SUB || test == OP_XOR ? pc + 1 : 0;
}

static void add_entrance(Reached *reached, const ContractCoverage *covered, uint32_t pc, Map *seen) {
    uint64_t selector = word_clamp(code_pushed(&covered->code, pc));
    const AbiFunction *abi = selector && selector <= UINT32_MAX
                                 ? abi_find_selector(covered->contract->abi.functions, (uint32_t)selector)
                                 : NULL;
    uint32_t entrance = abi ? entrance_after(&covered->code, pc) : 0;
    if (!entrance || entrance >= covered->extent || !map_add(seen, selector) || covered->marks[entrance]) return;
    vector_push(&reached->entrances, (Entrance){covered, abi, entrance});
    map_add(&reached->entrances_by_selector, selector);
}

Reached reached_new(const Coverage *coverage) {
    Reached reached = {0};
    Map seen = {0};
    FOR_EACH (covered, coverage) {
        const uint8_t *bytes = covered->code.bytes.data;
        map_clear(&seen);
        for (uint32_t pc = 0; covered->contract && pc < covered->extent; pc += opcode_size(bytes[pc])) {
            if (covered->marks[pc])
                map_add(&reached.spans, span_hash(source_map_at(covered->contract->runtime_map, pc)));
            if (bytes[pc] == OP_PUSH0 + SELECTOR_SIZE || bytes[pc] == OP_PUSH0 + SELECTOR_SIZE - 1)
                add_entrance(&reached, covered, pc, &seen);
        }
    }
    map_free(&seen);
    return reached;
}

void reached_free(Reached *reached) {
    map_free(&reached->spans);
    map_free(&reached->entrances_by_selector);
    vector_free(&reached->entrances);
}

// The selector that the PUSH here may be preparing a call with, at either end of a word or before a shift.
static uint64_t selector_pushed(const Code *code, uint32_t pc) {
    Word word = code_pushed(code, pc);
    const uint8_t *next = code->bytes.data + pc + opcode_size(code->bytes.data[pc]);
    if (next + 2 < code->bytes.data + code->bytes.size && next[0] == OP_PUSH1 && next[2] == OP_SHL)
        word = word_shl(word, next[1]);
    return word_clamp(word_bit_length(word) > SELECTOR_SHIFT ? word_shr(word, SELECTOR_SHIFT) : word);
}

// A label that is pushed is where a jump goes, or where an internal call comes back to.
static void follow_push(CodePlaces *places, const Reached *reached, CodePlace at) {
    const Code *code = &at.covered->code;
    uint64_t label = word_clamp(code_pushed(code, at.pc)), selector = selector_pushed(code, at.pc);
    if (code_is_destination(code, label)) vector_push(places, (CodePlace){at.covered, (uint32_t)label});
    if (!map_find(&reached->entrances_by_selector, selector)) return;
    FOR_EACH (entrance, &reached->entrances)
        if (entrance->abi->selector == selector) vector_push(places, (CodePlace){entrance->covered, entrance->pc});
}

void behind_measure(Arena *arena, BlockedCode *code, const Reached *reached, CodePlaces *places) {
    Map seen = {0}, lines = {0};
    VECTOR(Span) spans = {0};
    while (places->count) {
        CodePlace at = places->items[--places->count];
        const Contract *contract = at.covered->contract;
        for (bool goes_on = true; goes_on && at.pc < at.covered->extent && !at.covered->marks[at.pc] &&
                                  map_add(&seen, (uint64_t)contract->index << 32 | at.pc);) {
            uint8_t opcode = at.covered->code.bytes.data[at.pc];
            Span span = source_map_at(contract->runtime_map, at.pc);
            if (span.source && !span.source->is_dependency && !span_is_contract(span) && !reached_has(reached, span) &&
                map_add(&lines, hash_mix((uintptr_t)span.source, source_line_at(span.source, span.offset))))
                vector_push(&spans, span);
            if (opcode_is_push(opcode)) follow_push(places, reached, at);
            code->instructions++;
            goes_on = opcode != OP_JUMP && opcode != OP_INVALID && opcode_info(opcode).class != CLASS_HALT;
            at.pc += opcode_size(opcode);
        }
    }
    code->lines.items = ARENA_COPY_ITEMS(arena, spans);
    code->lines.count = spans.count;
    vector_free(&spans);
    map_free(&seen);
    map_free(&lines);
}

// The code that looks at the result has run, and what it does with a success has not.
void behind_add_sequel(CodePlaces *places, CodePlace call) {
    const Code *code = &call.covered->code;
    uint32_t pc = call.pc;
    for (int step = 0; step < SEQUEL_STEPS && pc < call.covered->extent; step++) {
        uint8_t opcode = code->bytes.data[pc];
        uint32_t target = opcode == OP_JUMP || opcode == OP_JUMPI ? branch_target(code, pc) : 0;
        if (opcode == OP_JUMP && !target) return;
        uint32_t next = opcode == OP_JUMP ? target : pc + opcode_size(opcode);
        if (opcode == OP_JUMPI && target && !(call.covered->marks[pc] & COVERED_FELL)) {
            uint32_t other = next;
            next = target;
            target = other;
        }
        if (opcode == OP_JUMPI && target && !paths_only_fail(code, target, NULL))
            vector_push(places, (CodePlace){call.covered, target});
        if (opcode_info(opcode).class == CLASS_HALT) return;
        pc = next;
    }
}

int behind_compare(const BlockedCode *a, const BlockedCode *b) {
    if (a->lines.count != b->lines.count) return a->lines.count > b->lines.count ? -1 : 1;
    return (a->instructions < b->instructions) - (a->instructions > b->instructions);
}
