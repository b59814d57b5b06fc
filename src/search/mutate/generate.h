// Makes calls, and parts of calls, at random. All that it makes is in the generator's scratch arena.
#pragma once

#include "search/mutate/generator.h"

// Any target. Those that only read, and those that are slow, come up less often, except in a suite.
const Target *generate_target(Generator *gen);

// The same, but seldom one that has shown that it does nothing, or that it only fails in a known way.
const Target *generate_active_target(Generator *gen);
// The same, but seldom one that has never changed anything.
const Target *generate_changer(Generator *gen);
// A call to the target. It often has the sender of the call before it, which may be null.
Call generate_call(Generator *gen, const Target *target, const Call *before);

// The same, from the attacker's own account or through its contract, with no delay or loan.
Call generate_attack(Generator *gen, const Target *target, bool is_relayed);

// Gives the attacker's call a loan. False for any other call, a relayed one, or where none is available.
bool generate_loan(Generator *gen, Call *call);

// With `in_the_past`, at some date since the first contracts were written.
Call generate_deployment(Generator *gen, const Function *function, bool in_the_past);

void generate_sender(Generator *gen, Call *call, const Call *before);
void generate_delays(Generator *gen, Call *call);

// Calldata for any target, to go inside this call.
Bytes generate_inner_call(Generator *gen, const Call *call);

AbiValue generate_value(Generator *gen, const Call *call, const AbiType *type);

// A copy that may be changed, of a value whose type is spelled like this one.
AbiValue generate_copy(Generator *gen, AbiValue value, const AbiType *type);
// Gives an array or a string this length, keeping what it holds as far as that goes.
void generate_resize(Generator *gen, const Call *call, AbiValue *value, size_t length);
