#include "analysis/flow/value.h"

#include "evm/semantics.h"

enum {
    FIRST_KEPT_HANDLE = 1 << 30, // a smaller word is its own handle
    SMALL_SLOTS = 256,
    SELECTOR_SHIFT = 224,
    ADDRESS_BITS = 8 * ADDRESS_SIZE,
};

Fact fact_of(FactTable *facts, FactKind kind, Word word) {
    if (word_clamp(word) < FIRST_KEPT_HANDLE) return (Fact){.kind = kind, .word = (uint32_t)word.limb[0]};
    for (uint64_t key = hash_bytes(&word, sizeof word);; key++) {
        MapValue *handle = map_at(&facts->handles, key);
        if (!handle->number) {
            handle->number = FIRST_KEPT_HANDLE + facts->words.count;
            vector_push(&facts->words, word);
        }
        if (word_equal(facts->words.items[handle->number - FIRST_KEPT_HANDLE], word))
            return (Fact){.kind = kind, .word = (uint32_t)handle->number};
    }
}

Word fact_word(const FactTable *facts, Fact fact) {
    if (fact.kind == FACT_LABEL) return code_pushed(facts->code, fact.word);
    return fact.word < FIRST_KEPT_HANDLE ? word_of(fact.word) : facts->words.items[fact.word - FIRST_KEPT_HANDLE];
}

uint64_t fact_number(const FactTable *facts, Fact fact) {
    return fact_is_constant(fact) ? word_clamp(fact_word(facts, fact)) : UINT64_MAX;
}

static bool has_floor(Fact fact) {
    return fact_is_constant(fact) || fact.kind == FACT_OFFSET;
}

static bool is_hash(Fact fact) {
    return fact.kind == FACT_HASHED || fact.kind == FACT_ANY_HASH;
}

// Optimisers work out where a dynamic array starts, and leave only that hash in the code.
static bool is_in_known_array(FactTable *facts, Word key, Word *slot) {
    if (!key.limb[3]) return false;
    if (!facts->small_slots.count) {
        for (uint64_t i = 0; i < SMALL_SLOTS; i++) {
            uint8_t bytes[WORD_SIZE];
            word_store(bytes, word_of(i));
            map_at(&facts->small_slots, keccak((Bytes){bytes, sizeof bytes}).limb[3])->number = i;
        }
    }
    const MapValue *found = map_find(&facts->small_slots, key.limb[3]);
    if (found) *slot = word_of(found->number);
    return found;
}

SlotKind fact_slot(FactTable *facts, Fact key, Word *slot) {
    *slot = has_floor(key) || key.kind == FACT_HASHED ? fact_word(facts, key) : word_of(0);
    if (is_hash(key)) return key.kind == FACT_HASHED ? SLOT_HASHED : SLOT_ANY_HASH;
    if (!has_floor(key)) return SLOT_UNKNOWN;
    if (is_in_known_array(facts, *slot, slot)) return SLOT_HASHED;
    return key.kind == FACT_OFFSET ? SLOT_OFFSET : SLOT_EXACT;
}

Fact fact_hash(FactTable *facts, Fact last) {
    Word slot;
    SlotKind kind = fact_slot(facts, last, &slot);
    if (kind == SLOT_UNKNOWN || kind == SLOT_ANY_HASH) return (Fact){.kind = FACT_ANY_HASH};
    return fact_of(facts, FACT_HASHED, slot);
}

Fact fact_join(FactTable *facts, Fact a, Fact b) {
    if (fact_equal(a, b)) return a;
    if (is_hash(a) && is_hash(b)) return (Fact){.kind = FACT_ANY_HASH};
    if (!has_floor(a) || !has_floor(b)) return UNKNOWN_FACT;
    // Near each other, they are a counter or a pointer that steps through an array.
    Word x = fact_word(facts, a), y = fact_word(facts, b), low = word_less(x, y) ? x : y;
    return word_fits_64(word_xor(x, y)) ? fact_of(facts, FACT_OFFSET, low) : UNKNOWN_FACT;
}

bool fact_leading_selector(const FactTable *facts, Fact fact, uint32_t *selector) {
    if (fact.kind != FACT_CONSTANT && fact.kind != FACT_HEADED) return false;
    Word word = fact_word(facts, fact);
    *selector = (uint32_t)(word.limb[3] >> 32);
    return *selector && *selector != UINT32_MAX && word_is_zero(word_shl(word, 32));
}

