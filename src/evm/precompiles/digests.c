// SHA-256, RIPEMD-160 and identity: the precompiles that take any input and are priced by the word.

// OpenSSL's older interface hashes on the stack, where the newer one allocates and takes locks for every call.
#define OPENSSL_API_COMPAT 10101
#include <openssl/ripemd.h>
#include <openssl/sha.h>

#include "evm/precompiles/functions.h"

static uint64_t words_in(Bytes input) {
    return (input.size + WORD_SIZE - 1) / WORD_SIZE;
}

uint64_t sha256_gas(Bytes input, UNUSED Fork fork) {
    return 60 + 12 * words_in(input);
}

bool sha256_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, input.data, input.size);
    SHA256_Final(precompile_output(arena, output, WORD_SIZE), &context);
    return true;
}

uint64_t ripemd160_gas(Bytes input, UNUSED Fork fork) {
    return 600 + 120 * words_in(input);
}

bool ripemd160_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    uint8_t *word = precompile_output(arena, output, WORD_SIZE);
    RIPEMD160(input.data, input.size, word + WORD_SIZE - RIPEMD160_DIGEST_LENGTH);
    return true;
}

uint64_t identity_gas(Bytes input, UNUSED Fork fork) {
    return 15 + 3 * words_in(input);
}

bool identity_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    *output = bytes_copy(arena, input);
    return true;
}
