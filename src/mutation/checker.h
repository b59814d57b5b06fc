// Runs a suite's sequences with its checks, on the code as it is or with a fault.
#pragma once

#include "oracle/oracle.h"

typedef struct Checker {
    Sandbox *sandbox;
    Runner runner;
    Watch watch;
} Checker;

// Null if the suite cannot be set up.
MUST_USE Checker *checker_new(const Subject *subject, Kinds kinds, Error *error);
void checker_free(Checker *checker);

// Told of each failure, with the calls that lead to it. It returns true to end the run.
typedef bool OnFailure(void *context, Sequence sequence, const Suspicion *suspicion);

// Runs and checks those calls that the checker has not run already, and then what closes a run. It stops at a call
// that breaks a rule. True if `on_failure` has ended it.
bool checker_run(Checker *checker, Sequence sequence, OnFailure *on_failure, void *context);

// True if the last call of the sequence, or the state after it, fails in the same way here.
bool checker_shows(Checker *checker, Sequence sequence, const Suspicion *suspicion);

// Runs the sequence without checks. The result is equal for equal states, and equal results of the last call.
uint64_t checker_hash(Checker *checker, Sequence sequence);
