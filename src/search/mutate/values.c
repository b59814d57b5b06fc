#include "search/mutate/values.h"

#include "subject/wiring.h"

enum { LONGEST = 300, WIRED_LIMIT = 32, LAST_PRECOMPILE = 0x100 };

static Word random_bits(Search *search, unsigned bits) {
    Word word;
    for (size_t i = 0; i < COUNT_OF(word.limb); i++) word.limb[i] = random_next(&search->random);
    return word_shr(word, WORD_BITS - bits);
}

static Word any_size(Search *search, unsigned bits) {
    return random_bits(search, 1 + (unsigned)below(search, one_in(search, 2) ? bits : MIN(bits, 80)));
}

static Word round_number(Search *search) {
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
    Word lead = word_of(leads[below(search, COUNT_OF(leads))]);
    return word_mul(word_of(powers[below(search, COUNT_OF(powers))]), lead);
}

static Word edge(Search *search, unsigned bits) {
    switch (below(search, 4)) {
    case 0: return word_mask(bits);
    case 1: return word_sub(word_mask(bits), word_of(below(search, 256)));
    case 2: return word_shl(word_of(1), bits - 1 - below(search, MIN(bits, 3)));
    default: break;
    }
    Word less = word_of(below(search, 2));
    return word_sub(word_shl(word_of(1), below(search, bits)), less);
}

static bool from_constants(Search *search, Word *word) {
    if (!search->dictionary.constants.count || !search_uses(search, USE_DICTIONARY)) return false;
    *word = RANDOM_ITEM(&search->random, &search->dictionary.constants);
    return true;
}

// A secret is used only whole, or one off: after other arithmetic it could not be recognised, but could be undone.
static bool is_secret(const Search *search, Word word) {
    return secrets_are_in(search->subject->project->secrets, word);
}

// The later a comparison, the more likely it is what stopped the call.
static bool from_comparisons(Search *search, Word *word) {
    size_t count = search->comparisons.count;
    if (!count || !search_uses(search, USE_OPERANDS)) return false;
    const Comparison *comparison =
        &search->comparisons.items[count - 1 - below(search, one_in(search, 2) ? count : MIN(count, 4))];
    *word = comparison->test == TEST_ZERO || one_in(search, 2) ? comparison->left : comparison->right;
    // Code compares by subtracting, so where there are secrets, a wide operand may be one in disguise.
    return !secrets_exist(search->subject->project->secrets) || word_bit_length(*word) <= 8 * ADDRESS_SIZE ||
           is_secret(search, *word);
}

static bool from_calls(Search *search, Word *word) {
    size_t count = search->runner.calls.count;
    if (!count) return false;
    const Call *call =
        &search->runner.calls.items[count - 1 - below(search, one_in(search, 2) ? count : MIN(count, 3))];
    Bytes arguments = call_arguments(call);
    size_t words = arguments.size / WORD_SIZE, chosen = below(search, words + !word_is_zero(call->value));
    *word = chosen < words ? word_at(arguments, chosen * WORD_SIZE) : call->value;
    return words || !word_is_zero(call->value);
}

static bool from_storage(Search *search, Word *word) {
    const State *state = &search->sandbox->vm->state;
    if (search->runner.reads.count && one_in(search, 2)) {
        *word = RANDOM_ITEM(&search->random, &search->runner.reads).slot->value;
        return true;
    }
    if (!state->journal.count) return false;
    const Change *change = &RANDOM_ITEM(&search->random, &state->journal);
    if (change->kind != CHANGE_SLOT && change->kind != CHANGE_BALANCE) return false;
    *word = change->kind == CHANGE_SLOT ? change->slot->value : change->account->balance;
    return true;
}

static bool from_returns(Search *search, Word *word) {
    const Ring *ring = &search->dictionary.returned;
    if (!ring->count) return false;
    *word = ring->items[ring->filled[below(search, ring->count)]];
    return true;
}

static bool from_block(Search *search, Word *word) {
    const Block *block = &search->sandbox->vm->block;
    Word offset = word_of(one_in(search, 4) ? 0 : values_delay(search, UINT32_MAX));
    *word = one_in(search, 4) ? word_add(block->number, word_shr(offset, 4)) : word_add(block->timestamp, offset);
    return true;
}

