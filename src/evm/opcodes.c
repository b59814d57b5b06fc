#include "evm/opcodes.h"

const OpcodeInfo OPCODE_ROWS[256] = {
#define X(name, byte, pops, pushes, gas, class) [byte] = {#name, gas, pops, pushes, CLASS_##class},
    OPCODES(X)
#undef X
};
