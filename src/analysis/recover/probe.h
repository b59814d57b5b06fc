// Runs code on a call of which little is known, to see what it does with it. The work of each run is bounded.
#pragma once

#include "abi/type.h"
#include "evm/code.h"

typedef enum ProbeValue { PROBE_ANY_VALUE, PROBE_UNPAID, PROBE_PAID } ProbeValue;

typedef struct ProbeCall {
    uint32_t selector;
    bool is_empty; // it has no calldata, so no selector
    ProbeValue value;
} ProbeCall;

// 0 if the code fails whatever the arguments and the state are, before it has to choose by them. Otherwise a number
// for the place that it got to, which is the same for calls that end up in the same function.
uint64_t probe_landing(const Code *code, ProbeCall call);

// The tuple that the code reads after this selector.
const AbiType *probe_arguments(Arena *arena, const Code *code, uint32_t selector);
