// The calls that some transactions make at any depth, as anyone who watches the chain can see them.
#pragma once

#include "sandbox/sandbox.h"

typedef struct SeenCall {
    Address sender, recipient;
    Word value;
    Bytes data;   // for a creation, its code and arguments
    Bytes output; // its first word at most
    Word timestamp, number;
    Word moved; // the largest amount of ether or tokens, by it or a call within it
    uint32_t depth;
    uint8_t opcode;
    bool is_undone;
} SeenCall;

typedef struct Transcript {
    Observer observer;
    const Vm *vm; // for the blocks; may be null
    VECTOR(SeenCall) calls;
    VECTOR(size_t) open;
    VECTOR(Address) payees; // of tokens
    Arena arena;
} Transcript;

// Its observer adds to it. Static calls are left out, except those of cheatcodes.
Transcript transcript_new(const Vm *vm);
void transcript_free(Transcript *transcript);

// The call as the search would make it. False if it was undone, or is none that can change one of the targets.
MUST_USE bool transcript_call(Call *call, const Sandbox *sandbox, const SeenCall *seen);
