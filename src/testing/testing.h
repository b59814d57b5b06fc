// Runs a project's Foundry tests once, as `forge test` does.
#pragma once

#include "campaign/campaign.h"

typedef enum TestFormat { TESTS_AS_TEXT, TESTS_AS_JSON, TESTS_AS_JUNIT } TestFormat;

typedef struct TestOptions {
    ProjectRequest request;
    const json_t *settings; // forge's, over the project's own
    uint64_t seed;          // UINT64_MAX for the project's, or else any
    uint64_t jobs;
    TestFormat format; // of standard output
    const char *out;   // a folder for the other formats too; may be null
    bool only_lists, fails_fast, traces_passes;
} TestOptions;

// Prints its results and its errors.
ExitStatus testing_run(const TestOptions *options);

// In place of a run whose command line is wrong: it only removes the last run's files, as that one would have.
ExitStatus testing_abandon(const TestOptions *options);
