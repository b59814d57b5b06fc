#include "search/mutate/values.h"

#include "subject/wiring.h"

enum { LONGEST = 300, WIRED_LIMIT = 32, LAST_PRECOMPILE = 0x100 };

static Word random_bits(Generator *gen, unsigned bits) {
    Word word;
    for (size_t i = 0; i < COUNT_OF(word.limb); i++) word.limb[i] = random_next(&gen->random);
    return word_shr(word, WORD_BITS - bits);
}

static Word any_size(Generator *gen, unsigned bits) {
    return random_bits(gen, 1 + (unsigned)below(gen, one_in(gen, 2) ? bits : MIN(bits, 80)));
}

static Word round_number(Generator *gen) {
    static const uint64_t powers[] = {1,
                                      10,
                                      100,
                                      1000,
                                      1000000,
                                      100000000,
                                      1000000000000,
                                      1000000000000000,
                                      100000000000000000,
                                      1000000000000000000,
                                      1000000000000000000};
    static const uint64_t leads[] = {1, 1, 1, 2, 5, 10, 100, 1000, 1000000};
    Word lead = word_of(leads[below(gen, COUNT_OF(leads))]);
    return word_mul(word_of(powers[below(gen, COUNT_OF(powers))]), lead);
}

static Word edge(Generator *gen, unsigned bits) {
    switch (below(gen, 4)) {
    case 0: return word_mask(bits);
    case 1: return word_sub(word_mask(bits), word_of(below(gen, 256)));
    case 2: return word_shl(word_of(1), bits - 1 - below(gen, MIN(bits, 3)));
    default: break;
    }
    Word less = word_of(below(gen, 2));
    return word_sub(word_shl(word_of(1), below(gen, bits)), less);
}

static bool from_constants(Generator *gen, Word *word) {
    if (!gen->dictionary.constants.count || !is_on(gen, USE_DICTIONARY)) return false;
    *word = RANDOM_ITEM(&gen->random, &gen->dictionary.constants);
    return true;
}

// A secret is used only whole, or one off: after other arithmetic it could not be recognised, but could be undone.
static bool is_secret(const Generator *gen, Word word) {
    return secrets_are_in(gen->subject->project->secrets, word);
}

// The later a comparison, the more likely it is what stopped the call.
static bool from_comparisons(Generator *gen, Word *word) {
    size_t count = gen->comparisons.count;
    if (!count || !is_on(gen, USE_OPERANDS)) return false;
    const Comparison *comparison = &gen->comparisons.items[recent_index(gen, count, 4)];
    *word = comparison->test == TEST_ZERO || one_in(gen, 2) ? comparison->left : comparison->right;
    // Code compares by subtracting, so where there are secrets, a wide operand may be one in disguise.
    return !secrets_exist(gen->subject->project->secrets) || word_bit_length(*word) <= 8 * ADDRESS_SIZE ||
           is_secret(gen, *word);
}

static bool from_calls(Generator *gen, Word *word) {
    size_t count = gen->runner->calls.count;
    if (!count) return false;
    const Call *call = &gen->runner->calls.items[recent_index(gen, count, 3)];
    Bytes arguments = call_arguments(call);
    size_t words = arguments.size / WORD_SIZE, chosen = below(gen, words + !word_is_zero(call->value));
    *word = chosen < words ? word_at(arguments, chosen * WORD_SIZE) : call->value;
    return words || !word_is_zero(call->value);
}

static bool from_storage(Generator *gen, Word *word) {
    const State *state = &gen->sandbox->vm->state;
    if (gen->runner->reads.count && one_in(gen, 2)) {
        *word = RANDOM_ITEM(&gen->random, &gen->runner->reads).slot->value;
        return true;
    }
    if (!state->journal.count) return false;
    const Change *change = &RANDOM_ITEM(&gen->random, &state->journal);
    if (change->kind != CHANGE_SLOT && change->kind != CHANGE_BALANCE) return false;
    *word = change->kind == CHANGE_SLOT ? change->slot->value : change->account->balance;
    return true;
}

static bool from_returns(Generator *gen, Word *word) {
    const Ring *ring = &gen->dictionary.returned;
    if (!ring->count) return false;
    *word = ring->items[ring->filled[below(gen, ring->count)]];
    return true;
}

static bool from_block(Generator *gen, Word *word) {
    const Block *block = &gen->sandbox->vm->block;
    Word offset = word_of(one_in(gen, 4) ? 0 : values_delay(gen, UINT32_MAX));
    *word = one_in(gen, 4) ? word_add(block->number, word_shr(offset, 4)) : word_add(block->timestamp, offset);
    return true;
}

static bool from_the_run(Generator *gen, Word *word) {
    static bool (*const sources[])(Generator *, Word *) = {
        from_constants, from_constants, from_comparisons, from_comparisons, from_calls, from_calls,
        from_calls,     from_storage,   from_storage,     from_returns,     from_block,
    };
    return is_on(gen, USE_DICTIONARY) && sources[below(gen, COUNT_OF(sources))](gen, word);
}

