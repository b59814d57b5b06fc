// The rules of an audit that starts from what a Foundry test's setUp(), or a script's run(), leaves.
#pragma once

#include "config/rules.h"

// True for a contract that can be deployed as it is, and has one of the two.
bool set_up_is_offered_by(const Contract *contract);

// The set-up runs under the project's settings, and the calls after it under an audit's rules.
MUST_USE bool set_up_rules(Arena *arena, Rules *rules, const Project *project, const Contract *contract, Error *error);
