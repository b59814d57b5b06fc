// Where a new contract is put.
#pragma once

#include "evm/word.h"

Address address_of_create(Address sender, uint64_t nonce);
Address address_of_create2(Address sender, Word salt, Word code_hash);
