// What code can see of the block that it runs in.
#pragma once

#include "evm/word.h"

typedef struct Block {
    Word number, timestamp;
    Word randomness; // PREVRANDAO; also seeds the hashes of earlier blocks
    Address coinbase;
    Word base_fee, blob_base_fee, gas_price;
    uint64_t gas_limit, chain_id, excess_blob_gas;
    uint64_t view; // which fork's accounts are visible, by the numbering of the state's source; see vm_set_block()
} Block;
