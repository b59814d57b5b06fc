// The address that signed a hash. The input is the hash, v, r and s; a bad signature gets an empty answer.
#include "evm/precompiles/functions.h"
#include "evm/signature.h"

uint64_t ecrecover_gas(UNUSED Bytes input, UNUSED Fork fork) {
    return 3000;
}

bool ecrecover_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    *output = (Bytes){0};
    uint64_t v = word_clamp(precompile_argument(input, 1));
    Address signer;
    if ((v == FIRST_V || v == FIRST_V + 1) &&
        signature_recover(&signer, precompile_argument(input, 0), (unsigned)v - FIRST_V, precompile_argument(input, 2),
                          precompile_argument(input, 3)))
        word_store(precompile_output(arena, output, WORD_SIZE), signer);
    return true;
}
