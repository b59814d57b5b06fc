// ABI values as a person, or a language model, writes them. It reads all that print.h prints.
#pragma once

#include "abi/print.h"

// Gives the address that a name stands for. False if it stands for none. The function may be null.
typedef struct AbiDirectory {
    bool (*find)(const void *context, const char *name, Address *address);
    const void *context;
    AbiNames names;                                                          // for the members of enums
    bool (*encode_call)(const void *context, const char *text, Bytes *data); // for `bytes` that are a call; may be null
} AbiDirectory;

// Numbers may be spelled 42, -7, 0xff, 1_000, 25e18, 1.5 ether, 2 days, 2**256 - 1 or type(uint8).max.
// Composites are in any brackets, with or without the names of fields. Anything may be in quotes.
// A value that does not fit its type is an error.
MUST_USE bool abi_scan(Arena *arena, AbiValue *value, const AbiType *type, const char *text, AbiDirectory directory,
                       Error *error);

// A uint256 in any of those spellings.
MUST_USE bool abi_scan_number(Word *number, const char *text);
