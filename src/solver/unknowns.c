#include "solver/unknowns.h"

enum { VALUE_BITS = 95, DELAY_BITS = 31 };

void unknowns_free(Unknowns *unknowns) {
    map_free(&unknowns->sets);
    vector_free(&unknowns->leaves);
}

static UnknownSet add(Unknowns *u, Unknown unknown) {
    size_t index = 0;
    while (index < u->count && (u->items[index].kind != unknown.kind || u->items[index].call != unknown.call ||
                                u->items[index].place != unknown.place))
        index++;
    if (index == UNKNOWN_LIMIT) return 0;
    if (index == u->count) u->items[u->count++] = unknown;
    if (unknown.kind >= UNKNOWN_TIME) u->delays |= 1ull << index;
    return 1ull << index;
}

static AbiType number_of(unsigned bits) {
    return (AbiType){.kind = ABI_UINT, .bits = bits};
}

// Offsets and lengths stay as they are: changing one would move everything after it.
static UnknownSet add_argument(Unknowns *u, uint32_t index, const Expr *expr) {
    const Call *call = &u->problem->sequence.items[index];
    abi_find_leaves(&u->leaves, call->function->abi->inputs, call_arguments(call));
    FOR_EACH (leaf, &u->leaves) {
        if (expr->place < leaf->offset || expr->place - leaf->offset >= leaf->size) continue;
        unsigned size = MIN(leaf->offset + leaf->size - expr->place, WORD_SIZE);
        AbiType type = abi_is_scalar(leaf->type) ? *leaf->type : (AbiType){.kind = ABI_FIXED_BYTES, .bits = 8 * size};
        return add(u, (Unknown){UNKNOWN_ARGUMENT, index, expr->place, type, expr->value});
    }
    return 0;
}

// Replies are asked for in order, so the one that gave this word is found by its value.
static UnknownSet add_reply(Unknowns *u, uint32_t index, const Expr *expr) {
    Replies replies = u->problem->sequence.items[index].replies;
    for (uint32_t i = 0; i < replies.count; i++)
        if (replies.items[i].kind == REPLY_DATA && word_equal(replies.items[i].word, expr->value))
            return add(u, (Unknown){UNKNOWN_REPLY, index, i, number_of(WORD_BITS), expr->value});
    return 0;
}

static UnknownSet add_delay(Unknowns *u, uint32_t index, UnknownKind kind) {
    const Call *call = &u->problem->sequence.items[index];
    const Rules *rules = &u->problem->trace->sandbox->subject->rules;
    if (call->function->opens || !(kind == UNKNOWN_TIME ? rules->max_time_delay : rules->max_block_delay)) return 0;
    return add(u, (Unknown){kind, index, 0, number_of(DELAY_BITS),
                            word_of(kind == UNKNOWN_TIME ? call->time_delay : call->block_delay)});
}

static UnknownSet of_leaf(Unknowns *u, const Expr *expr) {
    const Problem *problem = u->problem;
    uint32_t index = (uint32_t)problem->sequence.count - 1 - (problem->trace->transaction - expr->transaction);
    const Call *call = &problem->sequence.items[index];
    bool takes_value =
        call->function->abi->mutability == ABI_PAYABLE && rules_send_value(&problem->trace->sandbox->subject->rules);
    switch (expr->op) {
    case EXPR_ARGUMENT: return add_argument(u, index, expr);
    case EXPR_REPLY: return add_reply(u, index, expr);
    case OP_CALLVALUE:
        return takes_value ? add(u, (Unknown){UNKNOWN_VALUE, index, 0, number_of(VALUE_BITS), expr->value}) : 0;
    case OP_ORIGIN:
    case OP_CALLER:
        if (call->function->opens || call->relayed || !word_equal(expr->value, call->sender)) return 0;
        return add(u, (Unknown){UNKNOWN_SENDER, index, 0, number_of(8 * ADDRESS_SIZE), expr->value});
    case OP_TIMESTAMP: return add_delay(u, index, UNKNOWN_TIME);
    case OP_NUMBER: return add_delay(u, index, UNKNOWN_BLOCKS);
    default: return 0;
    }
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
    Call *call = &sequence.items[unknown->call];
    switch (unknown->kind) {
    case UNKNOWN_ARGUMENT: word_store(call_edit_arguments(arena, call, unknown->place), value); break;
    case UNKNOWN_REPLY: call_edit_reply(arena, call, unknown->place)->word = value; break;
    case UNKNOWN_VALUE: call->value = value; break;
    case UNKNOWN_SENDER: call->sender = value; break;
    case UNKNOWN_TIME: call->time_delay = (uint32_t)value.limb[0]; break;
    case UNKNOWN_BLOCKS: call->block_delay = (uint32_t)value.limb[0]; break;
    }
}
