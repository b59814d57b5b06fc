#include "solver/encode.h"

// A term is a bit-vector of up to 256 bits, which stands for itself with zeros above.
typedef Z3_ast Binary(Z3_context, Z3_ast, Z3_ast);

static Z3_ast term_of(Encoder *e, const Expr *expr);

void encoder_free(Encoder *encoder) {
    vector_free(&encoder->facts);
    map_free(&encoder->terms);
}

static unsigned width_of(const Encoder *e, Z3_ast term) {
    return Z3_get_bv_sort_size(e->z3, Z3_get_sort(e->z3, term));
}

static Z3_ast constant(const Encoder *e, Word word) {
    Z3_sort sort = Z3_mk_bv_sort(e->z3, MAX(word_bit_length(word), 1));
    return word_fits_64(word) ? Z3_mk_unsigned_int64(e->z3, word.limb[0], sort)
                              : Z3_mk_numeral(e->z3, word_decimal(word).text, sort);
}

static Z3_ast resized(const Encoder *e, Z3_ast term, unsigned bits) {
    unsigned width = width_of(e, term);
    if (width == bits) return term;
    return width < bits ? Z3_mk_zero_ext(e->z3, bits - width, term) : Z3_mk_extract(e->z3, bits - 1, 0, term);
}

static Z3_ast apply(Encoder *e, Binary *operation, Z3_ast a, Z3_ast b, unsigned bits) {
    e->gates += bits;
    return operation(e->z3, resized(e, a, bits), resized(e, b, bits));
}

static Z3_ast compare(Encoder *e, Binary *test, Z3_ast a, Z3_ast b) {
    unsigned wa = width_of(e, a), wb = width_of(e, b);
    return apply(e, test, a, b, MAX(wa, wb));
}

static Z3_ast is_zero(Encoder *e, Z3_ast term) {
    return compare(e, Z3_mk_eq, term, constant(e, word_of(0)));
}

static Z3_ast as_bit(const Encoder *e, Z3_ast formula) {
    return Z3_mk_ite(e->z3, formula, constant(e, word_of(1)), constant(e, word_of(0)));
}

static bool is_fixed(Encoder *e, const Expr *expr) {
    // A reading of the clock also moves with the delays of earlier calls.
    return !(unknowns_in(e->unknowns, expr) & e->free) && !(expr->taint & TAINT_TIME && e->free & e->unknowns->delays &&
                                                            expr->op != OP_KECCAK256 && expr->op != EXPR_CONSTANT);
}

bool encode_is_open(Encoder *encoder, const Expr *expr) {
    return !is_fixed(encoder, expr);
}

static void restrict_range(Encoder *e, const Unknown *unknown, Z3_ast variable) {
    const Sandbox *sandbox = e->unknowns->problem->trace->sandbox;
    if (unknown->input.kind == INPUT_SENDER) {
        Z3_ast any = compare(e, Z3_mk_eq, variable, constant(e, unknown->value));
        FOR_EACH (sender, &sandbox->senders)
            any = Z3_mk_or(e->z3, 2, (Z3_ast[]){any, compare(e, Z3_mk_eq, variable, constant(e, *sender))});
        vector_push(&e->facts, any);
    } else if (unknown->type.members) {
        vector_push(&e->facts, compare(e, Z3_mk_bvult, variable, constant(e, word_of(unknown->type.members))));
    } else if (word_bit_length(unknown->most) < WORD_BITS) {
        vector_push(&e->facts, compare(e, Z3_mk_bvule, variable, constant(e, unknown->most)));
    }
}

static Z3_ast variable_of(Encoder *e, size_t index) {
    const Unknown *unknown = &e->unknowns->items[index];
    unsigned bits = unknown->type.bits;
    if (!e->variables[index]) {
        e->variables[index] = Z3_mk_const(e->z3, Z3_mk_int_symbol(e->z3, (int)index), Z3_mk_bv_sort(e->z3, bits));
        restrict_range(e, unknown, e->variables[index]);
    }
    Z3_ast variable = e->variables[index];
    if (bits == WORD_BITS) return variable;
    if (unknown->type.kind == ABI_INT) return Z3_mk_sign_ext(e->z3, WORD_BITS - bits, variable);
    if (unknown->type.kind != ABI_FIXED_BYTES) return variable;
    return Z3_mk_concat(e->z3, variable, resized(e, constant(e, word_of(0)), WORD_BITS - bits));
}

