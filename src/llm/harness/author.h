// A model as the author of an audit's harness. It starts from the one that assay writes. Each of its answers is
// compiled and fuzzed, and what came of it goes back: errors, handlers that never succeed, and planted faults that
// survive. A property that fails goes back too, to be judged.
#pragma once

#include "harness/build.h"
#include "llm/model.h"
#include "proof/finding.h"

typedef struct AuthorOptions {
    Model *model;
    const Subject *audit;
    const char *out; // the run's folder
    uint64_t calls;  // of each brief search; 0 for as many as the size suggests
    Kinds kinds;     // that the audit's oracles look for in the handlers' calls; none to leave them out
    const atomic_bool *stop;

    // Each takes over what it is given. A property's finding is one of a build's suite, and that build follows it.
    void (*on_advice)(void *context, Advice advice); // only with kinds
    void (*on_finding)(void *context, Finding *finding);
    void (*on_build)(void *context, HarnessBuild build);
    void *context;
} AuthorOptions;

typedef struct Author Author;

// Writes assay's own harness, and tries it. All of an author's work needs a thread that can run a Vm.
MUST_USE Author *author_new(const AuthorOptions *options, Error *error);

// With `keeps_file`, the latest harness stays in the run's folder if the model had a part in it.
void author_free(Author *author, bool keeps_file);

// The whole exchange with the model. Whatever it answers, the harness compiles afterwards.
void author_write(Author *author);

// Fuzzes that harness for a moment longer. False if there is no point.
bool author_fuzz_on(Author *author);

Harness *author_harness(Author *author);
