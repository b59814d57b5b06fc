// An ABI for code that came without one.
#pragma once

#include "abi/interface.h"
#include "evm/code.h"

// What the code's dispatcher and decoders show of its interface. The result lasts as long as the arena.
//
// A well-known selector has its real name, inputs and outputs. Any other is named like "0x12345678", has no outputs,
// and has the inputs that its decoder shows: static arrays and structs are flattened, a string is `bytes`, and a word
// that nothing narrows is `uint256`. A function is a view only if it surely writes nothing.
// Time and memory are bounded on any input.
Abi recover_abi(Arena *arena, const Code *code);