Word values_nudge(Generator *gen, Word word, unsigned bits) {
    Word other = word_of(1);
    if (is_secret(gen, word)) return one_in(gen, 2) ? word_add(word, other) : word_sub(word, other);
    switch (below(gen, 12)) {
    case 0 ... 1: return word_add(word, other);
    case 2 ... 3: return word_sub(word, other);
    case 4: return word_add(word, word_sub(word_of(below(gen, 64)), word_of(32)));
    case 5: return word_shl(word, 1);
    case 6: return word_shr(word, 1 + below(gen, 2));
    case 7: return word_xor(word, word_shl(other, below(gen, MIN(bits, word_bit_length(word) + 2))));
    case 8: return word_add(word, any_size(gen, MAX(word_bit_length(word), 1)));
    case 9: return word_sub(word, any_size(gen, MAX(word_bit_length(word), 1)));
    case 10: return one_in(gen, 2) ? word_negate(word) : word_add(word_div(word_mask(bits), word), other);
    default:
        if (!from_the_run(gen, &other) || is_secret(gen, other)) other = word_of(1);
        switch (below(gen, 4)) {
        case 0: return word_add(word, other);
        case 1: return word_sub(word, other);
        case 2: return word_mul(word, other);
        default: return word_div(word, other);
        }
    }
}

static Word any_number(Generator *gen, unsigned bits) {
    Word word;
    switch (below(gen, 16)) {
    case 0 ... 1: return word_of(below(gen, 3));
    case 2: return word_of(below(gen, 10));
    case 3: return word_of(below(gen, 256));
    case 4: return round_number(gen);
    case 5: return edge(gen, bits);
    case 6: return one_in(gen, 2) ? random_bits(gen, bits) : any_size(gen, bits);
    case 7 ... 8: return any_size(gen, bits);
    default:
        if (!from_the_run(gen, &word) || (word_bit_length(word) > bits && is_secret(gen, word)))
            return any_size(gen, bits);
        return one_in(gen, 4) ? values_nudge(gen, word, bits) : word;
    }
}

Word values_number(Generator *gen, unsigned bits) {
    Word word = any_number(gen, bits);
    return bits == WORD_BITS ? word : word_and(word, word_mask(bits));
}

Word values_ether(Generator *gen) {
    Word word = one_in(gen, 4) ? round_number(gen) : any_number(gen, ETHER_BITS);
    if (word_bit_length(word) > ETHER_BITS) word = any_size(gen, ETHER_BITS);
    Word most = gen->subject->rules.max_value;
    if (word_less(most, word)) word = one_in(gen, 8) ? most : word_mod(word, most);
    return word;
}

// An address that nothing has heard of.
static Address any_stranger(Generator *gen) {
    return random_bits(gen, 8 * ADDRESS_SIZE);
}

static Address any_address(Generator *gen, const Call *call) {
    const Sandbox *sandbox = gen->sandbox;
    const Rules *rules = &gen->subject->rules;
    Word word = {0};
    if (gen->involved.count && !rules->has_attacker && one_in(gen, 6)) return RANDOM_ITEM(&gen->random, &gen->involved);
    switch (below(gen, 16)) {
    case 0 ... 2: return call_caller(call);
    case 3: return rules->has_attacker ? ATTACKER_CONTRACT : call->sender;
    case 4: return one_in(gen, 2) ? word : call->target;
    case 5 ... 6:
        if (gen->catalog->instances.count) return RANDOM_ITEM(&gen->random, &gen->catalog->instances).address;
        break;
    case 7 ... 8:
        if (rules->has_attacker) return STAND_INS[one_in(gen, 4)];
        if (sandbox->senders.takes_any || one_in(gen, 4)) return any_stranger(gen);
        break;
    case 9:
        if (gen->dictionary.addresses.count) return RANDOM_ITEM(&gen->random, &gen->dictionary.addresses);
        break;
    case 10 ... 11:
        if (from_the_run(gen, &word) && (looks_like_address(word) || (word_clamp(word) > LAST_PRECOMPILE &&
                                                                      one_in(gen, 4) && !is_secret(gen, word))))
            return word_to_address(word);
        break;
    default: break;
    }
    return RANDOM_ITEM(&gen->random, &sandbox->senders);
}

Address values_address(Generator *gen, const Call *call) {
    // Whatever the attacker does after someone has named it is no finding, so that is seldom worth trying.
    Address address = any_address(gen, call);
    while (is_attacker(gen->sandbox->actors, address) && !is_attacker(gen->sandbox->actors, call->sender) &&
           (call->function->opens || !one_in(gen, 16)))
        address = any_address(gen, call);
    return word_equal(address, CHEATS_ADDRESS) || word_equal(address, CONSOLE_ADDRESS) ? call->sender : address;
}

static bool fits(Generator *gen, const AbiType *parameter, const Contract *contract) {
    enum { FITS = 1, DOES_NOT };
    MapValue *known = map_at(&gen->fits, hash_mix((uintptr_t)parameter, contract->index));
    if (!known->number) known->number = wiring_fits(gen->subject->project, parameter, contract) ? FITS : DOES_NOT;
    return known->number == FITS;
}

