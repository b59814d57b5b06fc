// What native code needs from the system and from the C compiler. tiers_test.c checks what it computes.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "check.h"
#include "evm/fast/cache.h"
#include "evm/native/stencil.h"
#include "testbed.h"

enum { SUM_TO_100 = 5050, NO_FILTER = 77 };

// Returns the sum, and says whether there is native code then.
static uint64_t sum_in_loop(Testbed *testbed, bool *is_native) {
    Word sum = testbed_evaluate(testbed, "0 100 again: SWAP1 DUP2 ADD SWAP1 1 SWAP1 SUB DUP1 @again JUMPI POP");
    *is_native = testbed->vm->cache->native.hot_end;
    return word_clamp(sum);
}

TEST(no_page_is_both_writable_and_executable) {
    if (!stencils_can_run()) skip();
    Testbed testbed = testbed_new(FORK_OSAKA, TIER_NATIVE);
    bool is_native, is_executable = false;
    assert_int_equal(sum_in_loop(&testbed, &is_native), SUM_TO_100);
    assert_true(is_native);
    uintptr_t code = (uintptr_t)testbed.vm->cache->native.start + NATIVE_START;
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    for (char line[4096]; fgets(line, sizeof line, maps);) {
        char *rest;
        uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        assert_false(rest[2] == 'w' && rest[3] == 'x');
        is_executable |= start <= code && code < end && rest[3] == 'x';
    }
    assert_true(is_executable);
    fclose(maps);
    testbed_free(&testbed);
}

// As systemd's MemoryDenyWriteExecute does.
static bool refuse_executable_memory(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
           !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(steps), steps});
}

TEST(the_interpreter_runs_where_the_system_refuses) {
    pid_t child = fork();
    if (!child) {
        if (!refuse_executable_memory()) _exit(NO_FILTER);
        Testbed testbed = testbed_new(FORK_OSAKA, TIER_NATIVE);
        bool is_native;
        _exit(sum_in_loop(&testbed, &is_native) != SUM_TO_100 || is_native);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_FILTER) skip(); // as under QEMU
    assert_int_equal(status, 0);
}

// A long path is cut into pieces, and one of these cuts falls just where two paths meet.
TEST(a_path_may_be_cut_anywhere) {
    for (int stores = 2030; stores < 2050; stores++) {
        Testbed testbed = testbed_new(FORK_OSAKA, TIER_NATIVE);
        testbed.vm->cache->native.heat = 8;
        Text source = {0};
        for (int i = 0; i < stores; i++) text_add(&source, "1 0 MSTORE ");
        text_add(&source, "CALLDATASIZE @met JUMPI 1 0 MSTORE met: 2 0 MSTORE STOP");
        testbed_set_source(&testbed, TESTBED_CONTRACT, text_string(&source));
        for (size_t run = 0; run < 12; run++) {
            Transaction transaction =
                testbed_transaction(&testbed, TESTBED_CONTRACT, (Bytes){(const uint8_t *)"", run > 0});
            assert_int_equal(transaction_run(testbed.vm, &transaction).status, STATUS_SUCCESS);
        }
        text_free(&source);
        testbed_free(&testbed);
    }
}

// One that still calls something is left out without a word, and its op would be slow.
TEST(the_compiler_has_left_no_call_in_a_guarded_stencil) {
    static const uint32_t keys[] = {
        STENCIL_KEY(KIND_LOAD, FORM_WIDE, FORM_NONE, FORM_WIDE, 0),
        STENCIL_KEY(KIND_STORE, FORM_NARROW, FORM_STORED_WIDE, FORM_NONE, 0),
        STENCIL_KEY(OP_CALLDATALOAD, FORM_NARROW, FORM_NONE, FORM_WIDE, 0),
        STENCIL_KEY(OP_MUL, FORM_NARROW, FORM_NUMBER, FORM_WIDE, 0),
        STENCIL_KEY(OP_DIV, FORM_NARROW, FORM_NUMBER, FORM_NARROW, 0),
        STENCIL_KEY(OP_AND, FORM_FIXED, FORM_WIDE, FORM_WIDE, 160),
        STENCIL_KEY(KIND_CHARGE, FORM_NONE, FORM_NONE, FORM_NONE, 0),
        STENCIL_KEY(KIND_TURN, FORM_NONE, FORM_NONE, FORM_NONE, 0),
    };
    if (!STENCIL_COUNT) skip();
    for (size_t i = 0; i < COUNT_OF(keys); i++) assert_non_null(stencil_find(keys[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_page_is_both_writable_and_executable),
        cmocka_unit_test(the_interpreter_runs_where_the_system_refuses),
        cmocka_unit_test(a_path_may_be_cut_anywhere),
        cmocka_unit_test(the_compiler_has_left_no_call_in_a_guarded_stencil),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
