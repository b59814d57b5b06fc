// Near memory: the part of a frame's buffer that is always there. An access to it at a constant offset needs no check.
// The gas for growth depends only on the size reached, so it is paid later. The path also remembers what it wrote.
#include "evm/fast/translator.h"
#include "evm/semantics.h"

enum { LOOKBACK = 256 }; // writes

// A write to near memory. Paths that part share those that came before.
typedef struct Written {
    const struct Written *earlier;
    uint32_t start, end;
    Value value; // of a register, only the bits still hold
} Written;

static const Value UNKNOWN = {.bits = WORD_BITS, .kind = VALUE_REGISTER};

static Value recall(Translator *t, uint32_t offset) {
    if (offset == FREE_POINTER_AT && t->at.free_pointer) return value_of(t, word_of(t->at.free_pointer));
    const Written *write = t->at.written;
    for (int left = LOOKBACK; write && left; write = write->earlier, left--)
        if (write->start < offset + WORD_SIZE && offset < write->end)
            return write->start == offset ? write->value : UNKNOWN;
    return UNKNOWN;
}

static void remember(Translator *t, uint32_t start, uint32_t size, Value value) {
    if (start < FREE_POINTER_AT + WORD_SIZE && FREE_POINTER_AT < start + size) {
        uint32_t pointer = value_small(t, value);
        t->at.free_pointer = start == FREE_POINTER_AT && pointer != UINT32_MAX ? pointer : 0;
    }
    if (!t->at.written && value.bits == WORD_BITS && !value_is_constant(value)) return;
    t->at.written =
        arena_copy(&t->cache->arena, &(Written){t->at.written, start, start + size, value}, sizeof(Written));
}

static void use(Translator *t, uint32_t end) {
    t->at.near_used = MAX(t->at.near_used, (uint32_t)words_in(end) * WORD_SIZE);
    t->program->near_memory = MAX(t->program->near_memory, t->at.near_used);
}

static void load(Translator *t, uint32_t offset) {
    Value value = recall(t, offset);
    use(t, offset + WORD_SIZE);
    if (!value_is_constant(value)) {
        translate_push(t, KIND_LOAD_NEAR, (Op){.number = offset}, value.bits);
        return;
    }
    value.kind = VALUE_CONSTANT; // a label that has been through memory is no return address
    t->stack[t->at.height++] = value;
}

static void store(Translator *t, uint32_t offset, Value value) {
    Op op = op_on(t, value, (Value){0});
    op.number = offset;
    emit(t, KIND_STORE_NEAR, op);
    use(t, offset + WORD_SIZE);
    remember(t, offset, WORD_SIZE, value);
}

// The place of a mapping's item, or the start of an array.
static bool hash(Translator *t, uint32_t offset, uint32_t size) {
    if (size != WORD_SIZE && size != 2 * WORD_SIZE) return false;
    uint8_t input[2 * WORD_SIZE];
    bool is_known = true;
    for (uint32_t at = 0; at < size && is_known; at += WORD_SIZE) {
        Value value = recall(t, offset + at);
        is_known = value_is_constant(value);
        if (is_known) word_store(input + at, value_word(t, value));
    }
    if (is_known)
        t->stack[t->at.height++] = value_of(t, keccak((Bytes){input, size}));
    else if (size == 2 * WORD_SIZE)
        translate_push(t, KIND_HASH_PAIR, (Op){.number = offset}, WORD_BITS);
    else
        return false;
    use(t, offset + size);
    t->at.gas += GAS_PER_KECCAK_WORD * (int32_t)words_in(size);
    return true;
}

static bool access_anywhere(Translator *t, uint8_t opcode, const Value *in) {
    if (opcode != OP_MLOAD && opcode != OP_MSTORE) return false;
    Op op = op_on(t, in[0], in[1]);
    op.number = t->at.pc - 1;
    bounds_narrow(t, in[0].place, 32); // or else it fails
    if (opcode == OP_MLOAD)
        translate_push(t, KIND_LOAD, op, WORD_BITS);
    else
        emit(t, KIND_STORE, op);
    near_note_writes(t, opcode, in);
    return t->at.owes_memory = true;
}