const Instance *values_partner(Generator *gen, const Call *call, const AbiType *parameter) {
    const Instance *chosen = NULL;
    size_t seen = 0;
    const Catalog *catalog = call->function->opens ? &gen->sandbox->catalog : gen->catalog;
    if (catalog->instances.count > 1 || call->function->opens) {
        for (size_t i = 0; i < catalog->instances.count && (i < WIRED_LIMIT || call->function->opens); i++) {
            const Instance *instance = &catalog->instances.items[i];
            bool is_other =
                instance->contract && (instance->contract != call->function->contract || !call->function->opens);
            if (is_other && fits(gen, parameter, instance->contract) && one_in(gen, ++seen)) chosen = instance;
        }
    }
    return chosen;
}

// A parameter that asks for one of the contracts always gets it in a deployment, and often elsewhere.
static Address wired_address(Generator *gen, const Call *call, const AbiType *parameter) {
    const Instance *chosen = values_partner(gen, call, parameter);
    return chosen && (call->function->opens || one_in(gen, 2)) ? chosen->address : values_address(gen, call);
}

// The address and the selector of some target.
static Word any_function(Generator *gen) {
    if (!gen->catalog->targets.count) return word_of(0);
    const Target *target = &RANDOM_ITEM(&gen->random, &gen->catalog->targets);
    Word function = word_or(word_shl(target->address, 8ull * SELECTOR_SIZE), word_of(target->function->abi->selector));
    return word_shl(function, 8ull * (WORD_SIZE - ADDRESS_SIZE - SELECTOR_SIZE));
}

static Word fixed_bytes(Generator *gen, unsigned bits) {
    Word word = any_number(gen, WORD_BITS);
    bool is_number = word_bit_length(word) <= bits;
    if (!is_number && bits < 64 && is_secret(gen, word)) return word_of(0); // too little would be left to know it by
    return is_number ? word_shl(word, WORD_BITS - bits) : word;
}

// What a recent call gave to a parameter that is named alike: `reserveId` is likely to be a good `debtReserveId`.
static bool from_namesakes(Generator *gen, const AbiType *type, Word *word) {
    size_t count = gen->runner->calls.count, seen = 0;
    if (!count || !type->noun || !is_on(gen, USE_DICTIONARY)) return false;
    for (size_t i = count, span = 2u << below(gen, 4); i-- && span--;) {
        const Call *call = &gen->runner->calls.items[i];
        size_t offset = 0;
        FOR_EACH (parameter, call->function->abi->inputs) {
            if (parameter->noun == type->noun && parameter->kind == type->kind && one_in(gen, ++seen))
                *word = word_at(call_arguments(call), offset);
            offset += parameter->head_size;
        }
    }
    return seen && word_equal(*word, abi_normalise(type, *word));
}

Word values_scalar(Generator *gen, const Call *call, const AbiType *type) {
    Word same;
    if (type->kind != ABI_BOOL && !type->members && !gen->subject->rules.has_attacker && one_in(gen, 5) &&
        from_namesakes(gen, type, &same))
        return same;
    switch (type->kind) {
    case ABI_UINT: return type->members ? word_of(below(gen, type->members)) : values_number(gen, type->bits);
    case ABI_ADDRESS: return wired_address(gen, call, type);
    case ABI_BOOL: return word_of(one_in(gen, 2));
    case ABI_FIXED_BYTES:
        if (abi_is_function(type) && !one_in(gen, 4)) return any_function(gen);
        return abi_normalise(type, fixed_bytes(gen, type->bits));
    default: {
        Word word = any_number(gen, type->bits);
        return abi_normalise(type, one_in(gen, 4) && !is_secret(gen, word) ? word_negate(word) : word);
    }
    }
}

size_t values_length(Generator *gen) {
    Word word;
    if (one_in(gen, 8) && from_the_run(gen, &word) && word_clamp(word) < (one_in(gen, 8) ? LONGEST : 70))
        return word.limb[0] + one_in(gen, 4);
    return one_in(gen, 4) ? below(gen, 9) : 1 + below(gen, 3);
}

uint32_t values_delay(Generator *gen, uint32_t limit) {
    static const uint32_t usual[] = {1, 12, 60, 600, 3600, 86400, 7 * 86400, 30 * 86400, 366 * 86400};
    Word word;
    uint64_t delay = usual[below(gen, COUNT_OF(usual))];
    if (one_in(gen, 3) && from_constants(gen, &word) && word_clamp(word) < limit) delay = word.limb[0];
    delay = one_in(gen, 3) ? 1 + below(gen, 2 * delay) : delay + one_in(gen, 2);
    if (delay > limit && !gen->subject->rules.waits_for_dates && one_in(gen, 2)) return limit;
    return (uint32_t)(delay <= limit ? delay : below(gen, (uint64_t)limit + 1));
}
