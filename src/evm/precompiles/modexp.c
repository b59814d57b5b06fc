// Modular exponentiation (EIP-198), priced by EIP-2565. Osaka limits the sizes (EIP-7823) and reprices it (EIP-7883).
// The input is three sizes, then the base, the exponent and the modulus, and reads as zero past its end.
#include <gmp.h>

#include "evm/precompiles/functions.h"

enum { HEADER_SIZE = 3 * WORD_SIZE, OSAKA_SIZE_LIMIT = 1024 };

typedef struct Operand {
    uint64_t size; // as declared, saturating
    Bytes rest;    // the input from the operand's first byte on
} Operand;

typedef struct Operands {
    Operand base, exponent, modulus;
} Operands;

static Operands operands_of(Bytes input) {
    Operand base = {word_clamp(precompile_argument(input, 0)), bytes_after(input, HEADER_SIZE)};
    Operand exponent = {word_clamp(precompile_argument(input, 1)), bytes_after(base.rest, base.size)};
    Operand modulus = {word_clamp(precompile_argument(input, 2)), bytes_after(exponent.rest, exponent.size)};
    return (Operands){base, exponent, modulus};
}

// Roughly the number of squarings: exact for the exponent's first word, and a flat rate for each further byte.
static Word iterations(Operand exponent, unsigned per_byte) {
    uint64_t head_size = MIN(exponent.size, WORD_SIZE);
    unsigned head_bits = word_bit_length(word_shr(word_at(exponent.rest, 0), 8 * (WORD_SIZE - head_size)));
    Word tail = word_mul(word_of(exponent.size - head_size), word_of(per_byte));
    Word count = word_add(tail, word_of(head_bits ? head_bits - 1 : 0));
    return word_is_zero(count) ? word_of(1) : count;
}

uint64_t modexp_gas(Bytes input, Fork fork) {
    Operands operands = operands_of(input);
    uint64_t longest = MAX(operands.base.size, operands.modulus.size);
    Word limbs = word_of(longest / 8 + (longest % 8 != 0));
    Word complexity = word_mul(limbs, limbs);
    if (fork < FORK_OSAKA) {
        uint64_t price = word_clamp(word_div(word_mul(complexity, iterations(operands.exponent, 8)), word_of(3)));
        return MAX(price, 200);
    }
    complexity = longest <= WORD_SIZE ? word_of(16) : word_shl(complexity, 1);
    uint64_t price = word_clamp(word_mul(complexity, iterations(operands.exponent, 16)));
    return MAX(price, 500);
}

static void operand_read(mpz_t number, Operand operand) {
    size_t present = MIN(operand.size, operand.rest.size);
    if (present) mpz_import(number, present, 1, 1, 0, 0, operand.rest.data);
    mpz_mul_2exp(number, number, 8 * (operand.size - present));
}

bool modexp_run(Arena *arena, Bytes *output, Bytes input, Fork fork) {
    Operands operands = operands_of(input);
    size_t size = operands.modulus.size;
    if (fork >= FORK_OSAKA && MAX(MAX(operands.base.size, operands.exponent.size), size) > OSAKA_SIZE_LIMIT)
        return false;

    uint8_t *result = precompile_output(arena, output, size);
    mpz_t base, exponent, modulus;
    mpz_inits(base, exponent, modulus, NULL);
    operand_read(modulus, operands.modulus);
    // A modulus that is not zero starts within the input, which bounds the sizes of the two operands before it.
    if (mpz_sgn(modulus)) {
        operand_read(base, operands.base);
        operand_read(exponent, operands.exponent);
        mpz_powm(base, base, exponent, modulus);
        mpz_export(result + size - mpz_sizeinbase(base, 256), NULL, 1, 1, 0, 0, base);
    }
    mpz_clears(base, exponent, modulus, NULL);
    return true;
}
