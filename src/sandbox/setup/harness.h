// Sets up a suite as its own tool does: funds the senders, makes the deployments, and lists the targets.
#pragma once

#include "sandbox/sandbox.h"

MUST_USE bool harness_set_up(Sandbox *sandbox, Error *error);

// True for the message with which setting up fails when the suite asks to be skipped.
bool harness_is_skip(const char *message);
// For such a message, "constructor()" or "setUp()" if that is what failed or skipped; else null.
const char *harness_failed_step(const Subject *subject, const char *message);

// True for one that says nothing of the suite: assay could not run the step to its end.
bool harness_is_undecided(const char *message);
