// ABI types and values as Solidity source.
#pragma once

#include "report/foundry/draft.h"

// Decodes a call's arguments. False unless Solidity can spell them, and would encode them to these very bytes.
MUST_USE bool values_decode(TestDraft *draft, AbiValue *arguments, const Call *call);

// True if one of them needs statements before it, which should then be in a block of their own.
bool values_need_locals(const AbiValue *arguments);

// "5, alice, amounts". The statements that build arrays and structs are added to the draft.
const char *values_arguments(TestDraft *draft, const AbiValue *arguments);

// An expression for the calldata of a function with those arguments.
const char *values_calldata(TestDraft *draft, const AbiFunction *function, const char *arguments);

// "uint256 amount, bytes calldata data". Structs are declared as they are met.
const char *values_parameters(TestDraft *draft, const AbiType *parameters);
