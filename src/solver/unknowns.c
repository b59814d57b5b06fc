#include "solver/unknowns.h"

void unknowns_free(Unknowns *unknowns) {
    map_free(&unknowns->sets);
    inputs_free(&unknowns->inputs);
}

static UnknownSet add(Unknowns *u, Unknown unknown) {
    size_t index = 0;
    unknown.input.type = NULL;
    while (index < u->count && memcmp(&u->items[index].input, &unknown.input, offsetof(Input, size)) != 0) index++;
    if (index == UNKNOWN_LIMIT) return 0;
    if (index == u->count) u->items[u->count++] = unknown;
    if (unknown.input.kind >= INPUT_TIME_DELAY) u->delays |= 1ull << index;
    return 1ull << index;
}

// True if the expression, which has no operands, reads the input. Offsets and lengths are none: changing one would
// move everything after it.
static bool reads(const Expr *expr, Sequence sequence, const Input *input) {
    switch (input->kind) {
    case INPUT_ARGUMENT:
        return expr->op == EXPR_ARGUMENT && expr->node == input->node && expr->place - input->place < input->size &&
               (expr->place - input->place) % WORD_SIZE == 0;
    case INPUT_REPLY: return expr->op == EXPR_REPLY && word_equal(input_get(sequence, input), expr->value);
    case INPUT_VALUE: return expr->op == OP_CALLVALUE && expr->node == input->node;
    case INPUT_SENDER:
        return (expr->op == OP_CALLER || expr->op == OP_ORIGIN) && !sequence.items[input->call].relayed &&
               word_equal(input_get(sequence, input), expr->value);
    default: return expr->op == (input->kind == INPUT_TIME_DELAY ? OP_TIMESTAMP : OP_NUMBER);
    }
}

static UnknownSet of_leaf(Unknowns *u, const Expr *expr) {
    const Problem *problem = u->problem;
    Sequence sequence = problem->sequence;
    inputs_list(&u->inputs, problem->trace->sandbox->subject, sequence,
                sequence.count - 1 - (problem->trace->transaction - expr->transaction), INPUT_BLOCK_DELAY);
    FOR_EACH (input, &u->inputs) {
        if (!reads(expr, sequence, input)) continue;
        Unknown unknown = {*input, *input->type,
                           input->kind >= INPUT_TIME_DELAY ? input_get(sequence, input) : expr->value};
        if (abi_is_byte_string(input->type)) {
            unknown.input.place = expr->place;
            unknown.input.size = MIN(input->place + input->size - expr->place, WORD_SIZE);
            unknown.type = (AbiType){.kind = ABI_FIXED_BYTES, .bits = 8 * unknown.input.size};
        }
        return add(u, unknown);
    }
    return 0;
}

// Past what only passes a word along.
static const Expr *origin_of(const Expr *expr) {
    for (;;) {
        bool is_masked = expr->op == OP_AND &&
                         (word_equal(expr->in[0]->value, WORD_MAX) || word_equal(expr->in[1]->value, WORD_MAX));
        if (is_masked)
            expr = expr->in[word_equal(expr->in[0]->value, WORD_MAX)];
        else if (expr->count && (expr->op == OP_SLOAD || expr->op == EXPR_REPLY || expr->op == EXPR_CHOSEN))
            expr = expr->in[0];
        else
            return expr;
    }
}

static bool is_whole_hash(const Expr *expr) {
    return expr->op == OP_KECCAK256 && expr->place <= expr->count * WORD_SIZE;
}

bool unknowns_hash_equation(const Unknowns *u, const Expr *expr, HashEquation *equation) {
    if (expr->op != OP_EQ && expr->op != OP_SUB && expr->op != OP_XOR) return false;
    const Expr *a = origin_of(expr->in[0]), *b = origin_of(expr->in[1]);
    *equation = (HashEquation){.hash = is_whole_hash(a) ? a : b};
    if (!is_whole_hash(equation->hash)) return false;
    const Expr *other = equation->hash == a ? b : a;
    if (is_whole_hash(other)) {
        equation->other = other;
        return other->place == equation->hash->place;
    }
    const Preimage *preimage =
        other->op == EXPR_CONSTANT ? preimages_find(&u->problem->trace->preimages, other->value) : NULL;
    if (preimage) equation->preimage = preimage->input;
    return preimage && preimage->input.size == equation->hash->place;
}

static UnknownSet of_operands(Unknowns *u, const Expr *expr) {
    UnknownSet set = 0;
    bool first_only = expr->op == OP_SLOAD || expr->op == EXPR_CHOSEN;
    for (uint32_t i = 0; i < (first_only ? 1 : expr->count); i++) set |= unknowns_in(u, expr->in[i]);
    return set;
}

UnknownSet unknowns_in(Unknowns *u, const Expr *expr) {
    if (expr->op == EXPR_CONSTANT || expr->op == OP_KECCAK256) return 0;
    const MapValue *known = map_find(&u->sets, (uintptr_t)expr);
    if (known) return known->number;
    HashEquation equation;
    UnknownSet set;
    if (unknowns_hash_equation(u, expr, &equation))
        set = of_operands(u, equation.hash) | (equation.other ? of_operands(u, equation.other) : 0);
    else
        set = expr->count ? of_operands(u, expr) : of_leaf(u, expr);
    return map_at(&u->sets, (uintptr_t)expr)->number = set;
}

Sequence unknowns_copy_sequence(const Unknowns *unknowns, Arena *arena) {
    Sequence given = unknowns->problem->sequence;
    return (Sequence){ARENA_COPY_ITEMS(arena, given), given.count};
}

void unknown_set(const Unknown *unknown, Arena *arena, Sequence sequence, Word value) {
    Input input = unknown->input;
    input.type = &unknown->type;
    if (!word_equal(value, unknown->value)) input_set(arena, sequence, &input, value);
}
