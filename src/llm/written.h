// The arguments and ether of a call or a deployment, as a model writes them. Only what the search itself could pass is
// taken. An error is safe text.
#pragma once

#include "sandbox/read/formula.h"

// Takes what it can of a list of arguments, whatever its shape.
Strings written_arguments(Arena *arena, const json_t *arguments);

// Of at most that many. An argument may be as long as the answer.
json_t *written_arguments_schema(size_t most);

// The call must have its function and its sender.
MUST_USE bool written_set_arguments(Formulas *formulas, Call *call, Strings arguments, Error *error);

// "" is none.
MUST_USE bool written_set_ether(Formulas *formulas, Call *call, const char *amount, Error *error);

static inline bool written_takes_ether(const Rules *rules, const Function *function) {
    return function->abi->mutability == ABI_PAYABLE && rules_send_value(rules);
}

// What there is to write, for a prompt: "(address to, uint256 amount) payable".
const char *written_parameters(Arena *arena, const AbiFunction *abi);
