// What a contract's ABI file declares.
#pragma once

#include "abi/type.h"

typedef enum AbiRole { ABI_FUNCTION, ABI_CONSTRUCTOR, ABI_FALLBACK, ABI_RECEIVE } AbiRole;
typedef enum AbiMutability { ABI_PURE, ABI_VIEW, ABI_NONPAYABLE, ABI_PAYABLE } AbiMutability;

enum { SELECTOR_SIZE = 4 };

// A function, or a custom error, which is encoded like a call.
typedef struct AbiFunction {
    AbiRole role;
    AbiMutability mutability;
    const char *name;      // "constructor", "fallback" or "receive" for those
    const char *signature; // "transfer(address,uint256)"; the bare name for those three
    uint32_t selector;     // 0 for those three
    Bytes prefix;          // what comes before the arguments: the selector's bytes, or nothing for those three
    const AbiType *inputs, *outputs;
} AbiFunction;

typedef struct AbiEvent {
    const char *name, *signature;
    Word topic;
    bool anonymous;
    const AbiType *inputs;
} AbiEvent;

typedef struct AbiFunctions {
    const AbiFunction *items;
    size_t count;
} AbiFunctions;

typedef struct Abi {
    AbiFunction constructor; // without parameters and not payable, if none is declared
    AbiFunctions functions;  // with the fallback and receive functions, in the file's order
    AbiFunctions errors;
    struct {
        const AbiEvent *items;
        size_t count;
    } events;
} Abi;

// Parses a JSON ABI of any compiler's age: "constant" and "payable" stand in for "stateMutability".
// A library's function whose parameters are not ABI types, such as storage pointers, is left out.
MUST_USE bool abi_parse(Arena *arena, Abi *abi, const json_t *entries, Error *error);

// Builds a non-payable function from "name(types)", with optional outputs after it: "balanceOf(address)(uint256)".
MUST_USE bool abi_function_parse(Arena *arena, AbiFunction *function, const char *signature, Error *error);

// The first four bytes of call or revert data; 0 if it is shorter.
static inline uint32_t abi_selector_of(Bytes data) {
    return bytes_first_four(data);
}

// Each is null if there is none.
const AbiFunction *abi_find_signature(AbiFunctions functions, const char *signature);
const AbiFunction *abi_find_selector(AbiFunctions functions, uint32_t selector);
const AbiEvent *abi_find_event(const Abi *abi, Word topic);

// The function that this calldata reaches: by selector, else receive or fallback as Solidity chooses, else null.
const AbiFunction *abi_dispatch(const Abi *abi, Bytes calldata);
