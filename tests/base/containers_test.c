// Arenas, vectors, maps, hashes and random numbers.
#include "base/arena.h"
#include "base/map.h"
#include "base/random.h"
#include "base/vector.h"
#include "check.h"

TEST(arena_allocations_are_aligned_and_do_not_overlap) {
    enum { COUNT = 250 };
    uint8_t *blocks[COUNT];
    size_t sizes[COUNT];
    Random random = random_seeded(1);
    Arena arena = {0};
    assert_non_null(arena_take(&arena, 0));
    for (int i = 0; i < COUNT; i++) {
        sizes[i] = random_below(&random, 1ull << random_below(&random, 21));
        blocks[i] = memset(arena_take(&arena, sizes[i]), i, sizes[i]);
        assert_int_equal((uintptr_t)blocks[i] % ARENA_ALIGNMENT, 0);
    }
    for (int i = 0; i < COUNT; i++) assert_true(!sizes[i] || (blocks[i][0] == i && blocks[i][sizes[i] - 1] == i));
    arena_free(&arena);
}

TEST(a_reset_arena_reuses_its_blocks_and_zeroes_on_request) {
    enum { COUNT = 500, SIZE = 3000 };
    static const uint8_t zeros[SIZE];
    void *first[COUNT];
    Arena arena = {0};
    for (int i = 0; i < COUNT; i++) first[i] = memset(arena_take(&arena, SIZE), 0xff, SIZE);
    arena_reset(&arena);
    assert_int_equal(arena.size, 0);
    assert_non_null(arena.spare);
    for (int i = 0; i < COUNT; i++) {
        assert_ptr_equal(arena_alloc(&arena, SIZE), first[i]);
        assert_memory_equal(first[i], zeros, SIZE);
    }
    assert_null(arena.spare);
    arena_free(&arena);
}

TEST(a_reset_arena_does_not_keep_an_outsized_block) {
    Arena arena = {0};
    arena_take(&arena, 1 << 24);
    arena_reset(&arena);
    assert_null(arena.spare);
}

TEST(an_arena_copies_and_formats_strings) {
    Arena arena = {0};
    assert_string_equal(arena_string(&arena, "abc"), "abc");
    assert_string_equal(arena_substring(&arena, "abc", 2), "ab");
    assert_string_equal(arena_substring(&arena, NULL, 0), "");
    assert_string_equal(arena_printf(&arena, "%s-%d", "a", 5), "a-5");
    assert_int_equal(strlen(arena_printf(&arena, "%5000d", 1)), 5000);
    assert_non_null(arena_copy(&arena, NULL, 0));
    arena_free(&arena);
}

TEST(a_vector_keeps_its_items_as_it_grows) {
    VECTOR(size_t) numbers = {0};
    size_t visited = 0;
    FOR_EACH (number, &numbers) visited++;
    vector_push(&numbers, 0);
    while (numbers.count < 1000) vector_push(&numbers, *vector_last(&numbers) + 1);
    FOR_EACH (number, &numbers) assert_int_equal(*number, visited++);
    assert_int_equal(visited, 1000);
    vector_free(&numbers);
    assert_true(!numbers.items && !numbers.count && !numbers.capacity);
}

TEST(a_reserved_vector_does_not_move) {
    VECTOR(int) numbers = {0};
    vector_reserve(&numbers, 100);
    const int *items = numbers.items;
    assert_int_equal(numbers.count, 0);
    for (int i = 0; i < 100; i++) *vector_add(&numbers) = i;
    assert_ptr_equal(numbers.items, items);
    vector_free(&numbers);
}

TEST(a_map_agrees_with_an_array) {
    enum { KEYS = 4096 };
    uint64_t counts[KEYS] = {0};
    size_t distinct = 0;
    Random random = random_seeded(2);
    Map map = {0};
    for (int i = 0; i < KEYS; i++) {
        uint64_t index = random_below(&random, KEYS);
        distinct += !counts[index]++;
        map_at(&map, index << 52)->number++; // the keys differ only in their top bits
    }
    assert_int_equal(map.count, distinct);
    for (uint64_t index = 0; index < KEYS; index++) {
        const MapValue *value = map_find(&map, index << 52);
        assert_int_equal(value != NULL, counts[index] != 0);
        assert_int_equal(value ? value->number : 0, counts[index]);
    }
    map_free(&map);
}

TEST(a_map_is_a_set_of_any_keys) {
    Map map = {0};
    assert_null(map_find(&map, 0));
    map_clear(&map);
    assert_true(map_add(&map, 0));
    assert_true(map_add(&map, UINT64_MAX));
    assert_false(map_add(&map, 0));
    map_at(&map, 0)->number = 5;
    map_clear(&map);
    assert_int_equal(map_at(&map, 0)->number, 0);
    assert_null(map_find(&map, UINT64_MAX));
    map_free(&map);
}

TEST(hashes_depend_on_length_order_and_every_byte) {
    uint8_t data[40] = {0};
    Map seen = {0};
    for (size_t size = 0; size <= sizeof data; size++) {
        assert_true(map_add(&seen, hash_bytes(data, size)));
        for (size_t i = 0; i < size; i++) {
            data[i] = 1;
            assert_true(map_add(&seen, hash_bytes(data, size)));
            data[i] = 0;
        }
    }
    assert_int_not_equal(hash_mix(hash_mix(0, 1), 2), hash_mix(hash_mix(0, 2), 1));
    map_free(&seen);
}

TEST(random_numbers_follow_the_seed_and_fill_their_range_evenly) {
    Random random = random_seeded(3), same = random_seeded(3), other = random_seeded(4);
    assert_int_equal(random_next(&random), random_next(&same));
    assert_int_not_equal(random_next(&random), random_next(&other));
    assert_int_equal(random_below(&random, 0), 0);
    int counts[10] = {0};
    for (int i = 0; i < 5000; i++) {
        counts[random_below(&random, 10)]++;
        counts[(int)(random_unit(&random) * 10)]++;
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++) assert_in_range(counts[i], 880, 1120);
}

typedef struct Ranked {
    int rank, place;
} Ranked;

static int by_rank(const void *a, const void *b) {
    return ((const Ranked *)a)->rank - ((const Ranked *)b)->rank;
}

TEST(sorting_keeps_the_order_of_equal_items) {
    for (int count = 0; count < 70; count++) {
        VECTOR(Ranked) list = {0};
        for (int i = 0; i < count; i++) vector_push(&list, ((Ranked){i * 37 % 11, i}));
        SORT(&list, by_rank);
        size_t next = 0;
        for (int rank = 0; rank < 11; rank++)
            for (int i = 0; i < count; i++)
                if (i * 37 % 11 == rank) assert_int_equal(list.items[next++].place, i);
        vector_free(&list);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_keeps_the_order_of_equal_items),
        cmocka_unit_test(arena_allocations_are_aligned_and_do_not_overlap),
        cmocka_unit_test(a_reset_arena_reuses_its_blocks_and_zeroes_on_request),
        cmocka_unit_test(a_reset_arena_does_not_keep_an_outsized_block),
        cmocka_unit_test(an_arena_copies_and_formats_strings),
        cmocka_unit_test(a_vector_keeps_its_items_as_it_grows),
        cmocka_unit_test(a_reserved_vector_does_not_move),
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(a_map_is_a_set_of_any_keys),
        cmocka_unit_test(hashes_depend_on_length_order_and_every_byte),
        cmocka_unit_test(random_numbers_follow_the_seed_and_fill_their_range_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
