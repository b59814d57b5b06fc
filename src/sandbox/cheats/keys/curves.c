// P-256, Ed25519, and what libsecp256k1 does not offer on its own curve. OpenSSL does the arithmetic on points.
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <secp256k1.h>

#include "evm/signature.h"
#include "sandbox/cheats/data/data.h"
#include "sandbox/cheats/keys/wallets.h"

static const Word P256_ORDER = {{0xf3b9cac2fc632551, 0xbce6faada7179e84, 0xffffffffffffffff, 0xffffffff00000000}};
static const Word SECP256K1_PRIME = {{0xfffffffefffffc2f, UINT64_MAX, UINT64_MAX, UINT64_MAX}};

enum { ADDS = 1, PROJECTIVE = 2 };

// Both are zero at infinity.
typedef struct Point {
    Word x, y;
} Point;

typedef struct Curve {
    EC_GROUP *group;
    EC_POINT *sum, *term;
    BIGNUM *factor;
} Curve;

// Its sum starts at infinity.
static Curve curve_open(int name) {
    Curve curve = {.group = memory_checked(EC_GROUP_new_by_curve_name(name)), .factor = memory_checked(BN_new())};
    curve.sum = memory_checked(EC_POINT_new(curve.group));
    curve.term = memory_checked(EC_POINT_new(curve.group));
    return curve;
}

// Adds a multiple of a point, or of the generator if that is null. False if the point is not on the curve.
static bool curve_add(Curve *curve, const Point *point, Word times) {
    uint8_t bytes[1 + 2 * WORD_SIZE] = {POINT_CONVERSION_UNCOMPRESSED};
    word_store(bytes + 1, times);
    memory_checked(BN_bin2bn(bytes + 1, WORD_SIZE, curve->factor));
    if (point) {
        if (word_is_zero(word_or(point->x, point->y))) return true;
        word_store(bytes + 1, point->x);
        word_store(bytes + 1 + WORD_SIZE, point->y);
        if (!EC_POINT_oct2point(curve->group, curve->term, bytes, sizeof bytes, NULL)) return false;
    }
    return EC_POINT_mul(curve->group, curve->term, point ? NULL : curve->factor, point ? curve->term : NULL,
                        point ? curve->factor : NULL, NULL) &&
           EC_POINT_add(curve->group, curve->sum, curve->sum, curve->term, NULL);
}

// Gives the sum.
static Point curve_close(Curve *curve) {
    uint8_t encoded[1 + 2 * WORD_SIZE] = {0};
    EC_POINT_point2oct(curve->group, curve->sum, POINT_CONVERSION_UNCOMPRESSED, encoded, sizeof encoded, NULL);
    BN_free(curve->factor);
    EC_POINT_free(curve->term);
    EC_POINT_free(curve->sum);
    EC_GROUP_free(curve->group);
    return (Point){word_load(encoded + 1), word_load(encoded + 1 + WORD_SIZE)};
}

static Point public_point(int name, Word key) {
    Curve curve = curve_open(name);
    curve_add(&curve, NULL, key);
    return curve_close(&curve);
}

// By Fermat's little theorem.
static Word divide(Word dividend, Word divisor, Word prime) {
    for (Word exponent = word_sub(prime, word_of(2)); !word_is_zero(exponent); exponent = word_shr(exponent, 1)) {
        if (exponent.limb[0] & 1) dividend = word_mulmod(dividend, divisor, prime);
        divisor = word_mulmod(divisor, divisor, prime);
    }
    return dividend;
}

