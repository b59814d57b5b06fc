// Addresses, calls and failures in the words of one sandbox. What is printed here has its secrets masked.
#pragma once

#include "abi/print.h"
#include "sandbox/sandbox.h"

#define NO_STAND_INS_NOTE "(where an account without code gives no answer)"

// Names for the actors and the contracts that the sandbox has seen.
AbiNames names_of(const Sandbox *sandbox);

// The address that has this name, in any case of letters. False if none does.
bool names_find(const Sandbox *sandbox, const char *name, Address *address);

// Prints bytes that are some function's calldata as that call. False, printing nothing, for any others.
bool names_print_inner_call(Text *text, const Subject *subject, Bytes data, AbiNames names);

// "alice: Vault.deposit{value: 1 ether}(5)" with all that surrounds it, a line each: the wait before it, and below it,
// indented, the replies it got.
void names_print_step(Text *text, const Sandbox *sandbox, const Call *call);

// The ABI that declares the custom error in this revert data, or null. `likeliest` is tried first, and may be null.
const Abi *names_error_declarer(const Project *project, const Contract *likeliest, Bytes output);

// Each call of a sequence in that way.
Strings names_of_steps(Arena *arena, const Sandbox *sandbox, Sequence sequence);

// Why a call failed: its decoded revert data, or the fault that stopped it.
void names_print_failure(Text *text, const Sandbox *sandbox, Status status, Bytes output);
