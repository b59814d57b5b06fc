// Code on a chain that is not for the EVM: its own precompiles, and programs for another machine.
#pragma once

#include "chain/chain.h"
#include "evm/vm.h"

// What the code is, such as "a precompile of this chain". Null for the EVM's.
const char *foreign_kind(const ChainHeader *header, Address address, Bytes code);

// Runs a frame of such code. It answers ArbSys's questions about the block, and drops any other call's transaction.
Status foreign_run(Chain *chain, Frame *frame);
