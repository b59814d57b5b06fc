// A test must not call an address that its contract has left: the call would fail, and that would pass for a fix.
// Both add statements, once the draft has all its other members.
#pragma once

#include "report/foundry/draft.h"

// Works out the addresses of the members that depend on their code: those that CREATE2 makes, and their offspring.
void places_locate_children(TestDraft *draft);

// Requires code at the members that a suite's own set-up made, whose creation assay did not watch.
void places_check_fixtures(TestDraft *draft);