// ECDSA of the second argument with the first as the key, and with the lower `s`. The outputs are r and s, or v too.
static Status sign_with(const Cheat *cheat, int name, Word order, Word nonce) {
    Point point = public_point(name, nonce);
    Word r = word_mod(point.x, order);
    Word s =
        divide(word_addmod(cheat_word(cheat, 1), word_mulmod(r, cheat_word(cheat, 0), order), order), nonce, order);
    bool is_high = word_less(word_shr(order, 1), s);
    if (word_is_zero(r) || word_is_zero(s)) return cheat_fail(cheat, "sign_prehashed failed: signature error");
    AbiValue outputs[] = {{.word = word_of(FIRST_V + ((point.y.limb[0] & 1) ^ is_high))},
                          {.word = r},
                          {.word = is_high ? word_sub(order, s) : s}};
    return cheat_return(cheat, outputs + COUNT_OF(outputs) - cheat->abi->outputs->count);
}

static Status sign_with_nonce(const Cheat *cheat) {
    Word key = cheat_word(cheat, 0), nonce = cheat_word(cheat, 2);
    if (!word_less(key, SECP256K1_ORDER)) return cheat_fail(cheat, "invalid private key scalar");
    if (word_is_zero(key)) return cheat_fail(cheat, "private key cannot be 0");
    if (!word_less(nonce, SECP256K1_ORDER)) return cheat_fail(cheat, "invalid nonce scalar");
    if (word_is_zero(nonce)) return cheat_fail(cheat, "nonce cannot be 0");
    return sign_with(cheat, NID_secp256k1, SECP256K1_ORDER, nonce);
}

static bool check_p256_key(const Cheat *cheat) {
    return wallet_check_key(cheat, cheat_word(cheat, 0), "NistP256", P256_ORDER);
}

// RFC 6979's nonce is the same function on any curve of this size. OpenSSL has it only from 3.2 on.
static Status sign_p256(const Cheat *cheat) {
    if (!check_p256_key(cheat)) return STATUS_REVERT;
    const uint8_t *key = cheat->arguments.data, *digest = key + WORD_SIZE;
    uint8_t nonce[WORD_SIZE] = {0};
    for (unsigned attempt = 0; word_is_zero(word_load(nonce)) || !word_less(word_load(nonce), P256_ORDER); attempt++)
        secp256k1_nonce_function_rfc6979(nonce, digest, key, NULL, NULL, attempt);
    return sign_with(cheat, NID_X9_62_prime256v1, P256_ORDER, word_load(nonce));
}

static Status public_key_p256(const Cheat *cheat) {
    if (!check_p256_key(cheat)) return STATUS_REVERT;
    Point point = public_point(NID_X9_62_prime256v1, cheat_word(cheat, 0));
    return cheat_return(cheat, (AbiValue[]){{.word = point.x}, {.word = point.y}});
}

// Adds a multiple of the point whose coordinates start at this argument.
static bool add_argument(const Cheat *cheat, Curve *curve, size_t first, Word times) {
    Point point = {cheat_word(cheat, first), cheat_word(cheat, first + 1)};
    if (!(cheat->variant & PROJECTIVE)) return curve_add(curve, &point, times);
    Word z = cheat_word(cheat, first + 2), prime = SECP256K1_PRIME;
    if (!word_less(point.x, prime) || !word_less(point.y, prime) || !word_less(z, prime)) return false;
    if (word_is_zero(z)) return word_is_zero(point.x) && !word_is_zero(point.y);
    return curve_add(curve, &(Point){divide(point.x, z, prime), divide(point.y, z, prime)}, times);
}

static Status add_or_multiply(const Cheat *cheat) {
    size_t size = cheat->abi->outputs->count;
    bool adds = cheat->variant & ADDS;
    Curve curve = curve_open(NID_secp256k1);
    bool is_first_valid = add_argument(cheat, &curve, 0, adds ? word_of(1) : cheat_word(cheat, size));
    bool are_valid = is_first_valid && (!adds || add_argument(cheat, &curve, size, word_of(1)));
    Point sum = curve_close(&curve);
    if (!are_valid)
        return cheat_fail(cheat, "invalid secp256k1 %spoint", !adds ? "" : is_first_valid ? "second " : "first ");
    bool is_infinite = word_is_zero(sum.y);
    if (is_infinite && cheat->variant & PROJECTIVE) sum.y = word_of(1);
    return cheat_return(cheat, (AbiValue[]){{.word = sum.x}, {.word = sum.y}, {.word = word_of(!is_infinite)}});
}

