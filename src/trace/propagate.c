// What each instruction does to the shadows.
#include "evm/wrap.h"
#include "trace/shadow.h"

enum { HASHED_WORD_LIMIT = 16, HOUR = 3600, DRAW_DEPTH = 6 };

// An instruction that has just run, with the shadows of its operands.
typedef struct ShadowedStep {
    Trace *trace;
    const Frame *frame;
    ShadowFrame *top;
    const Step *step;
    const Expr *in[OPERAND_LIMIT];
} ShadowedStep;

static uint64_t operand(const ShadowedStep *f, size_t index) {
    return word_clamp(f->step->in[index]);
}

static uint8_t wrap_of_cut(const Expr *cut) {
    Word out;
    const Expr *first = cut->in[0], *second = cut->in[1];
    if (cut->op == OP_SIGNEXTEND)
        return second->op < EXPR_CONSTANT && opcode_can_wrap((uint8_t)second->op)
                   ? (uint8_t)wrap_SIGNEXTEND(&out, first->value, second->value)
                   : 0;
    const Expr *mask = first->op == EXPR_CONSTANT ? first : second, *number = mask == first ? second : first;
    bool is_cut = mask->op == EXPR_CONSTANT && mask_width(mask->value) && number->op < EXPR_CONSTANT &&
                  opcode_can_wrap((uint8_t)number->op);
    return is_cut ? (uint8_t)wrap_AND(&out, mask->value, number->value) : 0;
}

static uint8_t wrap_of(const Expr *expr) {
    Word out, a = expr->in[0]->value, b = expr->count > 1 ? expr->in[1]->value : a;
    switch (expr->op) {
    case OP_ADD:
        if (expr->in[0]->op == EXPR_CONSTANT && is_small_negative(a)) return (uint8_t)wrap_SUB(&out, b, word_negate(a));
        if (expr->in[1]->op == EXPR_CONSTANT && is_small_negative(b)) return (uint8_t)wrap_SUB(&out, a, word_negate(b));
        return (uint8_t)wrap_ADD(&out, a, b);
    case OP_SUB: return (uint8_t)wrap_SUB(&out, a, b);
    case OP_MUL: return (uint8_t)wrap_MUL(&out, a, b);
    case OP_AND:
    case OP_SIGNEXTEND: return wrap_of_cut(expr);
    default: return 0;
    }
}

// A small field of a packed slot is masked too, but it is not cut from the time itself.
static bool is_remainder_mask(uint64_t mask, const Expr *number) {
    bool is_time =
        number->op == OP_TIMESTAMP || number->op == OP_NUMBER || number->op == OP_ADD || number->op == OP_SUB;
    return is_time && mask < HOUR && !(mask & (mask + 1));
}

// The time modulo whole hours is the time of day or week. Any other remainder of it is a throw of the dice.
static bool draws_lots(const ShadowedStep *f) {
    // Optimisers turn a remainder by a power of two into a mask.
    for (size_t i = 0; f->step->opcode == OP_AND && i < 2; i++)
        if (taint_of(f->in[i]) & TAINT_TIME && !f->in[!i] && is_remainder_mask(operand(f, !i), f->in[i])) return true;
    if (f->step->opcode != OP_MOD || !(taint_of(f->in[0]) & TAINT_TIME)) return false;
    return operand(f, 1) < HOUR ? true : operand(f, 1) % HOUR != 0 && !f->in[1];
}

static const Expr *compute(const ShadowedStep *f, size_t count) {
    if (!f->in[0] && !f->in[1] && !f->in[2]) return NULL;
    Expr *expr = shadow_apply(f->trace, f->step->opcode, f->step->out, count, f->in, f->step->in);
    if (!expr) return NULL;
    expr->wrap = wrap_of(expr);
    expr->taint |= (expr->wrap ? TAINT_WRAP : 0) | (draws_lots(f) ? TAINT_ENTROPY : 0);
    return expr;
}

static const Expr *hash(const ShadowedStep *f) {
    uint64_t offset = operand(f, 0), size = operand(f, 1);
    if (!size) return NULL;
    Bytes input = {f->frame->memory + offset, size};
    preimages_add(&f->trace->preimages, f->step->out, input);
    if (!shadow_find(&f->top->memory, offset, size, ~0u)) return NULL;
    const Expr *words[HASHED_WORD_LIMIT];
    Word values[HASHED_WORD_LIMIT];
    size_t count = MIN((size_t)words_in(size), HASHED_WORD_LIMIT);
    // The last word must not take in what lies after the input.
    ShadowBytes within = {.items = f->top->memory.items, .count = MIN(f->top->memory.count, offset + size)};
    for (size_t i = 0; i < count; i++) {
        values[i] = word_at(input, i * WORD_SIZE);
        words[i] = shadow_load(f->trace, &within, offset + i * WORD_SIZE, values[i]);
    }
    Expr *expr = shadow_apply(f->trace, OP_KECCAK256, f->step->out, count, words, values);
    if (!expr) return NULL;
    expr->place = (uint32_t)size;
    expr->taint = (expr->taint & ~TAINT_WRAP) | (expr->taint & TAINT_TIME ? TAINT_ENTROPY : 0);
    return expr;
}

