#include "trace/expr.h"

#include "evm/keccak.h"
#include "evm/stepper.h"

typedef struct Evaluator {
    const Substitution *substitution;
    Map known; // the tree shares its parts
    Arena arena;
} Evaluator;

static Word evaluate(Evaluator *e, const Expr *expr);

static Word evaluate_hash(Evaluator *e, const Expr *expr) {
    uint8_t *input = arena_take(&e->arena, (size_t)expr->count * WORD_SIZE);
    bool has_changed = false;
    for (size_t i = 0; i < expr->count; i++) {
        Word word = evaluate(e, expr->in[i]);
        has_changed |= !word_equal(word, expr->in[i]->value);
        word_store(input + i * WORD_SIZE, word);
    }
    return has_changed ? keccak((Bytes){input, MIN(expr->place, expr->count * WORD_SIZE)}) : expr->value;
}

static Word compute(Evaluator *e, const Expr *expr) {
    if (!expr->count) return expr->value;
    if (expr->op == OP_KECCAK256) return evaluate_hash(e, expr);
    Word in[3] = {evaluate(e, expr->in[0])};
    if (expr->op == OP_SLOAD || expr->op == EXPR_REPLY) return in[0];
    for (uint32_t i = 1; i < expr->count; i++) in[i] = evaluate(e, expr->in[i]);
    if (expr->op != EXPR_CHOSEN) return opcode_compute((uint8_t)expr->op, in);
    return word_is_zero(in[1]) == word_is_zero(expr->in[1]->value) ? in[0] : word_of(word_is_zero(in[0]));
}

static Word evaluate(Evaluator *e, const Expr *expr) {
    if (!(expr->taint & e->substitution->taint)) return expr->value;
    const MapValue *known = map_find(&e->known, (uintptr_t)expr);
    if (known) return *(const Word *)known->pointer;
    Word value;
    if (!e->substitution->replace(e->substitution, expr, &value)) value = compute(e, expr);
    map_at(&e->known, (uintptr_t)expr)->pointer = arena_copy(&e->arena, &value, sizeof value);
    return value;
}

Word expr_evaluate(const Expr *expr, const Substitution *substitution) {
    Evaluator evaluator = {.substitution = substitution};
    Word value = evaluate(&evaluator, expr);
    map_free(&evaluator.known);
    arena_free(&evaluator.arena);
    return value;
}

const Expr *expr_tainted_operand(const Expr *expr, unsigned taint) {
    for (uint32_t i = 0; i < expr->count; i++)
        if (expr->in[i]->taint & taint) return expr->in[i];
    return NULL;
}