// What it read, with each free delay up to its own call exchanged for the variable.
static Z3_ast clock_reading(Encoder *e, const Expr *expr) {
    size_t call = problem_call_of(e->unknowns->problem, expr);
    Word base = expr->value;
    Z3_ast sum = constant(e, word_of(0));
    for (size_t i = 0; i < e->unknowns->count; i++) {
        const Unknown *delay = &e->unknowns->items[i];
        if (!(e->free >> i & 1) || delay->input.call > call ||
            delay->input.kind != (expr->op == OP_TIMESTAMP ? INPUT_TIME_DELAY : INPUT_BLOCK_DELAY))
            continue;
        base = word_sub(base, delay->value);
        sum = apply(e, Z3_mk_bvadd, sum, variable_of(e, i), 40);
    }
    return apply(e, Z3_mk_bvadd, sum, constant(e, base), MIN(MAX(word_bit_length(base), 40) + 1, WORD_BITS));
}

static Z3_ast words_equal(Encoder *e, const HashEquation *equation) {
    Z3_ast all = Z3_mk_true(e->z3);
    for (uint32_t i = 0; i < equation->hash->count; i++) {
        Z3_ast other = equation->other ? term_of(e, equation->other->in[i])
                                       : constant(e, word_at(equation->preimage, (size_t)i * WORD_SIZE));
        all = Z3_mk_and(e->z3, 2, (Z3_ast[]){all, compare(e, Z3_mk_eq, term_of(e, equation->hash->in[i]), other)});
    }
    return all;
}

// An operand that cannot be left open keeps its value.
static Word pinned(Encoder *e, const Expr *operand) {
    if (!is_fixed(e, operand))
        vector_push(&e->facts, compare(e, Z3_mk_eq, term_of(e, operand), constant(e, operand->value)));
    return operand->value;
}

static Z3_ast shifted_left(Encoder *e, Z3_ast term, uint64_t shift) {
    if (shift >= WORD_BITS) return constant(e, word_of(0));
    if (!shift) return term;
    Z3_ast wide = Z3_mk_concat(e->z3, term, resized(e, constant(e, word_of(0)), (unsigned)shift));
    return width_of(e, wide) > WORD_BITS ? resized(e, wide, WORD_BITS) : wide;
}

static Z3_ast shifted_right(Encoder *e, Z3_ast term, uint64_t shift) {
    unsigned width = width_of(e, term);
    return shift >= width ? constant(e, word_of(0)) : Z3_mk_extract(e->z3, width - 1, (unsigned)shift, term);
}

// The exponent, if the expression is a fixed power of two; else -1.
static int exponent_of(Encoder *e, const Expr *expr) {
    int exponent = (int)word_bit_length(expr->value) - 1;
    return exponent >= 0 && is_fixed(e, expr) && word_equal(expr->value, word_shl(word_of(1), (unsigned)exponent))
               ? exponent
               : -1;
}

static bool affords(Encoder *e, size_t gates) {
    bool fits = e->gates + gates <= e->gate_limit;
    e->gates += fits ? gates : 0;
    e->is_approximate |= !fits;
    return fits;
}

static Z3_ast product(Encoder *e, const Expr *expr, Z3_ast a, Z3_ast b) {
    for (size_t i = 0; i < 2; i++)
        if (exponent_of(e, expr->in[i]) >= 0) return shifted_left(e, i ? a : b, (unsigned)exponent_of(e, expr->in[i]));
    unsigned wa = width_of(e, a), wb = width_of(e, b);
    if (!affords(e, (size_t)wa * wb / 2)) return constant(e, expr->value);
    return apply(e, Z3_mk_bvmul, a, b, MIN(wa + wb, WORD_BITS));
}

