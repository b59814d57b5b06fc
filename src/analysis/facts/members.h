// The parts of a contract's source that are in no function, and so in no call graph.
#pragma once

#include "project/project.h"

typedef enum MemberKind { MEMBER_VARIABLE, MEMBER_TYPE, MEMBER_CONSTRUCTOR } MemberKind;

typedef struct Member {
    MemberKind kind;
    const char *name, *owner; // the second is the contract that declares it
    Span span;
} Member;

typedef struct Members {
    const Member *items;
    size_t count;
} Members;

// Of the contract and its bases. None without a syntax tree.
Members members_of(Arena *arena, const Project *project, const Contract *contract);
