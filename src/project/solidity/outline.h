// What a Solidity file says at its top level, read without a compiler. Any text is accepted: errors are left for the
// compiler to report.
#pragma once

#include "project/contract.h"

// Like the next, it has no padding, since its bytes are written to the digest.
typedef struct Import {
    const char *path;
    uint32_t offset, unused;
} Import;

typedef struct Declaration {
    const char *name;
    ContractKind kind;
    uint32_t unused;
    Strings bases; // by the names that they were declared with, not import aliases
} Declaration;

typedef struct Outline {
    Strings ranges; // of each `pragma solidity`
    struct {
        const Import *items;
        size_t count;
    } imports;
    struct {
        const Declaration *items;
        size_t count;
    } declarations;
} Outline;

Outline outline_read(Arena *arena, const char *text);

typedef struct DocComment {
    const char *function; // null for the contract's own
    const char *text;
} DocComment;

typedef struct DocComments {
    const DocComment *items;
    size_t count;
} DocComments;

// The /// and /** comments that stand before a contract and before its functions.
DocComments outline_doc_comments(Arena *arena, const char *text, const char *contract);

// A copy in which each byte of a comment that is not ASCII is a question mark.
char *outline_with_ascii_comments(Arena *arena, const char *text);

typedef struct Enum {
    const char *name; // after its contract's and a dot, if it is in one
    unsigned members;
} Enum;

typedef struct Enums {
    const Enum *items;
    size_t count;
} Enums;

Enums outline_enums(Arena *arena, const char *text);
