#include "base/random.h"
#include "support.h"

// The worked examples of the Solidity documentation's "Contract ABI Specification".
TEST(the_examples_of_the_specification_decode_and_encode) {
    static const char *const cases[][3] = {
        {"baz(uint32,bool)", "#cdcd77c0 69 1", "(69, true)"},
        {"bar(bytes3[2])", "#fce353f6 'abc 'def", "([0x616263, 0x646566])"},
        {"sam(bytes,bool,uint[])", "#a5643bf2 0x60 1 0xa0 4 'dave 3 1 2 3", "(0x64617665, true, [1, 2, 3])"},
        {"f(uint256,uint32[],bytes10,bytes)",
         "#8be65246 0x123 0x80 '1234567890 0xe0 2 0x456 0x789 13 "
         "0x48656c6c6f2c20776f726c642100000000000000000000000000000000000000",
         "(291, [1110, 1929], 0x31323334353637383930, 0x48656c6c6f2c20776f726c6421)"},
        {"g(uint256[][],string[])",
         "#2289b18c 0x40 0x140 2 0x40 0xa0 2 1 2 1 3 3 0x60 0xa0 0xe0 3 'one 3 'two 5 'three",
         "([[1, 2], [3]], [\"one\", \"two\", \"three\"])"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error = {0};
        AbiFunction function;
        AbiValue value;
        Text text = {0};
        Bytes data = data_from(&arena, cases[i][1]);
        assert_true(abi_function_parse(&arena, &function, cases[i][0], &error));
        assert_true(abi_decode(&arena, &value, function.inputs, bytes_after(data, SELECTOR_SIZE)));
        abi_print_value(&text, &value, (AbiNames){0});
        ASSERT_PRINTED(&text, cases[i][2]);
        ASSERT_BYTES_EQUAL(&arena, abi_encode(&arena, function.prefix, &value), data);
    }
    arena_free(&arena);
}

TEST(zero_values_have_the_smallest_encoding) {
    static const char *const cases[][2] = {
        {"()", ""},
        {"(uint,(bool,address)[2])", "0 0 0 0 0"},
        {"(bytes,uint[])", "0x40 0x60 0 0"},
        {"(string[2],uint)", "0x40 0 0x40 0x60 0 0"},
        {"((uint,bytes),(),bool)", "0x40 0 0 0x40 0"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AbiValue zero = abi_zero(&arena, type_from(&arena, cases[i][0]));
        ASSERT_BYTES_EQUAL(&arena, abi_encode(&arena, (Bytes){0}, &zero), data_from(&arena, cases[i][1]));
    }
    arena_free(&arena);
}

// Whether the data decodes. It is copied to a block of its exact size, so that a sanitizer sees a stray read.
static bool decodes(const AbiType *type, Bytes data) {
    uint8_t *copy = memory_resize(NULL, data.size, 1);
    if (data.size) memcpy(copy, data.data, data.size);
    Arena arena = {0};
    AbiValue value;
    AbiLeaves leaves = {0};
    bool decoded = abi_decode(&arena, &value, type, (Bytes){copy, data.size});
    assert_int_equal(abi_find_leaves(&leaves, type, (Bytes){copy, data.size}), decoded);
    assert_true(decoded || !leaves.count);
    FOR_EACH (leaf, &leaves) assert_true((size_t)leaf->offset + leaf->size <= data.size);
    assert_true(arena.size <= 4096 + 200 * data.size);
    vector_free(&leaves);
    arena_free(&arena);
    free(copy);
    return decoded;
}

TEST(offsets_and_lengths_must_stay_inside_the_data) {
    static const char *const cases[][2] = {
        {"(uint)", ""},
        {"(uint,uint)", "1 #00"},
        {"(uint[30000])", "1 2"},
        {"(bytes)", "0x20"},
        {"(bytes)", "0x21 0"},
        {"(bytes)", "-32 0"},
        {"(bytes)", "0x10000000000000020 0"},
        {"(bytes)", "0xffffffffffffffe0 0"},
        {"(bytes)", "0x20 33 'abc"},
        {"(bytes)", "0x20 -1 'abc"},
        {"(bytes)", "0x20 0x10000000000000001 'abc"},
        {"(uint[])", "0x20 2 1"},
        {"(uint[])", "0x20 0x0800000000000000 1"}, // times 32, this wraps to 0
        {"(uint[])", "0x20 0x0800000000000001 1"},
        {"(uint[][])", "0x20 1 -32"},
        {"(uint,string[16000])", "7 0"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (decodes(type_from(&arena, cases[i][0]), data_from(&arena, cases[i][1])))
            fail_msg("%s decodes as %s", cases[i][1], cases[i][0]);
    arena_free(&arena);
}

TEST(unusual_encodings_that_contracts_accept_are_decoded) {
    static const char *const cases[][3] = {
        {"(uint8)", "0x1ff 5 #00", "(511)"},     {"(bytes)", "0x20 2 #abcd", "(0xabcd)"},
        {"(bytes)", "0x21 #00 1 #ab", "(0xab)"}, {"(string,string)", "0x40 0x40 2 'hi", "(\"hi\", \"hi\")"},
        {"(bytes,uint[])", "0 0", "(0x, [])"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const AbiType *type = type_from(&arena, cases[i][0]);
        Bytes data = data_from(&arena, cases[i][1]);
        AbiValue value;
        Text text = {0};
        assert_true(decodes(type, data));
        assert_true(abi_decode(&arena, &value, type, data));
        abi_print_value(&text, &value, (AbiNames){0});
        ASSERT_PRINTED(&text, cases[i][2]);
    }
    arena_free(&arena);
}

TEST(shared_offsets_cannot_make_small_data_huge) {
    enum { WIDTH = 16, LEVELS = 12 };
    Arena arena = {0};
    Text type = {0}, data = {0};
    text_add(&type, "(uint");
    text_add(&data, "32");
    for (int level = 0; level < LEVELS; level++) { // every element of a level is the next level: 16**12 values
        text_add(&type, "[]");
        text_printf(&data, " %d", WIDTH);
        for (int i = 0; i < WIDTH; i++) text_printf(&data, " %d", WIDTH * WORD_SIZE);
    }
    text_add(&type, ")");
    assert_false(decodes(type_from(&arena, text_finish(&type, &arena)), data_from(&arena, text_finish(&data, &arena))));
    arena_free(&arena);
}

static void add_random_type(Text *text, Random *random, int depth);

static void add_random_tuple(Text *text, Random *random, int depth) {
    text_add(text, "(");
    for (uint64_t left = 1 + random_below(random, 3); left--;) {
        add_random_type(text, random, depth - 1);
        text_add(text, left ? "," : ")");
    }
}

static void add_random_type(Text *text, Random *random, int depth) {
    static const char *const leaves[] = {"uint8", "uint256", "int40", "address", "bool", "bytes5", "bytes", "string"};
    static const char *const suffixes[] = {"[]", "[]", "[1]", "[3]"};
    if (depth <= 0 || random_one_in(random, 3)) {
        text_add(text, leaves[random_below(random, COUNT_OF(leaves))]);
    } else if (random_one_in(random, 3)) {
        add_random_tuple(text, random, depth);
    } else {
        add_random_type(text, random, depth - 1);
        text_add(text, suffixes[random_below(random, COUNT_OF(suffixes))]);
    }
}

static Bytes random_bytes(Arena *arena, Random *random, size_t size) {
    uint8_t *data = arena_take(arena, size);
    for (size_t i = 0; i < size; i++) data[i] = (uint8_t)random_next(random);
    return (Bytes){data, size};
}

static AbiValue random_value(Arena *arena, Random *random, const AbiType *type) {
    AbiValue value = {.type = type, .count = type->kind == ABI_ARRAY ? random_below(random, 4) : type->count};
    if (abi_is_scalar(type)) value.word = abi_normalise(type, word_of_bytes(random_bytes(arena, random, WORD_SIZE)));
    if (abi_is_byte_string(type)) value.bytes = random_bytes(arena, random, random_below(random, 70));
    value.items = ARENA_ARRAY(arena, AbiValue, value.count);
    for (size_t i = 0; i < value.count; i++) value.items[i] = random_value(arena, random, abi_item_type(type, i));
    return value;
}

static AbiValue random_tuple(Arena *arena, Random *random) {
    Text text = {0};
    add_random_tuple(&text, random, 5);
    const char *spelling = text_finish(&text, arena);
    const AbiType *type = type_from(arena, spelling);
    assert_string_equal(type->canonical, spelling);
    return random_value(arena, random, type);
}

static void assert_same_value(const AbiValue *a, const AbiValue *b) {
    assert_ptr_equal(a->type, b->type);
    assert_true(word_equal(a->word, b->word) && bytes_equal(a->bytes, b->bytes));
    assert_int_equal(a->count, b->count);
    for (size_t i = 0; i < a->count; i++) assert_same_value(&a->items[i], &b->items[i]);
}

// Checks the value against the leaves from `next` on, and returns the index after its last.
static size_t assert_leaves(const AbiValue *value, const AbiLeaves *leaves, size_t next, Bytes data) {
    FOR_EACH (item, value) next = assert_leaves(item, leaves, next, data);
    if (!abi_is_scalar(value->type) && !abi_is_byte_string(value->type)) return next;
    assert_true(next < leaves->count);
    const AbiLeaf *leaf = &leaves->items[next];
    Bytes contents = {data.data + leaf->offset, leaf->size};
    assert_ptr_equal(leaf->type, value->type);
    assert_true(abi_is_scalar(value->type) ? leaf->size == WORD_SIZE && word_equal(word_of_bytes(contents), value->word)
                                           : bytes_equal(contents, value->bytes));
    return next + 1;
}

TEST(random_values_survive_a_round_trip) {
    Random random = random_seeded(1);
    Arena arena = {0};
    AbiLeaves leaves = {0};
    for (int round = 0; round < 3000; round++) {
        AbiValue value = random_tuple(&arena, &random), decoded;
        Bytes data = abi_encode(&arena, (Bytes){0}, &value);
        assert_int_equal(data.size % WORD_SIZE, 0);
        assert_true(abi_decode(&arena, &decoded, value.type, data));
        assert_same_value(&value, &decoded);
        // The reused arena is full of old bytes, so padding that is not written would differ.
        assert_true(bytes_equal(abi_encode(&arena, (Bytes){0}, &decoded), data));
        assert_true(abi_find_leaves(&leaves, value.type, data));
        assert_int_equal(assert_leaves(&value, &leaves, 0, data), leaves.count);
        assert_false(decodes(value.type, (Bytes){data.data, data.size - WORD_SIZE}));
        arena_reset(&arena);
    }
    vector_free(&leaves);
    arena_free(&arena);
}

TEST(damaged_encodings_are_decoded_or_refused_safely) {
    Random random = random_seeded(2);
    Arena arena = {0};
    int accepted = 0;
    enum { ROUNDS = 5000 };
    for (int round = 0; round < ROUNDS; round++) {
        AbiValue value = random_tuple(&arena, &random);
        Bytes data = abi_encode(&arena, (Bytes){0}, &value);
        uint8_t *damaged = arena_copy(&arena, data.data, data.size);
        Word word = word_of(random_below(&random, data.size + WORD_SIZE));
        word_store(damaged + WORD_SIZE * random_below(&random, data.size / WORD_SIZE),
                   random_one_in(&random, 4) ? word_negate(word) : word);
        accepted += decodes(value.type, (Bytes){damaged, data.size});
        arena_reset(&arena);
    }
    assert_in_range(accepted, ROUNDS / 10, ROUNDS - ROUNDS / 10);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_examples_of_the_specification_decode_and_encode),
        cmocka_unit_test(zero_values_have_the_smallest_encoding),
        cmocka_unit_test(offsets_and_lengths_must_stay_inside_the_data),
        cmocka_unit_test(unusual_encodings_that_contracts_accept_are_decoded),
        cmocka_unit_test(shared_offsets_cannot_make_small_data_huge),
        cmocka_unit_test(random_values_survive_a_round_trip),
        cmocka_unit_test(damaged_encodings_are_decoded_or_refused_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
