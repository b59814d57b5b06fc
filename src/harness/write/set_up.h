// Writes a harness's set-up, which comes to the state that its audit starts from.
#pragma once

#include "harness/write/binder.h"
#include "sandbox/runner.h"

// Sets the harness's actors, bindings and opening, and leaves the runner after that. The deployments are none for an
// audit that starts from the project's own set-up.
MUST_USE bool set_up_write(Binder *binder, Runner *runner, Sequence deployments, Error *error);

// Gives a bound account ether and tokens, as the audit does.
void set_up_fund(Binder *binder, Address account);
