// Sets up an Echidna or Medusa suite as its own tool does: funds the senders, deploys the fixtures, and lists the
// targets.
#pragma once

#include "sandbox/sandbox.h"

MUST_USE bool harness_set_up(Sandbox *sandbox, Error *error);