static Slot *slot_of(const ShadowedStep *f) {
    bool is_transient = f->step->opcode == OP_TLOAD || f->step->opcode == OP_TSTORE;
    return state_find_slot(&f->trace->sandbox->vm->state, f->frame->message.recipient, &f->step->in[0], is_transient);
}

// `value`, as the outcome of a choice that a block value had a part in.
static const Expr *chosen_by(const ShadowedStep *f, const Expr *value, Word word, const Expr *choice) {
    Expr *chosen = choice ? shadow_apply(f->trace, EXPR_CHOSEN, word, 2, (const Expr *[]){value, choice},
                                         (Word[]){word, choice->value})
                          : NULL;
    if (!chosen) return value;
    chosen->taint = (uint16_t)(taint_of(value) | (choice->taint & TAINT_BLOCK));
    return chosen;
}

// True for the key of an element that is picked by lot, as in `players[random % count]`.
static bool is_drawn(const Expr *key, int depth) {
    if (!(taint_of(key) & TAINT_ENTROPY) || !depth) return false;
    for (uint32_t i = 0; i < key->count; i++)
        if (key->op == OP_MOD || is_drawn(key->in[i], depth - 1)) return true;
    return false;
}

static const Expr *load(const ShadowedStep *f) {
    const Slot *slot = slot_of(f);
    const MapValue *known = map_find(&f->trace->shadow->storage, (uintptr_t)slot);
    const Expr *stored = known ? known->pointer : NULL;
    if (stored && !word_equal(stored->value, f->step->out)) stored = NULL; // something else has written since
    Expr *expr = shadow_apply(f->trace, OP_SLOAD, f->step->out, 2, (const Expr *[]){stored, f->in[0]},
                              (Word[]){f->step->out, f->step->in[0]});
    // A key chooses the value but is no part of it, except that `allowed[tx.origin]` is a check on the origin.
    if (expr) expr->taint = (uint16_t)(TAINT_STORAGE | taint_of(stored) | (taint_of(f->in[0]) & TAINT_ORIGIN));
    Event *event = shadow_event(f->trace, f->frame, EVENT_LOAD, f->in[0], expr);
    if (event) event->slot = slot;
    if (event && expr) expr->place = (uint32_t)f->trace->events.count;
    if (!is_drawn(f->in[0], DRAW_DEPTH)) return expr;
    Word keys[] = {f->step->in[0], f->step->in[0]};
    return chosen_by(f, expr, f->step->out,
                     shadow_apply(f->trace, OP_EQ, word_of(1), 2, (const Expr *[]){f->in[0], NULL}, keys));
}

static void store(const ShadowedStep *f) {
    Shadow *shadow = f->trace->shadow;
    const Slot *slot = slot_of(f);
    const Expr *value = f->in[1];
    Event *event = shadow_event(f->trace, f->frame, EVENT_STORE, f->in[0], value);
    if (event) {
        event->slot = slot;
        event->word = f->step->in[1];
    }
    value = chosen_by(f, value, f->step->in[1], shadow->choice);
    MapValue *known = map_at(&shadow->storage, (uintptr_t)slot);
    vector_push(&shadow->journal, (ShadowStore){slot, known->pointer, event ? f->trace->events.count : 0});
    known->pointer = (void *)value;
}

static void branch(const ShadowedStep *f) {
    const Expr *condition = f->in[1];
    const Branch *watched = f->trace->watched;
    if (!condition && watched && watched->pc == f->step->pc && watched->family == f->frame->code->family)
        condition = shadow_leaf(f->trace, EXPR_CONSTANT, f->step->in[1], 0, 0);
    Event *event = condition ? shadow_event(f->trace, f->frame, EVENT_BRANCH, NULL, condition) : NULL;
    if (!event) return;
    event->family = f->frame->code->family;
    event->pc = f->step->pc;
    if (condition->taint & TAINT_ENTROPY && !f->trace->shadow->is_generated) f->trace->shadow->choice = condition;
}

static void note_output(const ShadowedStep *f, size_t offset_operand) {
    const Expr *reply =
        shadow_find(&f->top->memory, operand(f, offset_operand), operand(f, offset_operand + 1), TAINT_REPLY);
    if (reply) shadow_event(f->trace, f->frame, EVENT_OUTPUT, NULL, reply);
}

static void note_log(const ShadowedStep *f) {
    note_output(f, 0);
    for (int i = 2; i < OPERAND_LIMIT; i++)
        if (taint_of(f->in[i]) & TAINT_REPLY) shadow_event(f->trace, f->frame, EVENT_OUTPUT, NULL, f->in[i]);
}

