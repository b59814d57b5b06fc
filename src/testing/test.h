// One of a project's Foundry tests, and how it ended.
#pragma once

#include "config/foundry.h"
#include "sandbox/run.h"

typedef enum TestStatus {
    TEST_PASSED,
    TEST_FAILED,
    TEST_SKIPPED,
    TEST_UNDECIDED, // assay could not run it to its end
    TEST_STATUS_COUNT,
} TestStatus;

typedef struct TestCase {
    const char *name; // its signature
    const AbiFunction *function;
    TestType type;

    bool has_ended;
    TestStatus status;
    const char *failed_step; // such as "setUp()" or "constructor()", if it got no further; else null
    Text reason;             // one line; empty for a pass
    Text details;            // the calls that show it, and their trace
    uint64_t runs;           // inputs that were accepted, or for an invariant, calls
    int64_t gas;             // of a plain test, as forge counts it
    double seconds;
} TestCase;

void test_end(TestCase *test, TestStatus status, const char *format, ...) PRINTF_LIKE(3);

// Ends it as undecided if the sandbox's latest transaction, which had this status, says nothing of it.
bool test_end_if_void(TestCase *test, const Sandbox *sandbox, Status status);

// Ends it as failed or skipped, with what its sandbox said when it could not be set up.
void test_end_in_set_up(TestCase *test, const Subject *subject, const Error *error);

// Runs the call and adds its trace to the details.
void test_trace(TestCase *test, Sandbox *sandbox, const Call *call);

void test_free(TestCase *test);
