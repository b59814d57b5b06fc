#include "testing/test.h"

#include "sandbox/print/call_trace.h"
#include "sandbox/setup/harness.h"

void test_end(TestCase *test, TestStatus status, const char *format, ...) {
    test->has_ended = true;
    test->status = status;
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&test->reason, format, arguments);
    va_end(arguments);
}

bool test_end_if_void(TestCase *test, const Sandbox *sandbox, Status status) {
    if (sandbox->latest->cheats.met_unknown)
        test_end(test, TEST_UNDECIDED, "%s", sandbox->cheats.unknown);
    else if (status == STATUS_NO_STATE)
        test_end(test, TEST_UNDECIDED, "%s", chain_fault(sandbox->overlay.chain) ?: status_text(status));
    else if (status_is_abandoned(status))
        test_end(test, TEST_UNDECIDED, "%s", status_text(status));
    return test->has_ended;
}

void test_end_in_set_up(TestCase *test, const Subject *subject, const Error *error) {
    const char *message = error_message(error);
    test->failed_step = harness_failed_step(subject, message);
    if (harness_is_skip(message)) {
        test_end(test, TEST_SKIPPED, "%s", "");
        return;
    }
    size_t length = strcspn(message, "\n");
    test_end(test, harness_is_undecided(message) ? TEST_UNDECIDED : TEST_FAILED, "%.*s", (int)length, message);
    text_add(&test->details, message + length + strspn(message + length, "\n"));
}

void test_trace(TestCase *test, Sandbox *sandbox, const Call *call) {
    CallTrace *trace = call_trace_start(sandbox);
    sandbox_run(sandbox, call);
    call_trace_finish(trace, &test->details);
}

void test_free(TestCase *test) {
    text_free(&test->reason);
    text_free(&test->details);
}
