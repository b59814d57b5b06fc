#include "solver/products.h"

enum { REMAINDER_DEPTH = 5 };

// Every way of doing it first takes the remainder away, so the operands are those of a MULMOD not far below.
static bool find_remainder(const Expr *expr, Word quotient, const Expr *parts[3], int depth) {
    const Expr *const *in = expr->in;
    if (expr->op == OP_MULMOD && word_equal(word_mul_div(in[0]->value, in[1]->value, in[2]->value), quotient)) {
        for (size_t i = 0; i < 3; i++) parts[i] = in[i];
        return true;
    }
    for (uint32_t i = 0; depth && expr->op <= OP_SAR && i < expr->count; i++)
        if (find_remainder(in[i], quotient, parts, depth - 1)) return true;
    return false;
}

bool product_is_long_division(const Expr *expr, const Expr *parts[3]) {
    return expr->op == OP_MUL && expr->is_modular && expr->wrap && !word_is_zero(expr->value) &&
           find_remainder(expr, expr->value, parts, REMAINDER_DEPTH);
}

bool product_is_divided(const Expr *expr, const Expr *parts[3]) {
    if (expr->op != OP_DIV || expr->in[0]->op != OP_MUL || expr->in[0]->is_generated) return false;
    parts[0] = expr->in[0]->in[0];
    parts[1] = expr->in[0]->in[1];
    parts[2] = expr->in[1];
    return word_equal(word_mul_div(parts[0]->value, parts[1]->value, parts[2]->value), expr->value);
}

static bool are_same(const Expr *a, const Expr *b) {
    return a == b || (a->op == EXPR_CONSTANT && b->op == EXPR_CONSTANT && word_equal(a->value, b->value));
}

bool product_tests_width(const Expr *expr) {
    if (expr->op == OP_MULMOD) return word_equal(expr->in[2]->value, WORD_MAX);
    for (size_t side = 0; expr->op == OP_EQ && !expr->is_generated && side < 2; side++) {
        const Expr *quotient = expr->in[side];
        if (quotient->op != OP_DIV || quotient->in[0]->op != OP_MUL) continue;
        const Expr *const *factors = quotient->in[0]->in;
        for (size_t i = 0; i < 2; i++)
            if (are_same(factors[i], quotient->in[1]) && are_same(factors[!i], expr->in[!side])) return true;
    }
    return false;
}
