// The JSON in which other fuzzers save a sequence.
#pragma once

#include "abi/interface.h"

typedef enum PeerForm {
    PEER_UNREADABLE, // damaged, or a creation
    PEER_WAIT,       // only a delay
    PEER_CALLDATA,
    PEER_ECHIDNA_VALUES, // a function's name, and tagged arguments
    PEER_MEDUSA_VALUES,  // a function's signature or name, and plain arguments
} PeerForm;

// It points into the document that it was read from.
typedef struct PeerCall {
    PeerForm form;
    Address sender, target; // as that tool had them
    Word value;
    uint32_t time_delay, block_delay;
    Bytes data;
    const char *function;
    const json_t *arguments;
} PeerCall;

typedef struct PeerCalls {
    PeerCall *items;
    size_t count;
} PeerCalls;

// False if the document is not a sequence of any of the tools.
MUST_USE bool peer_calls_read(Arena *arena, PeerCalls *calls, const json_t *document);

// The call's data, if it is a call of this function. A fallback takes only what the rest of its ABI does not.
MUST_USE bool peer_call_encode(Arena *arena, Bytes *data, const PeerCall *call, const Abi *abi,
                               const AbiFunction *function);
