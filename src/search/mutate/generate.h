// Makes calls, and parts of calls, at random. All that it makes is in the search's scratch arena.
#pragma once

#include "search/searcher.h"

// Any target. Those that only read, and those that are slow, come up less often, except in a suite.
const Target *generate_target(Search *search);

// A call to the target. It often has the sender of the call before it, which may be null.
Call generate_call(Search *search, const Target *target, const Call *before);

// The same, from the attacker's own account, with no delay or loan.
Call generate_attack(Search *search, const Target *target);

// Gives the attacker's call a loan. False where there is no call for one: without a pool or a fork.
bool generate_loan(Search *search, Call *call);

// With `in_the_past`, at some date since the first contracts were written.
Call generate_deployment(Search *search, const Function *function, bool in_the_past);

void generate_sender(Search *search, Call *call, const Call *before);
void generate_delays(Search *search, Call *call);

// How the far side might answer one of this call's outgoing calls.
Reply generate_reply(Search *search, const Call *call);

AbiValue generate_value(Search *search, const Call *call, const AbiType *type);

// Gives an array or a string this length, keeping what it holds as far as that goes.
void generate_resize(Search *search, const Call *call, AbiValue *value, size_t length);