static Z3_ast quotient(Encoder *e, const Expr *expr, Z3_ast a, Z3_ast b) {
    int exponent = exponent_of(e, expr->in[1]);
    if (exponent >= 0 && expr->op == OP_DIV) return shifted_right(e, a, (unsigned)exponent);
    if (exponent > 0 && expr->op == OP_MOD) return resized(e, a, (unsigned)exponent);
    bool is_signed = expr->op == OP_SDIV || expr->op == OP_SMOD;
    unsigned wa = width_of(e, a), wb = width_of(e, b), bits = is_signed ? WORD_BITS : MAX(wa, wb);
    Binary *divide = expr->op == OP_DIV    ? Z3_mk_bvudiv
                     : expr->op == OP_MOD  ? Z3_mk_bvurem
                     : expr->op == OP_SDIV ? Z3_mk_bvsdiv
                                           : Z3_mk_bvsrem;
    if (!affords(e, (size_t)bits * bits * 2)) return constant(e, expr->value);
    Z3_ast result =
        Z3_mk_ite(e->z3, is_zero(e, b), resized(e, constant(e, word_of(0)), bits), apply(e, divide, a, b, bits));
    return expr->op == OP_MOD ? resized(e, result, MIN(wa, wb)) : result;
}

// The sum or product has its full width, which may be more than a word's.
static Z3_ast modular(Encoder *e, const Expr *expr) {
    Z3_ast a = term_of(e, expr->in[0]), b = term_of(e, expr->in[1]), modulus = term_of(e, expr->in[2]);
    unsigned wa = width_of(e, a), wb = width_of(e, b), wm = width_of(e, modulus);
    unsigned bits = MAX(expr->op == OP_ADDMOD ? MAX(wa, wb) + 1 : wa + wb, wm);
    if (!affords(e, (size_t)bits * bits * 2)) return constant(e, expr->value);
    Z3_ast whole = apply(e, expr->op == OP_ADDMOD ? Z3_mk_bvadd : Z3_mk_bvmul, a, b, bits);
    Z3_ast rest = resized(e, apply(e, Z3_mk_bvurem, whole, modulus, bits), wm);
    return Z3_mk_ite(e->z3, is_zero(e, modulus), modulus, rest);
}

// `a * b / a == b` is how code checks a product, and is far cheaper to state as the product not wrapping.
static Z3_ast checked_product(Encoder *e, const Expr *expr) {
    for (size_t side = 0; side < 2; side++) {
        const Expr *division = expr->in[side];
        if (division->op != OP_DIV || division->in[0]->op != OP_MUL || word_is_zero(division->in[1]->value)) continue;
        const Expr *const *factors = division->in[0]->in;
        size_t first = word_equal(factors[0]->value, division->in[1]->value) ? 0 : 1;
        if (!word_equal(factors[first]->value, division->in[1]->value) ||
            !word_equal(factors[!first]->value, expr->in[!side]->value))
            continue;
        if (word_is_zero(expr->value)) return NULL;
        // Enough, though not necessary: the factors' lengths add up to a word.
        unsigned spare =
            (WORD_BITS - MIN(word_bit_length(factors[0]->value) + word_bit_length(factors[1]->value), WORD_BITS));
        Z3_ast holds[2];
        for (size_t i = 0; i < 2; i++) {
            unsigned share = is_fixed(e, factors[!i]) ? spare : is_fixed(e, factors[i]) ? 0 : spare / 2;
            holds[i] = is_zero(e, shifted_right(e, term_of(e, factors[i]), word_bit_length(factors[i]->value) + share));
        }
        return as_bit(e, Z3_mk_and(e->z3, 2, holds));
    }
    return NULL;
}

