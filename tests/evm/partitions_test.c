// Accounts of one address in several partitions, as forks have them.
#include "check.h"
#include "evm/delta.h"
#include "samples.h"
#include "testbed.h"

enum { OWN = 0x1000, SHARED = 0x2000 };

static uint32_t partition_of(void *vm, Address address) {
    return word_equal(address, word_of(SHARED)) ? 0 : (uint32_t)((Vm *)vm)->block.view;
}

static Testbed new_testbed(void) {
    Testbed testbed = testbed_new(FORK_OSAKA, TIER_FAST);
    testbed.vm->state.source = (StateSource){.partition_of = partition_of, .context = testbed.vm};
    return testbed;
}

static Slot *slot_in(Testbed *testbed, uint64_t view, uint64_t address) {
    Block block = testbed->vm->block;
    block.view = view;
    vm_set_block(testbed->vm, &block);
    return state_slot(&testbed->vm->state, testbed_account(testbed, address), word_of(1));
}

static void write_views(Testbed *testbed) {
    for (uint64_t view = 0; view < 3; view++) {
        state_set_slot(&testbed->vm->state, slot_in(testbed, view, OWN), word_of(10 + view), 0);
        state_set_slot(&testbed->vm->state, slot_in(testbed, view, SHARED), word_of(20 + view), 0);
    }
}

static void check_views(Testbed *testbed) {
    for (uint64_t view = 0; view < 3; view++) {
        assert_word_equal(slot_in(testbed, view, OWN)->value, word_of(10 + view));
        assert_word_equal(slot_in(testbed, view, SHARED)->value, word_of(22));
    }
}

TEST(a_delta_goes_to_its_own_partitions_whichever_is_visible) {
    Testbed testbed = new_testbed();
    State *evm = &testbed.vm->state;
    state_commit(evm);
    write_views(&testbed);
    Delta delta = delta_capture(evm, 0);
    state_rollback(evm, 0);
    state_collect(evm);
    assert_word_equal(slot_in(&testbed, 1, OWN)->value, word_of(0));
    delta_apply(evm, delta);
    check_views(&testbed);
    delta_free(&delta);
    testbed_free(&testbed);
}

TEST(tidying_keeps_each_partitions_base_and_the_free_callee) {
    Testbed testbed = new_testbed();
    Vm *vm = testbed.vm;
    write_views(&testbed);
    vm->free_callee = testbed_account(&testbed, SHARED);
    state_commit(&vm->state);
    for (uint64_t address = SHARED; !state_is_cluttered(&vm->state);) testbed_account(&testbed, ++address);
    vm_tidy(vm);
    assert_int_equal(vm->state.collections, 1);
    assert_ptr_equal(vm->free_callee, testbed_account(&testbed, SHARED));
    check_views(&testbed);
    testbed_free(&testbed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_delta_goes_to_its_own_partitions_whichever_is_visible),
        cmocka_unit_test(tidying_keeps_each_partitions_base_and_the_free_callee),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
