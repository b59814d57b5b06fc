#include "config/actors.h"

#include "check.h"

static bool shows(Address address, size_t shift) {
    uint8_t data[3 * WORD_SIZE] = {0};
    word_store(data + WORD_SIZE - shift, address);
    return holds_address((Bytes){data, sizeof data}, address);
}

TEST(a_small_address_is_not_seen_in_the_top_of_a_number) {
    assert_true(shows(word_of(0x45), 0));
    assert_false(shows(word_of(0x45), 7));
    assert_true(shows(KEYED_ACTORS.attacker, 7));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_small_address_is_not_seen_in_the_top_of_a_number)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
