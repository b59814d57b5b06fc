#include "testing/draw.h"

#include "sandbox/setup/fixtures.h"

enum {
    DICTIONARY_PERCENT = 40, // of the calls take all their arguments from it
    ARRAY_LIMIT = 256,
    BYTES_LIMIT = 100,
    TEXT_LIMIT = 33, // characters
    EDGE_RARITY = 10,
    EDGE_WIDTH = 4,
};

static int by_value(const void *a, const void *b) {
    return word_compare(*(const Word *)a, *(const Word *)b);
}

static bool is_library(const Sandbox *sandbox, Address address) {
    FOR_EACH (instance, &sandbox->catalog.instances)
        if (instance->contract && instance->contract->kind == CONTRACT_LIBRARY &&
            word_equal(instance->address, address))
            return true;
    return false;
}

static void add_with_neighbours(Words *words, Word word) {
    vector_push(words, word);
    vector_push(words, word_add(word, word_of(1)));
    vector_push(words, word_sub(word, word_of(1)));
}

static void read_state(Drawer *drawer) {
    const State *state = &drawer->sandbox->vm->state;
    Words *words = &drawer->dictionary;
    vector_push(words, word_of(0));
    for (size_t i = 0; i <= state->accounts.mask; i++) {
        const Account *account = state->accounts.entries[i];
        if (!account || !account->in_base || account->native) continue;
        vector_push(words, account->address);
        const Bytes code = account->code->bytes;
        for (uint32_t pc = 0; pc < MIN(code.size, CODE_SIZE_LIMIT); pc += opcode_size(code.data[pc]))
            if (opcode_is_push(code.data[pc])) add_with_neighbours(words, code_pushed(account->code, pc));
    }
    for (size_t i = 0; i <= state->slots.mask; i++) {
        const Slot *slot = state->slots.entries[i];
        if (!slot || !slot->in_base || slot->account->native) continue;
        vector_push(words, slot->key);
        add_with_neighbours(words, slot->value);
    }
    SORT(words, by_value);
    size_t kept = 1;
    FOR_EACH (word, words)
        if (!word_equal(*word, words->items[kept - 1]) && !is_library(drawer->sandbox, *word) &&
            !secrets_are_in(drawer->sandbox->subject->project->secrets, *word))
            words->items[kept++] = *word;
    words->count = kept;
}

static Word any_bits(Random *random, unsigned bits) {
    Word word;
    for (size_t i = 0; i < COUNT_OF(word.limb); i++) word.limb[i] = random_next(random);
    return word_shr(word, WORD_BITS - bits);
}

// Near either end of its range, or of any length.
static Word any_magnitude(Random *random, unsigned bits) {
    if (!random_one_in(random, EDGE_RARITY)) return any_bits(random, (unsigned)random_below(random, bits + 1));
    Word offset = word_of(random_below(random, EDGE_WIDTH));
    return random_one_in(random, 2) ? offset : word_sub(word_mask(bits), offset);
}

static Word any_scalar(Random *random, const AbiType *type) {
    if (type->kind == ABI_UINT) return any_magnitude(random, type->bits);
    if (type->kind != ABI_INT) return any_bits(random, WORD_BITS);
    Word magnitude = any_magnitude(random, type->bits - 1);
    return random_one_in(random, 2) ? word_not(magnitude) : magnitude;
}

static Word draw_scalar(Drawer *drawer, const AbiType *type, bool is_known) {
    Word word = is_known && type->kind != ABI_BOOL ? RANDOM_ITEM(&drawer->random, &drawer->dictionary)
                                                   : any_scalar(&drawer->random, type);
    if (type->kind == ABI_BOOL) return word_of(word.limb[0] & 1);
    bool is_unbounded = type->members && !drawer->sandbox->subject->rules.bounds_enums;
    return is_unbounded ? word_and(word, word_mask(type->bits)) : abi_normalise(type, word);
}

// Printable characters of every length, with no blank at either end.
static Bytes draw_text(Drawer *drawer) {
    static const struct { uint8_t first, count; } leads[] = {{'!', 94}, {0xc3, 8}, {0xe4, 6}, {0xf0, 1}};
    Random *random = &drawer->random;
    size_t count = random_below(random, TEXT_LIMIT), size = 0;
    uint8_t *data = arena_take(&drawer->arena, count * COUNT_OF(leads));
    for (size_t i = 0; i < count; i++) {
        size_t more = random_one_in(random, 2) ? 0 : random_below(random, COUNT_OF(leads));
        data[size++] = (uint8_t)(leads[more].first + random_below(random, leads[more].count));
        if (!more && i && i + 1 < count && random_one_in(random, 16)) data[size - 1] = ' ';
        for (size_t j = 0; j < more; j++)
            data[size++] = (uint8_t)(more == 3 && !j ? 0x9f : 0x80 + random_below(random, 0x40));
    }
    return (Bytes){data, size};
}

static Bytes draw_bytes(Drawer *drawer, bool is_known) {
    size_t size = is_known ? WORD_SIZE : random_below(&drawer->random, BYTES_LIMIT);
    uint8_t *data = arena_take(&drawer->arena, size + WORD_SIZE);
    for (size_t at = 0; at < size; at += WORD_SIZE)
        word_store(data + at,
                   is_known ? RANDOM_ITEM(&drawer->random, &drawer->dictionary) : any_bits(&drawer->random, WORD_BITS));
    return (Bytes){data, size};
}

// `longest` falls with each array that a value is in, so that arrays of arrays of arrays fit in memory.
static AbiValue draw_value(Drawer *drawer, const AbiType *type, bool is_known, size_t longest) {
    if (abi_is_scalar(type)) return (AbiValue){.type = type, .word = draw_scalar(drawer, type, is_known)};
    if (type->kind == ABI_STRING) return (AbiValue){.type = type, .bytes = draw_text(drawer)};
    if (type->kind == ABI_BYTES) return (AbiValue){.type = type, .bytes = draw_bytes(drawer, is_known)};
    AbiValue value = {.type = type, .count = type->count};
    if (type->kind == ABI_ARRAY) {
        value.count = random_below(&drawer->random, MIN(longest, ARRAY_LIMIT));
        longest = MAX(longest / ARRAY_LIMIT, 4);
    }
    value.items = arena_take(&drawer->arena, value.count * sizeof(AbiValue));
    for (size_t i = 0; i < value.count; i++)
        value.items[i] = draw_value(drawer, abi_item_type(type, i), is_known, longest);
    return value;
}

Bytes drawer_draw(Drawer *drawer, const AbiFunction *function) {
    if (!drawer->dictionary.count) read_state(drawer);
    arena_reset(&drawer->arena);
    bool is_known = random_below(&drawer->random, 100) < DICTIONARY_PERCENT;
    AbiValue arguments = draw_value(drawer, function->inputs, is_known, (size_t)ARRAY_LIMIT * ARRAY_LIMIT);
    FOR_EACH (argument, &arguments) {
        const Fixture *fixture = is_known ? NULL : fixtures_for(drawer->sandbox, argument->type);
        if (fixture && random_one_in(&drawer->random, 2)) *argument = RANDOM_ITEM(&drawer->random, fixture);
    }
    return abi_encode(&drawer->arena, function->prefix, &arguments);
}

void drawer_free(Drawer *drawer) {
    vector_free(&drawer->dictionary);
    arena_free(&drawer->arena);
}