static bool from_the_run(Search *search, Word *word) {
    static bool (*const sources[])(Search *, Word *) = {
        from_constants, from_constants, from_comparisons, from_comparisons, from_calls, from_calls,
        from_calls,     from_storage,   from_storage,     from_returns,     from_block,
    };
    return search_uses(search, USE_DICTIONARY) && sources[below(search, COUNT_OF(sources))](search, word);
}

Word values_nudge(Search *search, Word word, unsigned bits) {
    Word other = word_of(1);
    if (is_secret(search, word)) return one_in(search, 2) ? word_add(word, other) : word_sub(word, other);
    switch (below(search, 12)) {
    case 0 ... 1: return word_add(word, other);
    case 2 ... 3: return word_sub(word, other);
    case 4: return word_add(word, word_sub(word_of(below(search, 64)), word_of(32)));
    case 5: return word_shl(word, 1);
    case 6: return word_shr(word, 1 + below(search, 2));
    case 7: return word_xor(word, word_shl(other, below(search, MIN(bits, word_bit_length(word) + 2))));
    case 8: return word_add(word, any_size(search, MAX(word_bit_length(word), 1)));
    case 9: return word_sub(word, any_size(search, MAX(word_bit_length(word), 1)));
    case 10: return one_in(search, 2) ? word_negate(word) : word_add(word_div(word_mask(bits), word), other);
    default:
        if (!from_the_run(search, &other) || is_secret(search, other)) other = word_of(1);
        switch (below(search, 4)) {
        case 0: return word_add(word, other);
        case 1: return word_sub(word, other);
        case 2: return word_mul(word, other);
        default: return word_div(word, other);
        }
    }
}

static Word any_number(Search *search, unsigned bits) {
    Word word;
    switch (below(search, 16)) {
    case 0 ... 1: return word_of(below(search, 3));
    case 2: return word_of(below(search, 10));
    case 3: return word_of(below(search, 256));
    case 4: return round_number(search);
    case 5: return edge(search, bits);
    case 6: return one_in(search, 2) ? random_bits(search, bits) : any_size(search, bits);
    case 7 ... 8: return any_size(search, bits);
    default:
        if (!from_the_run(search, &word) || (word_bit_length(word) > bits && is_secret(search, word)))
            return any_size(search, bits);
        return one_in(search, 4) ? values_nudge(search, word, bits) : word;
    }
}

Word values_number(Search *search, unsigned bits) {
    Word word = any_number(search, bits);
    return bits == WORD_BITS ? word : word_and(word, word_mask(bits));
}

Word values_ether(Search *search) {
    Word word = one_in(search, 4) ? round_number(search) : any_number(search, ETHER_BITS);
    if (word_bit_length(word) > ETHER_BITS) word = any_size(search, ETHER_BITS);
    Word most = search->subject->rules.max_value;
    if (word_less(most, word)) word = one_in(search, 8) ? most : word_mod(word, most);
    return word;
}

static Address any_address(Search *search, const Call *call) {
    const Sandbox *sandbox = search->sandbox;
    const Rules *rules = &search->subject->rules;
    Word word = {0};
    switch (below(search, 16)) {
    case 0 ... 2: return call->relayed ? ATTACKER_CONTRACT : call->sender;
    case 3: return rules->has_attacker ? ATTACKER_CONTRACT : call->sender;
    case 4: return one_in(search, 2) ? word : call->target;
    case 5 ... 6:
        if (sandbox->instances.count) return RANDOM_ITEM(&search->random, &sandbox->instances).address;
        break;
    case 7 ... 8:
        if (rules->has_attacker) return STAND_INS[one_in(search, 4)];
        if (sandbox->takes_any_sender || one_in(search, 4)) return values_stranger(search);
        break;
    case 9:
        if (search->dictionary.addresses.count) return RANDOM_ITEM(&search->random, &search->dictionary.addresses);
        break;
    case 10 ... 11:
        if (from_the_run(search, &word) &&
            (looks_like_address(word) ||
             (word_clamp(word) > LAST_PRECOMPILE && one_in(search, 4) && !is_secret(search, word))))
            return word_to_address(word);
        break;
    default: break;
    }
    return RANDOM_ITEM(&search->random, &sandbox->senders);
}

