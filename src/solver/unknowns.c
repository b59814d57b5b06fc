#include "solver/unknowns.h"

#include "solver/lengths.h"
#include "subject/tree.h"

void unknowns_free(Unknowns *unknowns) {
    map_free(&unknowns->sets);
    inputs_free(&unknowns->inputs);
}

static bool are_at_one_place(const Input *a, const Input *b) {
    return a->call == b->call && a->node == b->node && a->kind == b->kind && a->place == b->place;
}

static UnknownSet add(Unknowns *u, Unknown unknown) {
    size_t index = 0;
    unknown.input.type = NULL;
    while (index < u->count && !are_at_one_place(&u->items[index].input, &unknown.input)) index++;
    if (index == UNKNOWN_LIMIT) return 0;
    if (index == u->count) u->items[u->count++] = unknown;
    if (unknown.input.kind == INPUT_SENDER) u->senders |= 1ull << index;
    if (unknown.input.kind >= INPUT_TIME_DELAY) u->delays |= 1ull << index;
    return 1ull << index;
}

// True if the expression, which has no operands, reads the input.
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

static Word most_of(const Rules *rules, const Input *input) {
    if (input->kind == INPUT_VALUE) return rules->max_value;
    if (input->kind < INPUT_TIME_DELAY || rules->waits_for_dates) return WORD_MAX;
    return word_of(input->kind == INPUT_TIME_DELAY ? rules->max_time_delay : rules->max_block_delay);
}

// Of the words that are no input, some are lengths. The others are offsets, which stay as they are.
static UnknownSet of_length(Unknowns *u, const Expr *expr, size_t call) {
    const Call *root = &u->problem->sequence.items[call];
    size_t most = expr->node < tree_size(root) ? lengths_limit_at(tree_call(root, expr->node), expr->place) : 0;
    if (!most) return 0;
    Input input = {(uint32_t)call, expr->node, INPUT_ARGUMENT, expr->place, WORD_SIZE, NULL};
    UnknownSet set = add(u, (Unknown){input, {.kind = ABI_UINT, .bits = 32}, expr->value, word_of(most)});
    u->lengths |= set;
    return set;
}

static UnknownSet of_leaf(Unknowns *u, const Expr *expr) {
    const Problem *problem = u->problem;
    Sequence sequence = problem->sequence;
    const Subject *subject = problem->trace->sandbox->subject;
    size_t call = problem_call_of(problem, expr);
    bool is_of_check = expr->transaction > problem->trace->transaction - problem->checks;
    if (expr->op == OP_CALLDATASIZE || (is_of_check && !(expr->taint & TAINT_TIME))) return 0;
    inputs_list(&u->inputs, subject, sequence, call, INPUT_BLOCK_DELAY);
    FOR_EACH (input, &u->inputs) {
        if (!reads(expr, sequence, input)) continue;
        Unknown unknown = {*input, *input->type,
                           input->kind >= INPUT_TIME_DELAY ? input_get(sequence, input) : expr->value,
                           most_of(&subject->rules, input)};
        if (abi_is_byte_string(input->type)) {
            unknown.input.place = expr->place;
            unknown.input.size = MIN(input->place + input->size - expr->place, WORD_SIZE);
            unknown.type = (AbiType){.kind = ABI_FIXED_BYTES, .bits = 8 * unknown.input.size};
        }
        return add(u, unknown);
    }
    return expr->op == EXPR_ARGUMENT ? of_length(u, expr, call) : 0;
}

const Expr *unknowns_origin(const Expr *expr) {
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
    const Expr *a = unknowns_origin(expr->in[0]), *b = unknowns_origin(expr->in[1]);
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
