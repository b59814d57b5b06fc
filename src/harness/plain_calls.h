// Takes down the calls that handlers make, as the transactions that accounts would send.
#pragma once

#include "harness/harness.h"
#include "sandbox/transcript.h"

typedef struct PlainCalls {
    Sandbox *sandbox;
    Arena *arena;
    Transcript *transcript;
    VECTOR(Call) calls;
    Word timestamp, number; // of the latest of those
} PlainCalls;

// It becomes the observer of the sandbox's Vm.
PlainCalls plain_calls_begin(Sandbox *sandbox, Arena *arena);

// Adds those of the transactions since it was last asked. Returns null, or else what one of them did that no account
// can, as a phrase. With a harness, each must come from one of its actors.
const char *plain_calls_take(PlainCalls *plain, const Harness *actors_of);

// The seconds that have passed since the latest.
uint64_t plain_calls_final_wait(const PlainCalls *plain);

// They are in the arena.
Sequence plain_calls_end(PlainCalls *plain);
