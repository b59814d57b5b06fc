// A call's arguments and ether, as a person or a language model writes them: literals (abi/scan.h), and formulas such
// as `Vault.balanceOf(alice) / 2`, `keccak256(abi.encode($1, 5))`, `withdraw(5)` or `signature`.
// docs/reference/sequences.md has them all.
//
// A formula is worked out in the sandbox's present state, which it does not change. Where the rules allow recipes and
// one can say the same, the call gets that too, so that it stays right when the calls before it change. An error quotes
// safe text.
#pragma once

#include "sandbox/probe.h"
#include "sandbox/read/returned.h"

// For the calls of one sequence, in order. The last two fields start as zeros.
typedef struct Formulas {
    Arena *arena; // of all that is read
    Sandbox *sandbox;
    const Returned *returned;
    size_t spent; // roughly in bytes; past a limit, every formula fails
} Formulas;

// Tells what the next `$N` stands for, just after that call has run. Both are null if it was not run.
void formulas_note_result(Formulas *formulas, const Call *call, const Outcome *outcome);

// Until probe_end(), formulas see the block in which this call is made.
Probe formulas_look_ahead(const Formulas *formulas, const Call *call);

// Each of these gives a call its data, and adds to its recipes. It must have its function and its sender. The
// arguments are in brackets for the first, and a text for each parameter for the second.
MUST_USE bool formula_read_tuple(Formulas *formulas, Call *call, const char *arguments, Error *error);
MUST_USE bool formula_read_list(Formulas *formulas, Call *call, Strings arguments, Error *error);

// The same for its value.
MUST_USE bool formula_read_ether(Formulas *formulas, Call *call, const char *text, Error *error);

MUST_USE bool formula_read_number(Formulas *formulas, Word *number, const char *text, Error *error);