static Fact fold(FactTable *facts, uint8_t opcode, const Fact *in) {
    Word operands[3] = {0};
    for (unsigned i = 0; i < OPCODE_ROWS[opcode].pops; i++) operands[i] = fact_word(facts, in[i]);
    Word a = operands[0], b = operands[1], c = operands[2];
#define FOLD_PURE(name) \
    case OP_##name:     \
        return fact_of(facts, FACT_CONSTANT, compute_##name(a, b, c));
#define FOLD_EFFECT(name)
#define FOLD_METERED(name)
#define FOLD_HALT(name)
#define FOLD_FLOW(name)
#define X(name, byte, pops, pushes, gas, class) FOLD_##class(name)
    switch (opcode) {
        OPCODES(X)
    default: // EXP, whose cost grows with the exponent
        return word_clamp(b) <= WORD_BITS ? fact_of(facts, FACT_CONSTANT, word_exp(a, b)) : UNKNOWN_FACT;
    }
#undef X
}

static Fact add(FactTable *facts, Fact a, Fact b) {
    if (is_hash(a) || is_hash(b)) return is_hash(a) ? a : b;
    if (!has_floor(a) && !has_floor(b)) return UNKNOWN_FACT;
    Word x = has_floor(a) ? fact_word(facts, a) : word_of(0), y = has_floor(b) ? fact_word(facts, b) : word_of(0);
    bool subtracts = x.limb[3] == UINT64_MAX || y.limb[3] == UINT64_MAX;
    return subtracts ? UNKNOWN_FACT : fact_of(facts, FACT_OFFSET, word_add(x, y));
}

static Fact shift_right(Fact fact, uint64_t bits) {
    if (!bits) return fact;
    if (fact.kind == FACT_CALLDATA_HEAD && bits == SELECTOR_SHIFT) return (Fact){.kind = FACT_SELECTOR};
    if (fact.kind != FACT_STORED || bits >= (uint64_t)WORD_BITS - fact.shift) return UNKNOWN_FACT;
    fact.shift += bits;
    return fact;
}

static bool keeps_low_bits(Word mask, unsigned bits) {
    return word_equal(word_and(mask, word_mask(bits)), word_mask(bits));
}

static Fact masked(Fact fact, Word mask) {
    if (fact.kind == FACT_SELECTOR) return keeps_low_bits(mask, 32) ? fact : UNKNOWN_FACT;
    if (!keeps_low_bits(mask, ADDRESS_BITS)) return UNKNOWN_FACT;
    if (fact.kind == FACT_STORED) fact.kind = FACT_STORED_ADDRESS;
    return fact.kind == FACT_STORED_ADDRESS || fact.kind == FACT_SELF ? fact : UNKNOWN_FACT;
}

static Fact negated(Fact fact) {
    if (fact.kind == FACT_SELECTOR) return (Fact){.kind = FACT_MATCH};
    if (fact.kind != FACT_MATCH && fact.kind != FACT_MISMATCH) return UNKNOWN_FACT;
    fact.kind = fact.kind == FACT_MATCH ? FACT_MISMATCH : FACT_MATCH;
    return fact;
}

// Each step from the selector to its place in a jump table, given the constant operand; unknown for anything else.
static Fact toward_bucket(FactTable *facts, uint8_t opcode, Fact fact, uint64_t number, bool is_first) {
    if (number > UINT16_MAX) return UNKNOWN_FACT;
    if (fact.kind == FACT_SELECTOR && (opcode == OP_AND || (opcode == OP_MOD && !is_first)))
        return fact_of(facts, FACT_BUCKET, word_of(number + (opcode == OP_AND)));
    if (fact.kind != FACT_BUCKET) return UNKNOWN_FACT;
    Word table = fact_word(facts, fact);
    bool doubles = (opcode == OP_SHL && is_first && number == 1) || (opcode == OP_MUL && number == 2);
    if (fact.shift ? opcode != OP_ADD : !doubles) return UNKNOWN_FACT;
    if (fact.shift) table.limb[1] += number;
    fact = fact_of(facts, FACT_BUCKET, table);
    fact.shift = 1;
    return fact;
}

// An instruction of two operands, just one of which is constant.
static Fact with_constant(FactTable *facts, uint8_t opcode, const Fact *in) {
    bool is_first = fact_is_constant(in[0]);
    Fact constant = in[!is_first], other = in[is_first];
    Word word = fact_word(facts, constant);
    uint32_t selector;
    Fact bucket = toward_bucket(facts, opcode, other, word_clamp(word), is_first);
    if (bucket.kind) return bucket;
    switch (opcode) {
    case OP_AND: return masked(other, word);
    case OP_OR:
        return fact_leading_selector(facts, constant, &selector) ? fact_of(facts, FACT_HEADED, word) : UNKNOWN_FACT;
    case OP_SHR: return is_first ? shift_right(other, word_clamp(word)) : UNKNOWN_FACT;
    case OP_DIV: {
        bool is_power_of_two = !word_is_zero(word) && word_is_zero(word_and(word, word_sub(word, word_of(1))));
        return !is_first && is_power_of_two ? shift_right(other, word_bit_length(word) - 1) : UNKNOWN_FACT;
    }
    case OP_EQ:
    case OP_SUB:
    case OP_XOR:
        if (other.kind == FACT_SELECTOR && word_clamp(word) <= UINT32_MAX)
            return fact_of(facts, opcode == OP_EQ ? FACT_MATCH : FACT_MISMATCH, word);
        return opcode == OP_SUB && !is_first && is_hash(other) ? other : UNKNOWN_FACT;
    default: return UNKNOWN_FACT;
    }
}

Fact fact_compute(FactTable *facts, uint8_t opcode, const Fact *in) {
    unsigned count = OPCODE_ROWS[opcode].pops, constants = 0;
    for (unsigned i = 0; i < count; i++) constants += fact_is_constant(in[i]);
    if (constants == count) {
        Fact result = fold(facts, opcode, in);
        // Calls through function values mask their label, which must stay one.
        for (unsigned i = 0; opcode == OP_AND && i < count; i++)
            if (in[i].kind == FACT_LABEL && fact_number(facts, in[i]) == fact_number(facts, result)) return in[i];
        return result;
    }
    if (opcode == OP_ADD && !(constants && (in[0].kind == FACT_BUCKET || in[1].kind == FACT_BUCKET)))
        return add(facts, in[0], in[1]);
    if (opcode == OP_ISZERO) return negated(in[0]);
    return count == 2 && constants ? with_constant(facts, opcode, in) : UNKNOWN_FACT;
}

void fact_table_free(FactTable *facts) {
    vector_free(&facts->words);
    map_free(&facts->handles);
    map_free(&facts->small_slots);
}
