// Stacks are shown with their top first. An operation finds its left operand on top, and an internal function its first
// argument, above the others and the label to return to.
#include "mutation/snippets.h"

#include "abi/print.h"

enum { OP_DUP2 = OP_DUP1 + 1, OP_SWAP2 = OP_SWAP1 + 1 };
enum { PANIC_OVERFLOW = 0x11, PANIC_DIVISION = 0x12 };

static const uint8_t OPPOSITES[] = {[OP_ADD] = OP_SUB, [OP_SUB] = OP_ADD, [OP_MUL] = OP_DIV, [OP_DIV] = OP_MUL,
                                    [OP_LT] = OP_GT,   [OP_GT] = OP_LT,   [OP_SLT] = OP_SGT, [OP_SGT] = OP_SLT};

#define EMIT(text, ...) text_append(text, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void emit_push(Text *code, Word word) {
    uint8_t bytes[WORD_SIZE];
    uint8_t size = (uint8_t)MAX((word_bit_length(word) + 7) / 8, 1);
    word_store(bytes, word);
    EMIT(code, OP_PUSH0 + size);
    text_append(code, bytes + WORD_SIZE - size, size);
}

static Bytes finish(Arena *arena, Text *code) {
    size_t size = code->length;
    return (Bytes){(const uint8_t *)text_finish(code, arena), size};
}

