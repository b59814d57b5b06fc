#include "solver/inverse.h"

Word inverse_any_up_to(Random *random, Word limit) {
    Word any;
    for (size_t i = 0; i < COUNT_OF(any.limb); i++) any.limb[i] = random_next(random);
    unsigned bits = word_bit_length(limit), manner = (unsigned)random_below(random, 4);
    Word offset =
        word_shr(any, WORD_BITS - (manner == 0   ? bits
                                   : manner == 1 ? 0
                                                 : random_below(random, MIN(bits, manner == 2 ? 6 : bits) + 1)));
    if (word_less(limit, offset)) offset = word_shr(offset, 1);
    return random_one_in(random, 3) ? word_sub(limit, offset) : offset;
}

// An x for which x * factor is the target in its low bits, or else the nearest without wrapping.
static Word undo_product(Random *random, Word target, Word factor, unsigned bits) {
    if (word_is_zero(factor)) return inverse_any_up_to(random, word_mask(bits));
    if (random_one_in(random, 2)) return word_add(word_div(target, factor), word_of(random_below(random, 2)));
    unsigned zeros = word_bit_length(word_and(factor, word_negate(factor))) - 1;
    Word odd = word_shr(factor, zeros), inverse = odd;
    for (unsigned known = 3; known < bits; known *= 2)
        inverse = word_mul(inverse, word_sub(word_of(2), word_mul(odd, inverse)));
    return word_and(word_mul(word_shr(target, zeros), inverse), word_mask(bits - MIN(zeros, bits)));
}

static Word undo_order(Random *random, const Node *node, size_t side, bool is_wanted) {
    bool is_signed = node->op == OP_SLT || node->op == OP_SGT,
         is_lesser = (node->op == OP_LT || node->op == OP_SLT) != side;
    Word bias = word_shl(word_of(is_signed), WORD_BITS - 1), other = word_add(node->in[!side]->value, bias);
    Word most = is_signed ? WORD_MAX : word_mask(node->in[side]->bits), gap = word_of(is_wanted);
    Word value = is_lesser == is_wanted ? inverse_any_up_to(random, word_is_zero(other) ? other : word_sub(other, gap))
                 : word_less(other, most)
                     ? word_add(word_add(other, gap), inverse_any_up_to(random, word_sub(word_sub(most, other), gap)))
                     : most;
    return word_sub(value, bias);
}

static Word subtract_modulo(Word a, Word b, Word modulus) {
    return word_addmod(a, word_sub(modulus, word_mod(b, modulus)), modulus);
}

// One of the values that leave this remainder: the least, or one about the present value.
static Word with_remainder(Random *random, Word present, Word remainder, Word modulus) {
    Word base = word_sub(present, word_mod(present, modulus));
    switch (random_below(random, 6)) {
    case 0: return remainder;
    case 1: return word_add(word_add(base, modulus), remainder);
    case 2: return word_add(word_less(base, modulus) ? base : word_sub(base, modulus), remainder);
    default: return word_add(base, remainder);
    }
}

// An x for which x * factor leaves the target as its remainder, if there is one, by Euclid's extended algorithm.
static Word undo_modular_product(Random *random, Word present, Word factor, Word target, Word modulus) {
    Word rest[2] = {modulus, word_mod(factor, modulus)}, multiple[2] = {word_of(0), word_of(1)};
    while (!word_is_zero(rest[1])) {
        Word quotient, remainder;
        word_divide(&quotient, &remainder, &rest[0], &rest[1]);
        Word next = subtract_modulo(multiple[0], word_mulmod(quotient, multiple[1], modulus), modulus);
        rest[0] = rest[1];
        rest[1] = remainder;
        multiple[0] = multiple[1];
        multiple[1] = next;
    }
    Word period = word_div(modulus, rest[0]);
    return with_remainder(random, present, word_mulmod(word_div(target, rest[0]), multiple[0], period), period);
}

static Word undo_modular(Random *random, const Node *node, size_t side, Word target) {
    Word a = node->in[0]->value, b = node->in[1]->value, modulus = node->in[2]->value;
    if (side == 2) // the whole less the target is a modulus that leaves it, if it is the larger
        return random_one_in(random, 2) ? word_sub(node->op == OP_ADDMOD ? word_add(a, b) : word_mul(a, b), target)
                                        : inverse_any_up_to(random, word_mask(node->in[2]->bits));
    Word own = side ? b : a, other = side ? a : b;
    return node->op == OP_ADDMOD ? with_remainder(random, own, subtract_modulo(target, other, modulus), modulus)
                                 : undo_modular_product(random, own, other, target, modulus);
}

