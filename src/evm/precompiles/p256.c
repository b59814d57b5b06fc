// ECDSA on the curve P-256 (EIP-7951). The answer is the word 1 for a valid signature, and empty for anything else.

// OpenSSL's older interface takes the signature as two numbers, where the newer one wants DER.
#define OPENSSL_API_COMPAT 10101
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/obj_mac.h>

#include "base/memory.h"
#include "evm/precompiles/functions.h"

typedef struct P256Arguments {
    uint8_t hash[WORD_SIZE], r[WORD_SIZE], s[WORD_SIZE], key[2 * WORD_SIZE];
} P256Arguments;

static BIGNUM *number_of(const uint8_t bytes[WORD_SIZE]) {
    return memory_checked(BN_bin2bn(bytes, WORD_SIZE, NULL));
}

// Decoding the key checks that it is on the curve, with coordinates in range; verifying checks the range of r and s.
static bool is_valid(const P256Arguments *arguments) {
    uint8_t point[1 + sizeof arguments->key] = {POINT_CONVERSION_UNCOMPRESSED};
    memcpy(point + 1, arguments->key, sizeof arguments->key);
    EC_KEY *key = memory_checked(EC_KEY_new_by_curve_name(NID_X9_62_prime256v1));
    ECDSA_SIG *signature = memory_checked(ECDSA_SIG_new());
    ECDSA_SIG_set0(signature, number_of(arguments->r), number_of(arguments->s));
    bool valid = EC_KEY_oct2key(key, point, sizeof point, NULL) == 1 &&
                 ECDSA_do_verify(arguments->hash, sizeof arguments->hash, signature, key) == 1;
    ECDSA_SIG_free(signature);
    EC_KEY_free(key);
    ERR_clear_error(); // the thread's error queue is shared with every other user of OpenSSL
    return valid;
}

uint64_t p256_verify_gas(UNUSED Bytes input, UNUSED Fork fork) {
    return 6900;
}

bool p256_verify_run(Arena *arena, Bytes *output, Bytes input, UNUSED Fork fork) {
    *output = (Bytes){0};
    if (input.size == sizeof(P256Arguments) && is_valid((const P256Arguments *)input.data))
        word_store(precompile_output(arena, output, WORD_SIZE), word_of(1));
    return true;
}