static const Expr *finish_call(const ShadowedStep *f) {
    uint8_t opcode = f->step->opcode;
    size_t output = opcode == OP_CALL || opcode == OP_CALLCODE ? 5 : 4;
    shadow_copy(&f->top->memory, operand(f, output), &f->top->returned, 0,
                MIN(operand(f, output + 1), f->frame->returned.size));
    return f->trace->shadow->flag;
}

static const Expr *source(const ShadowedStep *f, unsigned taint) {
    return shadow_leaf(f->trace, f->step->opcode, f->step->out, taint, 0);
}

// The shadow of what the instruction pushes.
static const Expr *perform(const ShadowedStep *f) {
    ShadowFrame *top = f->top;
    const Step *step = f->step;
    bool addresses_memory = step->opcode == OP_MLOAD || step->opcode == OP_MSTORE;
    if (addresses_memory && taint_of(f->in[0]) & TAINT_WRAP)
        shadow_event(f->trace, f->frame, EVENT_INDEX, f->in[0], NULL);
    switch (step->opcode) {
    case OP_EXP: return compute(f, 2);
    case OP_KECCAK256: return hash(f);
    case OP_CALLER: return top->sender;
    case OP_CALLVALUE: return top->value;
    case OP_ORIGIN: return source(f, TAINT_ORIGIN);
    case OP_TIMESTAMP:
    case OP_NUMBER: return source(f, TAINT_TIME);
    case OP_BLOCKHASH:
    case OP_COINBASE:
    case OP_PREVRANDAO:
    case OP_GASLIMIT: return source(f, TAINT_ENTROPY);
    case OP_BALANCE:
    case OP_SELFBALANCE: return source(f, TAINT_BALANCE);
    case OP_CALLDATASIZE: return f->trace->watched ? source(f, TAINT_SIZE) : NULL;
    case OP_CALLDATALOAD: return shadow_load(f->trace, &top->input, operand(f, 0), step->out);
    case OP_MLOAD: return shadow_load(f->trace, &top->memory, operand(f, 0), step->out);
    case OP_SLOAD:
    case OP_TLOAD: return load(f);
    case OP_CALL:
    case OP_CALLCODE:
    case OP_DELEGATECALL:
    case OP_STATICCALL: return finish_call(f);
    case OP_MSTORE: shadow_store(&top->memory, operand(f, 0), f->in[1], WORD_SIZE); break;
    case OP_MSTORE8: shadow_store(&top->memory, operand(f, 0), f->in[1], 1); break;
    case OP_CALLDATACOPY: shadow_copy(&top->memory, operand(f, 0), &top->input, operand(f, 1), operand(f, 2)); break;
    case OP_RETURNDATACOPY:
        shadow_copy(&top->memory, operand(f, 0), &top->returned, operand(f, 1), operand(f, 2));
        break;
    case OP_MCOPY: shadow_copy(&top->memory, operand(f, 0), &top->memory, operand(f, 1), operand(f, 2)); break;
    case OP_EXTCODECOPY: shadow_copy(&top->memory, operand(f, 1), NULL, 0, operand(f, 3)); break;
    case OP_CODECOPY:
        // A constructor's arguments follow its code, and are its frame's input here.
        shadow_copy(&top->memory, operand(f, 0),
                    top->site.in_creation && operand(f, 1) >= top->code_size ? &top->input : NULL,
                    operand(f, 1) - top->code_size, operand(f, 2));
        break;
    case OP_SSTORE:
    case OP_TSTORE: store(f); break;
    case OP_JUMPI: branch(f); break;
    case OP_LOG0 ... OP_LOG4: note_log(f); break;
    case OP_RETURN:
    case OP_REVERT:
        shadow_copy(&top->output, 0, &top->memory, operand(f, 0), operand(f, 1));
        if (!f->frame->depth) note_output(f, 0);
        break;
    default: break;
    }
    return NULL;
}

void propagate(Trace *trace, const Frame *frame, const Step *step) {
    ShadowFrame *top = trace->shadow->frames.items[frame->depth];
    const Expr **above = top->stack + step->height;
    uint8_t opcode = step->opcode;
    if (opcode_is_push(opcode)) {
        *above = NULL;
    } else if (opcode_is_dup(opcode)) {
        *above = above[OP_DUP1 - 1 - opcode];
    } else if (opcode_is_swap(opcode)) {
        const Expr *deep = above[OP_SWAP1 - 2 - opcode];
        above[OP_SWAP1 - 2 - opcode] = above[-1];
        above[-1] = deep;
    } else if (opcode != OP_POP && opcode != OP_JUMP && opcode != OP_JUMPDEST) {
        const OpcodeInfo *info = &OPCODE_ROWS[opcode];
        ShadowedStep f = {trace, frame, top, step, {0}};
        for (int i = 0; i < info->pops; i++) f.in[i] = above[-1 - i];
        const Expr *out = info->class == CLASS_PURE ? compute(&f, info->pops) : perform(&f);
        if (info->pushes) above[-info->pops] = out;
    }
}
