// Sets up a suite as its own tool does: funds the senders, makes the deployments, and lists the targets.
#pragma once

#include "sandbox/sandbox.h"

MUST_USE bool harness_set_up(Sandbox *sandbox, Error *error);

// True for the message with which setting up fails when the suite asks to be skipped.
bool harness_is_skip(const char *message);
