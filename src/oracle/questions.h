// Calls that an oracle makes up, to ask something of a state. They run in a probe that the caller has begun.
#pragma once

#include "oracle/oracle.h"

// A call of the target's in which every address is `account`, and every number is `number`.
Call question_plain(Arena *arena, const Target *target, Address sender, Address account, Word number);

// A call whose arguments are these words. Its function is null if there is no such target.
Call question_of_words(Arena *arena, const Sandbox *sandbox, Address sender, Address target, uint32_t selector,
                       const Word *words, size_t count);

// True for a function that can change something, and is neither a transfer, an approval nor a mock's own.
static inline bool question_may_act(const Function *function) {
    return function->abi->role == ABI_FUNCTION && !function_only_reads(function) && !function->is_mocks &&
           !selector_handles_tokens(function->abi->selector);
}

// True for a view of a number that it gives for one account.
static inline bool question_is_holding(const Function *function) {
    const AbiFunction *abi = function->abi;
    return function_only_reads(function) && abi->inputs->count == 1 && abi->inputs->items->kind == ABI_ADDRESS &&
           abi->outputs->count && abi->outputs->items->kind == ABI_UINT;
}