bool near_translate(Translator *t, uint8_t opcode, const Value *in) {
    uint32_t offset = value_small(t, in[0]);
    if (offset > NEAR_MEMORY - 2 * WORD_SIZE) return access_anywhere(t, opcode, in);
    switch (opcode) {
    case OP_MLOAD: load(t, offset); return true;
    case OP_MSTORE: store(t, offset, in[1]); return true;
    case OP_KECCAK256: return hash(t, offset, value_small(t, in[1]));
    case OP_CODECOPY: // as the optimiser fetches a long constant
        if (!value_is_constant(in[1]) || !value_is(t, in[2], WORD_SIZE)) return false;
        store(t, offset, value_of(t, word_at(t->code->bytes, word_clamp(value_word(t, in[1])))));
        t->at.gas += GAS_PER_COPIED_WORD;
        return true;
    default: return false;
    }
}

// True if the range is constant and near. Its offset and size go in two limbs.
static bool pack_range(const Translator *t, const Value *range, uint64_t *limbs) {
    limbs[1] = value_small(t, range[1]);
    limbs[0] = limbs[1] ? value_small(t, range[0]) : 0;
    return limbs[0] + limbs[1] <= NEAR_MEMORY && limbs[1] <= SMALL_RANGE;
}

static bool may_be_free(const Translator *t, Value target) {
    const Account *callee = t->vm->free_callee;
    return callee &&
           (!value_is_constant(target) || word_equal(word_to_address(value_word(t, target)), callee->address));
}

unsigned near_plain_kind(Translator *t, uint32_t pc, uint8_t opcode, Value *in) {
    Word ranges = {0};
    uint64_t *limb = ranges.limb;
    if (opcode == OP_RETURN && pack_range(t, in, limb)) {
        use(t, (uint32_t)(limb[0] + limb[1]));
        in[0] = value_of(t, word_of(limb[0]));
        return KIND_RETURN_NEAR;
    }
    const Value *first = in + 2 + (opcode == OP_CALL);
    bool is_plain = opcode_is_call(opcode) && opcode != OP_CALLCODE && passes_all_gas(t, pc, in[0]) &&
                    (opcode != OP_CALL || !in[2].bits);
    if (!is_plain || !pack_range(t, first, limb) || !pack_range(t, first + 2, limb + 2)) return opcode;
    uint32_t end = (uint32_t)MAX(limb[0] + limb[1], limb[2] + limb[3]);
    // A call that is free of charge gets its memory free too, so it must claim that itself.
    if (end > t->at.near_used && may_be_free(t, in[1])) return opcode;
    use(t, end);
    in[0] = in[1];
    in[1] = value_of(t, ranges);
    return opcode == OP_CALL         ? KIND_PLAIN_CALL
           : opcode == OP_STATICCALL ? KIND_PLAIN_STATICCALL
                                     : KIND_PLAIN_DELEGATECALL;
}

static void note_write(Translator *t, Value offset, uint32_t size) {
    uint32_t start = value_small(t, offset);
    if (!size) return;
    if (start != UINT32_MAX) {
        if (start < NEAR_MEMORY) remember(t, start, MIN(size, NEAR_MEMORY), UNKNOWN);
        return;
    }
    t->at.written = NULL;
    t->at.free_pointer = 0;
}

void near_note_writes(Translator *t, uint8_t opcode, const Value *in) {
    switch (opcode) {
    case OP_MSTORE: note_write(t, in[0], WORD_SIZE); break;
    case OP_MSTORE8: note_write(t, in[0], 1); break;
    case OP_CALLDATACOPY:
    case OP_CODECOPY:
    case OP_RETURNDATACOPY:
    case OP_MCOPY: note_write(t, in[0], value_small(t, in[2])); break;
    case OP_EXTCODECOPY: note_write(t, in[1], value_small(t, in[3])); break;
    case OP_DELEGATECALL:
    case OP_STATICCALL: note_write(t, in[4], value_small(t, in[5])); break;
    case OP_CALL:
    case OP_CALLCODE: note_write(t, in[5], value_small(t, in[6])); break;
    default: break;
    }
}

void near_pay(Translator *t) {
    if (t->at.owes_memory || t->at.near_used > t->at.near_reached) emit(t, KIND_PAY, (Op){.number = t->at.near_used});
    t->at.near_reached = t->at.near_used;
    t->at.owes_memory = false;
}

void near_hand_over(Translator *t) {
    if (t->at.near_used > t->at.near_reached) emit(t, KIND_REACH, (Op){.number = t->at.near_used});
    t->at.near_used = t->at.near_reached = 0;
    t->at.owes_memory = true;
    t->at.written = NULL;
}