static Word undo_remainder(Random *random, const Node *node, size_t side, Word target) {
    const Node *whole = node->in[0];
    Word modulus = node->in[1]->value;
    if (side)
        return random_one_in(random, 2) ? word_sub(whole->value, target) : inverse_any_up_to(random, whole->value);
    if (whole->op != OP_MUL) return with_remainder(random, whole->value, target, modulus);
    // Few of the values with that remainder are multiples of a product's factor.
    size_t open = !whole->in[0]->unknowns || (whole->in[1]->unknowns && random_one_in(random, 2));
    Word factor = whole->in[!open]->value;
    return word_mul(undo_modular_product(random, whole->in[open]->value, factor, target, modulus), factor);
}

static Word undo_mul_div(Random *random, const Node *node, size_t side, Word target) {
    Word divisor = node->in[2]->value;
    if (side == 2) return word_mul_div(node->in[0]->value, node->in[1]->value, target);
    Word factor = node->in[!side]->value;
    if (word_is_zero(factor)) return inverse_any_up_to(random, word_mask(node->in[side]->bits));
    Word least =
        word_add(word_mul_div(target, divisor, factor), word_of(!word_is_zero(word_mulmod(target, divisor, factor))));
    return word_add(least, inverse_any_up_to(random, word_div(word_sub(divisor, word_of(1)), factor)));
}

// For the operations in which a result's low bits depend on the operand's high ones. False for the others.
static bool undo_whole(Random *random, const Node *node, size_t side, Word target, Word *value) {
    const Node *own = node->in[side];
    Word other = node->in[node->count > 1 && !side]->value, change = word_xor(node->value, target);
    bool is_wanted = !word_is_zero(target);
    switch (node->op) {
    case OP_ISZERO:
        *value =
            is_wanted ? word_of(0) : word_add(inverse_any_up_to(random, word_shr(word_mask(own->bits), 1)), word_of(1));
        break;
    case OP_EQ:
        *value =
            is_wanted ? other : word_xor(other, word_or(inverse_any_up_to(random, word_mask(own->bits)), word_of(1)));
        break;
    case OP_LT ... OP_SGT: *value = undo_order(random, node, side, is_wanted); break;
    case OP_DIV:
        *value = side ? word_div(other, target)
                      : word_add(word_mul(target, other), inverse_any_up_to(random, word_shr(other, 1)));
        break;
    case OP_SDIV: *value = side ? word_signed_div(other, target) : word_mul(target, other); break;
    case OP_MOD: *value = undo_remainder(random, node, side, target); break;
    case OP_ADDMOD:
    case OP_MULMOD: *value = undo_modular(random, node, side, target); break;
    case NODE_MUL_DIV: *value = undo_mul_div(random, node, side, target); break;
    case OP_SHL:
        *value = side ? word_xor(own->value, word_shr(change, word_clamp(other))) : word_of(random_below(random, 256));
        break;
    case OP_SHR:
    case OP_SAR:
        *value = side ? word_xor(own->value, word_shl(change, word_clamp(other))) : word_of(random_below(random, 256));
        break;
    case OP_BYTE:
        *value = side ? word_xor(own->value,
                                 word_shr(word_shl(change, WORD_BITS - 8), 8 * MIN(word_clamp(other), WORD_SIZE)))
                      : word_of(random_below(random, WORD_SIZE));
        break;
    case OP_SIGNEXTEND: *value = target; break;
    case OP_TIMESTAMP:
    case OP_NUMBER: *value = word_add(own->value, word_sub(target, node->value)); break;
    default: return false;
    }
    return true;
}

Wish inverse_of(Random *random, const Node *node, size_t side, Wish result) {
    Word target = result.value, value;
    if (undo_whole(random, node, side, target, &value)) return (Wish){value, WORD_BITS};
    Word own = node->in[side]->value, other = node->in[node->count > 1 && !side]->value;
    switch (node->op) {
    case OP_ADD: value = word_sub(target, other); break;
    case OP_SUB: value = side ? word_sub(other, target) : word_add(target, other); break;
    case OP_XOR: value = word_xor(target, other); break;
    case OP_NOT: value = word_not(target); break;
    case OP_MUL: value = undo_product(random, target, other, result.bits); break;
    case OP_OR: value = word_or(word_and(own, other), word_and(target, word_not(other))); break;
    case OP_AND:
        result.bits = MIN(result.bits, MAX(word_bit_length(other), 1));
        // Outside a fixed mask lie a word's other fields.
        value = word_or(word_and(own, word_not(other)), node->in[!side]->unknowns ? target : word_and(target, other));
        break;
    default: value = inverse_any_up_to(random, word_mask(node->in[side]->bits));
    }
    return (Wish){value, result.bits};
}
