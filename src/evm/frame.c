#include "evm/frame.h"

const char *status_text(Status status) {
    static const char *const texts[] = {
        [STATUS_RUNNING] = "running",
        [STATUS_SUCCESS] = "success",
        [STATUS_REVERT] = "reverted",
        [STATUS_TOO_DEEP] = "call depth limit",
        [STATUS_NO_FUNDS] = "not enough ether",
        [STATUS_NONCE_LIMIT] = "nonce limit",
        [STATUS_OUT_OF_GAS] = "out of gas",
        [STATUS_INVALID] = "INVALID instruction",
        [STATUS_UNDEFINED] = "undefined instruction",
        [STATUS_BAD_JUMP] = "invalid jump",
        [STATUS_BAD_STACK] = "stack underflow or overflow",
        [STATUS_STATIC_WRITE] = "state change in a static call",
        [STATUS_BAD_RETURN_DATA] = "read past the return data",
        [STATUS_BAD_PRECOMPILE_INPUT] = "the precompile refused its input",
        [STATUS_COLLISION] = "the address is already in use",
        [STATUS_BAD_CODE] = "the new code is not allowed",
        [STATUS_NO_STATE] = "it needs state that was not fetched",
        [STATUS_TOO_COSTLY] = "it takes more time or memory than assay gives one call",
        [STATUS_INTERRUPTED] = "interrupted",
        [STATUS_NEEDS_STEPPER] = "it must be run again",
    };
    return texts[status];
}
