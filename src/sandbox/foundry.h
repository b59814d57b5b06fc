// Sets up a Foundry suite as forge does: deploys it, runs setUp(), and asks it what to call.
#pragma once

#include "sandbox/sandbox.h"

MUST_USE bool foundry_set_up(Sandbox *sandbox, Error *error);

// True for the message with which setting up fails when the suite asks to be skipped.
bool foundry_is_skip(const char *message);
