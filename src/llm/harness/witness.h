// A failure of a model's property, as plain calls in the audit's own world.
#pragma once

#include "harness/unroll.h"
#include "proof/finding.h"

// Gives the finding those calls as its steps, if they keep the audit's rules and break the property there too. Returns
// null then, and otherwise what is wrong, as a phrase.
const char *witness_unroll(Finding *finding, const Sandbox *suite, Unroller *unroller, const HarnessPart *property);

// For a prompt: the steps, and what they changed.
const char *witness_text(Arena *arena, const Finding *finding);

// Makes it a finding about the comment that the property quotes, which the model has judged a bug for this reason.
void witness_uphold(Finding *finding, const HarnessPart *property, const char *reason);
