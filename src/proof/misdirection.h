// Calls that name a wrong account by mistake. The search gives any address for any parameter, but what follows from
// such a call is its sender's fault.
#pragma once

#include "sandbox/sandbox.h"
#include "subject/call.h"

// A copy of the sequence in which each sender names itself: where a user had a payment go to address zero, where anyone
// approved a contract that has no use for the token, and where an owner made some contract of the system an admin, the
// recipient of fees, or the code of an unlike one. It is empty if there is no such call.
Sequence misdirection_undo(Arena *arena, Sandbox *sandbox, Sequence sequence);