#define SNIPPET(arena, ...) \
    bytes_copy(arena, (Bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

// The compiler has only the strict ones, and negates their opposites for the rest. So all four become the same.
Bytes snippet_comparison(Arena *arena, uint8_t opcode, bool is_equality) {
    if (is_equality) return opcode == OP_EQ || opcode == OP_SUB ? SNIPPET(arena, opcode, OP_ISZERO) : (Bytes){0};
    return opcode >= OP_LT && opcode <= OP_SGT ? SNIPPET(arena, OPPOSITES[opcode], OP_ISZERO) : (Bytes){0};
}

static InternalCall try_with(const Code *code, uint32_t entry, Word left, Word right) {
    InternalCall call = paths_call(code, entry, (const Word[]){left, right}, 2);
    call.is_known &= call.returns && call.arguments == 2;
    return call;
}

Arithmetic snippet_try_helper(const Code *code, uint32_t entry) {
    static const uint8_t by_result[] = {[14] = OP_ADD, [8] = OP_SUB, [33] = OP_MUL, [3] = OP_DIV};
    InternalCall plain = try_with(code, entry, word_of(11), word_of(3));
    uint64_t result = plain.is_known ? word_clamp(plain.result) : 0;
    Arithmetic found = {result < COUNT_OF(by_result) ? by_result[result] : 0, .is_helper = true};
    if (!found.opcode) return found;
    // It first cuts its operands down to their type, so this gives the type's largest number, or else -1.
    Word neutral = word_of(found.opcode == OP_MUL || found.opcode == OP_DIV);
    InternalCall widest = try_with(code, entry, WORD_MAX, neutral);
    if (!widest.is_known) return (Arithmetic){0};
    found.bits = word_bit_length(widest.result);
    // Only a signed helper makes something of -1 and 2. An unsigned one that wraps does too, to the same effect.
    InternalCall past = found.opcode == OP_SUB ? try_with(code, entry, word_of(0), word_of(1))
                                               : try_with(code, entry, WORD_MAX, word_of(2));
    bool goes_past = found.opcode == OP_DIV ? past.is_known && word_is_zero(past.result) : past.is_known;
    found.is_signed = goes_past && found.bits == WORD_BITS;
    found.is_checked = !goes_past;
    return found;
}

// [passes]
static void emit_check(Text *code, uint8_t panic) {
    Text failure = {0};
    emit_push(&failure, word_shl(word_of(SELECTOR_PANIC), WORD_BITS - 8 * SELECTOR_SIZE));
    EMIT(&failure, OP_PUSH1, 0, OP_MSTORE, OP_PUSH1, panic, OP_PUSH1, SELECTOR_SIZE, OP_MSTORE);
    EMIT(&failure, OP_PUSH1, SELECTOR_SIZE + WORD_SIZE, OP_PUSH1, 0, OP_REVERT);
    EMIT(code, OP_PUSH1, (uint8_t)(failure.length + 3), OP_PC, OP_ADD, OP_JUMPI);
    text_append(code, failure.data, failure.length);
    EMIT(code, OP_JUMPDEST);
    text_free(&failure);
}

// [helper, a, b] to [a, b], within their type.
static void emit_operands(Text *code, Word most) {
    EMIT(code, OP_POP);
    for (int i = 0; i < 2; i++) {
        emit_push(code, most);
        EMIT(code, OP_AND, OP_SWAP1);
    }
}

// [a, b] to [passes, a, b]
static void emit_test(Text *code, uint8_t opcode, Word most) {
    EMIT(code, OP_DUP2);
    if (opcode == OP_DIV) return;
    EMIT(code, OP_DUP2);
    if (opcode != OP_SUB) {
        emit_push(code, most);
        EMIT(code, opcode == OP_ADD ? OP_SUB : OP_DIV); // the most that b may be
    }
    EMIT(code, OP_LT, OP_ISZERO);
    if (opcode == OP_MUL) EMIT(code, OP_DUP2, OP_ISZERO, OP_OR);
}

// A bare MUL does not tell whether a division would be signed.
Bytes snippet_other_operator(Arena *arena, Arithmetic arithmetic) {
    uint8_t own = arithmetic.opcode, other = OPPOSITES[own];
    bool adds = own == OP_ADD || own == OP_SUB;
    if (!arithmetic.is_helper) return own == OP_MUL ? (Bytes){0} : SNIPPET(arena, other);
    if (arithmetic.is_signed || !arithmetic.is_checked)
        return adds ? SNIPPET(arena, OP_SWAP2, OP_PUSH1, 0, OP_SUB, OP_SWAP2, OP_JUMP) : (Bytes){0};
    Text code = {0};
    emit_operands(&code, word_mask(arithmetic.bits));
    emit_test(&code, other, word_mask(arithmetic.bits));
    emit_check(&code, other == OP_DIV ? PANIC_DIVISION : PANIC_OVERFLOW);
    EMIT(&code, other, OP_SWAP1, OP_JUMP);
    return finish(arena, &code);
}

Bytes snippet_round_up(Arena *arena, Arithmetic division) {
    if (division.opcode != OP_DIV || division.is_signed) return (Bytes){0};
    Text code = {0};
    if (division.is_helper) {
        emit_operands(&code, word_mask(division.bits));
        emit_test(&code, OP_DIV, WORD_MAX);
        emit_check(&code, PANIC_DIVISION);
    }
    EMIT(&code, OP_DUP2, OP_DUP2, OP_MOD, OP_ISZERO, OP_ISZERO, OP_SWAP2, OP_SWAP1, OP_DIV, OP_ADD);
    if (division.is_helper) EMIT(&code, OP_SWAP1, OP_JUMP);
    return finish(arena, &code);
}

Bytes snippet_branch(Arena *arena, bool jumps) {
    return jumps ? SNIPPET(arena, OP_SWAP1, OP_POP, OP_JUMP) : SNIPPET(arena, OP_POP, OP_POP);
}

Bytes snippet_no_store(Arena *arena) {
    return SNIPPET(arena, OP_POP, OP_POP);
}

Bytes snippet_no_call(Arena *arena, InternalCall call) {
    if (!call.returns || call.results) return (Bytes){0};
    Text code = {0};
    for (uint32_t i = 0; i <= call.arguments; i++) EMIT(&code, OP_POP);
    EMIT(&code, OP_JUMP);
    return finish(arena, &code);
}

Bytes snippet_other_call(Arena *arena, uint32_t entry) {
    Text code = {0};
    EMIT(&code, OP_POP);
    emit_push(&code, word_of(entry));
    EMIT(&code, OP_JUMP);
    return finish(arena, &code);
}

Bytes snippet_push(Arena *arena, Word word) {
    Text code = {0};
    emit_push(&code, word);
    return finish(arena, &code);
}
