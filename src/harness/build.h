// A harness, saved and compiled as a project of its own, with the settings of the project that it tests.
#pragma once

#include "harness/harness.h"

// For several transactions, and yet an endless loop is soon over.
enum { HANDLER_GAS = 1 << 26 };

typedef struct HarnessBuild {
    Project *project;
    Subject *suite;   // under Foundry's rules, but its cheatcodes are confined
    const char *path; // of its file
    bool is_kept;     // the file stays when the build is freed
} HarnessBuild;

typedef struct BuildOptions {
    const char *out;         // its file, which is named after its text, goes into harness/ there
    bool is_literal;         // as planted faults need
    const atomic_bool *stop; // may be null
} BuildOptions;

// If the compiler objects, each part that it objects to gets its `fault`.
MUST_USE bool harness_build(HarnessBuild *build, Harness *harness, BuildOptions options, Error *error);

// The same, leaving out the parts that do not compile.
MUST_USE bool harness_build_rest(HarnessBuild *build, Harness *harness, BuildOptions options, Error *error);

// It may be zeroed.
void harness_build_free(HarnessBuild *build);

// The property that this invariant of a build's suite checks, or null.
HarnessPart *harness_property_of(const Harness *harness, const Function *invariant);