static Z3_ast binary(Encoder *e, const Expr *expr, Z3_ast a, Z3_ast b) {
    unsigned wa = width_of(e, a), wb = width_of(e, b), wider = MAX(wa, wb);
    switch (expr->op) {
    case OP_ADD: return apply(e, Z3_mk_bvadd, a, b, MIN(wider + 1, WORD_BITS));
    case OP_SUB: return apply(e, Z3_mk_bvsub, a, b, WORD_BITS);
    case OP_MUL: return product(e, expr, a, b);
    case OP_DIV ... OP_SMOD: return quotient(e, expr, a, b);
    case OP_LT: return as_bit(e, compare(e, Z3_mk_bvult, a, b));
    case OP_GT: return as_bit(e, compare(e, Z3_mk_bvugt, a, b));
    case OP_SLT: return as_bit(e, apply(e, Z3_mk_bvslt, a, b, MIN(wider + 1, WORD_BITS)));
    case OP_SGT: return as_bit(e, apply(e, Z3_mk_bvsgt, a, b, MIN(wider + 1, WORD_BITS)));
    case OP_EQ: return as_bit(e, compare(e, Z3_mk_eq, a, b));
    case OP_AND: return apply(e, Z3_mk_bvand, a, b, MIN(wa, wb));
    case OP_OR: return apply(e, Z3_mk_bvor, a, b, wider);
    case OP_XOR: return apply(e, Z3_mk_bvxor, a, b, wider);
    case OP_SHL:
        return is_fixed(e, expr->in[0]) ? shifted_left(e, b, word_clamp(expr->in[0]->value))
                                        : apply(e, Z3_mk_bvshl, b, a, WORD_BITS);
    case OP_SHR:
        return is_fixed(e, expr->in[0]) ? shifted_right(e, b, word_clamp(expr->in[0]->value))
                                        : apply(e, Z3_mk_bvlshr, b, a, wider);
    case OP_SAR: return apply(e, Z3_mk_bvashr, b, a, WORD_BITS);
    case OP_BYTE:
        return resized(e,
                       shifted_right(e, b,
                                     word_clamp(pinned(e, expr->in[0])) < WORD_SIZE
                                         ? 248 - 8 * expr->in[0]->value.limb[0]
                                         : WORD_BITS),
                       8);
    default: {
        unsigned bits = 8 * (unsigned)MIN(word_clamp(pinned(e, expr->in[0])), WORD_SIZE - 1) + 8;
        return Z3_mk_sign_ext(e->z3, WORD_BITS - bits, resized(e, b, bits));
    }
    }
}

static Z3_ast build(Encoder *e, const Expr *expr) {
    HashEquation equation;
    if (unknowns_hash_equation(e->unknowns, expr, &equation)) {
        Z3_ast equal = words_equal(e, &equation);
        return as_bit(e, expr->op == OP_EQ ? equal : Z3_mk_not(e->z3, equal));
    }
    Z3_ast shortcut = expr->op == OP_EQ ? checked_product(e, expr) : NULL;
    if (shortcut) return shortcut;
    if (expr->op == OP_TIMESTAMP || expr->op == OP_NUMBER) return clock_reading(e, expr);
    if (!expr->count) {
        UnknownSet own = unknowns_in(e->unknowns, expr) & e->free;
        return own ? variable_of(e, (size_t)__builtin_ctzll(own)) : constant(e, expr->value);
    }
    switch (expr->op) {
    case OP_SLOAD:
    case EXPR_REPLY:
    case EXPR_CHOSEN: return term_of(e, expr->in[0]);
    case OP_ISZERO: return as_bit(e, is_zero(e, term_of(e, expr->in[0])));
    case OP_NOT: return Z3_mk_bvnot(e->z3, resized(e, term_of(e, expr->in[0]), WORD_BITS));
    case OP_ADDMOD:
    case OP_MULMOD: return modular(e, expr);
    case OP_EXP:
    case OP_CLZ:
        for (uint32_t i = 0; i < expr->count; i++) pinned(e, expr->in[i]);
        return constant(e, expr->value);
    default: {
        Z3_ast a = term_of(e, expr->in[0]);
        return binary(e, expr, a, term_of(e, expr->in[1]));
    }
    }
}

static Z3_ast term_of(Encoder *e, const Expr *expr) {
    const MapValue *known = map_find(&e->terms, (uintptr_t)expr);
    if (known) return known->pointer;
    for (uint32_t i = 0; expr->op == OP_KECCAK256 && i < expr->count; i++) pinned(e, expr->in[i]);
    Z3_ast term = is_fixed(e, expr) ? constant(e, expr->value) : build(e, expr);
    return map_at(&e->terms, (uintptr_t)expr)->pointer = term;
}

Z3_ast encode_truth(Encoder *encoder, const Expr *expr) {
    return Z3_mk_not(encoder->z3, is_zero(encoder, term_of(encoder, expr)));
}

Z3_ast encode_unchanged(Encoder *encoder, const Expr *key) {
    Z3_ast term = term_of(encoder, key);
    return is_fixed(encoder, key) ? NULL : compare(encoder, Z3_mk_eq, term, constant(encoder, key->value));
}

bool encode_read(Encoder *encoder, Z3_model model, size_t unknown, Word *word) {
    Z3_context z3 = encoder->z3;
    Z3_ast value;
    if (!encoder->variables[unknown] || !Z3_model_eval(z3, model, variable_of(encoder, unknown), false, &value))
        return false;
    return Z3_is_numeral_ast(z3, value) && word_parse(word, Z3_get_numeral_string(z3, value));
}
