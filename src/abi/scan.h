// ABI values as a person, or a language model, writes them. It reads all that print.h prints.
#pragma once

#include "abi/print.h"

// What the names and formulas in a text stand for. Any function may be null, but the last two go together.
typedef struct AbiDirectory {
    bool (*find)(const void *context, const char *name, Address *address); // false if the name stands for none
    const void *context;
    AbiNames names; // for the members of enums

    // Is asked of a value that is no literal, and of one that is not in quotes but could be taken as text.
    bool (*is_formula)(const AbiType *type, const char *text);
    bool (*work_out)(const void *context, AbiValue *value, const char *text, Error *error); // the value has its type
} AbiDirectory;

// Numbers may be spelled 42, -7, 0xff, 1_000, 25e18, 1.5 ether, 2 days, 2**256 - 1 or type(uint8).max.
// Composites are in any brackets, with or without the names of fields. Anything may be in quotes.
// Nothing wraps: a value that does not fit its type is an error.
MUST_USE bool abi_scan(Arena *arena, AbiValue *value, const AbiType *type, const char *text, AbiDirectory directory,
                       Error *error);

// A uint256 in any of those spellings.
MUST_USE bool abi_scan_number(Word *number, const char *text);

// Each of these reads from the start of a text, and moves past what it has read: a value, of which only a composite
// ends before the text does; one number without operators; and what is between quotes, with its escapes undone.
MUST_USE bool abi_take_value(Arena *arena, AbiValue *value, const AbiType *type, const char **text,
                             AbiDirectory directory, Error *error);
MUST_USE bool abi_take_number(Word *number, const char **text);
Bytes abi_take_quoted(Arena *arena, const char **text);

// Says what is wrong with a text, after quoting its start safely. Returns false.
bool abi_refuse(Error *error, const char *text, const char *format, ...) PRINTF_LIKE(3);