Address values_address(Search *search, const Call *call) {
    // Whatever the attacker does after someone has named it is no finding, so that is seldom worth trying.
    Address address = any_address(search, call);
    while (is_attacker(address) && !is_attacker(call->sender) && (call->function->opens || !one_in(search, 16)))
        address = any_address(search, call);
    return word_equal(address, CHEATS_ADDRESS) || word_equal(address, CONSOLE_ADDRESS) ? call->sender : address;
}

Address values_stranger(Search *search) {
    return random_bits(search, 8 * ADDRESS_SIZE);
}

static bool fits(Search *search, const AbiType *parameter, const Contract *contract) {
    enum { FITS = 1, DOES_NOT };
    MapValue *known = map_at(&search->fits, hash_mix((uintptr_t)parameter, contract->index));
    if (!known->number) known->number = wiring_fits(search->subject->project, parameter, contract) ? FITS : DOES_NOT;
    return known->number == FITS;
}

// A parameter that asks for one of the contracts always gets it in a deployment, and often elsewhere.
static Address wired_address(Search *search, const Call *call, const AbiType *parameter) {
    const Instance *chosen = NULL;
    size_t seen = 0;
    if (search->sandbox->instances.count > 1 || call->function->opens) {
        for (size_t i = 0; i < search->sandbox->instances.count && (i < WIRED_LIMIT || call->function->opens); i++) {
            const Instance *instance = &search->sandbox->instances.items[i];
            bool is_other =
                instance->contract && (instance->contract != call->function->contract || !call->function->opens);
            if (is_other && fits(search, parameter, instance->contract) && one_in(search, ++seen)) chosen = instance;
        }
    }
    return chosen && (call->function->opens || one_in(search, 2)) ? chosen->address : values_address(search, call);
}

static Word fixed_bytes(Search *search, unsigned bits) {
    Word word = any_number(search, WORD_BITS);
    bool is_number = word_bit_length(word) <= bits;
    if (!is_number && bits < 64 && is_secret(search, word)) return word_of(0); // too little would be left to know it by
    return is_number ? word_shl(word, WORD_BITS - bits) : word;
}

Word values_scalar(Search *search, const Call *call, const AbiType *type) {
    switch (type->kind) {
    case ABI_UINT: return type->members ? word_of(below(search, type->members)) : values_number(search, type->bits);
    case ABI_ADDRESS: return wired_address(search, call, type);
    case ABI_BOOL: return word_of(one_in(search, 2));
    case ABI_FIXED_BYTES: return abi_normalise(type, fixed_bytes(search, type->bits));
    default: {
        Word word = any_number(search, type->bits);
        return abi_normalise(type, one_in(search, 4) && !is_secret(search, word) ? word_negate(word) : word);
    }
    }
}

size_t values_length(Search *search) {
    Word word;
    if (one_in(search, 8) && from_the_run(search, &word) && word_clamp(word) < (one_in(search, 8) ? LONGEST : 70))
        return word.limb[0] + one_in(search, 4);
    return one_in(search, 4) ? below(search, 9) : 1 + below(search, 3);
}

uint32_t values_delay(Search *search, uint32_t limit) {
    static const uint32_t usual[] = {1, 12, 60, 600, 3600, 86400, 7 * 86400, 30 * 86400, 366 * 86400};
    Word word;
    uint64_t delay = usual[below(search, COUNT_OF(usual))];
    if (one_in(search, 3) && from_constants(search, &word) && word_clamp(word) < limit) delay = word.limb[0];
    delay = one_in(search, 3) ? 1 + below(search, 2 * delay) : delay + one_in(search, 2);
    if (delay > limit && !search->subject->rules.waits_for_dates && one_in(search, 2)) return limit;
    return (uint32_t)(delay <= limit ? delay : below(search, (uint64_t)limit + 1));
}
