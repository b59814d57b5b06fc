// ABI values as a person reads them. The output is one line of valid UTF-8, safe for a terminal.
#pragma once

#include "abi/interface.h"
#include "abi/value.h"

// Gives addresses and the members of enums their names. Any function may be null, and the first two may return null.
typedef struct AbiNames {
    const char *(*name)(const void *context, Address address);
    const void *context;
    const char *(*member)(const void *context, const AbiType *type, Word value);
    // Prints a `bytes` value in its own way, or else returns false. It may count how deep it is in `depth`.
    bool (*print_bytes)(Text *text, Bytes bytes, const struct AbiNames *names);
    unsigned depth;
    bool shows_fields; // "(to: alice, amount: 5)"
} AbiNames;

enum { SELECTOR_ERROR = 0x08c379a0, SELECTOR_PANIC = 0x4e487b71 };
#define SELECTOR_CHEATCODE_ERROR 0xeeaa9e6fu // forge's CheatcodeError(string)

// With the mixed-case checksum of EIP-55.
WordText abi_checksummed(Address address);

// The address's name, or else its checksummed digits.
void abi_print_address(Text *text, Address address, AbiNames names);

// An unsigned number in its most readable exact form: 42, 1500000, 25e18, 2**255, 2**256 - 1.
void abi_print_number(Text *text, Word number);

// An exact amount: "7 wei", "1.5 ether".
void abi_print_ether(Text *text, Word wei);

// Much as Solidity spells it: (1, [true, false], "text", 0x00ff).
void abi_print_value(Text *text, const AbiValue *value, AbiNames names);

// "transfer(alice, 5)". Data that does not decode is shown in hexadecimal. A constructor's data is its arguments.
void abi_print_call(Text *text, const AbiFunction *function, Bytes data, AbiNames names);

// Why a call reverted: the quoted text of an Error(string), a Panic's code and meaning, a custom error of the ABI
// (which may be null), hexadecimal for other data, or "no reason given".
void abi_print_revert(Text *text, Bytes data, const Abi *abi, AbiNames names);