static EVP_PKEY *ed25519_key(const Cheat *cheat, size_t index) {
    return memory_checked(
        EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, cheat_bytes(cheat, index).data, WORD_SIZE));
}

// A second output is the private key again.
static Status public_key_ed25519(const Cheat *cheat) {
    EVP_PKEY *key = ed25519_key(cheat, 0);
    uint8_t bytes[WORD_SIZE];
    EVP_PKEY_get_raw_public_key(key, bytes, &(size_t){sizeof bytes});
    EVP_PKEY_free(key);
    return cheat_return(cheat, (AbiValue[]){{.word = word_load(bytes)}, {.word = cheat_word(cheat, 0)}});
}

// Its namespace is this argument, and the rest is the next.
static Bytes message_at(const Cheat *cheat, size_t index) {
    return bytes_join(cheat_arena(cheat), cheat_bytes(cheat, index), cheat_bytes(cheat, index + 1));
}

static Status sign_ed25519(const Cheat *cheat) {
    EVP_PKEY *key = ed25519_key(cheat, 2);
    EVP_MD_CTX *signer = memory_checked(EVP_MD_CTX_new());
    Bytes message = message_at(cheat, 0);
    uint8_t signature[2 * WORD_SIZE];
    bool is_signed = EVP_DigestSignInit(signer, NULL, NULL, NULL, key) == 1 &&
                     EVP_DigestSign(signer, signature, &(size_t){sizeof signature}, message.data, message.size) == 1;
    EVP_MD_CTX_free(signer);
    EVP_PKEY_free(key);
    return is_signed ? cheat_return_bytes(cheat, (Bytes){signature, sizeof signature})
                     : cheat_refuse(cheat, "OpenSSL cannot sign with Ed25519");
}

static Status verify_ed25519(const Cheat *cheat) {
    EVP_PKEY *key =
        memory_checked(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, cheat_bytes(cheat, 3).data, WORD_SIZE));
    EVP_MD_CTX *verifier = memory_checked(EVP_MD_CTX_new());
    Bytes signature = cheat_bytes(cheat, 0), message = message_at(cheat, 1);
    bool is_valid = EVP_DigestVerifyInit(verifier, NULL, NULL, NULL, key) == 1 &&
                    EVP_DigestVerify(verifier, signature.data, signature.size, message.data, message.size) == 1;
    EVP_MD_CTX_free(verifier);
    EVP_PKEY_free(key);
    return cheat_return_word(cheat, word_of(is_valid));
}

#define TWO "uint256,uint256"
#define THREE "uint256,uint256,uint256"

const CheatRow CURVE_CHEATS[] = {
    {"signWithNonceUnsafe(uint256,bytes32,uint256)(uint8,bytes32,bytes32)", sign_with_nonce, 0},
    {"signP256(uint256,bytes32)(bytes32,bytes32)", sign_p256, 0},
    {"publicKeyP256(uint256)(" TWO ")", public_key_p256, 0},
    {"ecAddAffine(" TWO "," TWO ")(" TWO ")", add_or_multiply, ADDS},
    {"ecAddProjective(" THREE "," THREE ")(" THREE ")", add_or_multiply, ADDS | PROJECTIVE},
    {"ecMulAffine(" TWO ",uint256)(" TWO ")", add_or_multiply, 0},
    {"ecMulProjective(" THREE ",uint256)(" THREE ")", add_or_multiply, PROJECTIVE},
    {"createEd25519Key(bytes32)(bytes32,bytes32)", public_key_ed25519, 0},
    {"publicKeyEd25519(bytes32)(bytes32)", public_key_ed25519, 0},
    {"signEd25519(bytes,bytes,bytes32)(bytes)", sign_ed25519, 0},
    {"verifyEd25519(bytes,bytes,bytes,bytes32)(bool)", verify_ed25519, 0},
    {0},
};
