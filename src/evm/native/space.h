// The memory that native code runs from. Each page is either writable or executable, never both.
#pragma once

#include "base/bytes.h"
#include "base/map.h"

// Offsets in it. The paths that run lie close together, and their ways out lie apart from them.
enum {
    NATIVE_START = 4096, // the addresses of the routines come first
    NATIVE_COLD_START = 32 << 20,
    NATIVE_SPACE_SIZE = 64 << 20,
};

enum { NATIVE_DEFAULT_HEAT = 48 };

typedef struct NativeSpace {
    uint8_t *start;
    uint32_t hot_end, cold_end; // of the code so far; 0 before any
    uint32_t heat;              // the arrivals at an op that make it worth compiling, below NATIVE_START
    bool is_off;                // the system or the processor refuses, or the EVM's user does
    Map links;                  // by op: the jump that will lead to its code, once it has some
} NativeSpace;

// Takes over NATIVE_SPACE_SIZE bytes of a private mapping.
NativeSpace native_space_new(uint8_t *start);
void native_space_clear(NativeSpace *space);

// False if the system does not let written memory become executable. No code of the space may be running.
bool native_space_is_allowed(const NativeSpace *space);

void native_space_write(const NativeSpace *space, uint32_t offset, Bytes code);
