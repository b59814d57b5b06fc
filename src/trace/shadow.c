#include "trace/shadow.h"

// Past these, words lose their shadow or its history, so that any call costs bounded time and memory.
enum { ARENA_LIMIT = 24 << 20, MEMORY_LIMIT = 1 << 17, EVENT_LIMIT = 1 << 16, DEPTH_OF_EXPR_LIMIT = 600 };

// The room for memory halves every few calls deep, or a recursion would take gigabytes.
ShadowFrame *shadow_frame_new(uint32_t depth) {
    enum { DEPTH_PER_HALVING = 4, HALVING_LIMIT = 7 };
    ShadowFrame *frame = NEW(ShadowFrame);
    frame->input.limit = frame->memory.limit = frame->returned.limit = frame->output.limit =
        MEMORY_LIMIT >> MIN(depth / DEPTH_PER_HALVING, HALVING_LIMIT);
    return frame;
}

// A node for the instruction under way, with room for operands. Null once the trace has grown too large.
static Expr *shadow_node(Trace *trace, unsigned op, Word value, size_t count) {
    Shadow *shadow = trace->shadow;
    if (shadow->arena.size > ARENA_LIMIT) return NULL;
    Expr *expr = arena_take(&shadow->arena, sizeof(Expr) + count * sizeof(Expr *));
    *expr = (Expr){.value = value,
                   .op = (uint16_t)op,
                   .is_generated = shadow->is_generated,
                   .is_modular = shadow->is_modular,
                   .count = (uint32_t)count,
                   .transaction = trace->transaction,
                   .code_site = shadow->code_site,
                   .site = shadow->site};
    return expr;
}

Expr *shadow_leaf(Trace *trace, unsigned op, Word value, unsigned taint, uint32_t place) {
    Expr *expr = shadow_node(trace, op, value, 0);
    if (!expr) return NULL;
    expr->taint = (uint16_t)taint;
    expr->place = place;
    return expr;
}

Expr *shadow_apply(Trace *trace, unsigned op, Word value, size_t count, const Expr *const *operands,
                   const Word *values) {
    Expr *expr = shadow_node(trace, op, value, count);
    for (size_t i = 0; expr && i < count; i++) {
        const Expr *operand = operands[i];
        if (!operand || operand->depth == DEPTH_OF_EXPR_LIMIT)
            operand = shadow_leaf(trace, EXPR_CONSTANT, operand ? operand->value : values[i], taint_of(operand), 0);
        if (!operand) return NULL;
        expr->in[i] = operand;
        expr->taint |= operand->taint;
        expr->depth = MAX(expr->depth, (uint16_t)(operand->depth + 1));
    }
    return expr;
}

// An operation that no instruction performed: it only moves bytes into place.
static const Expr *glue(Trace *trace, uint8_t opcode, Word constant, const Expr *expr) {
    if (!expr) return NULL;
    Word in[] = {constant, expr->value};
    Word value = opcode == OP_AND   ? word_and(constant, expr->value)
                 : opcode == OP_SHL ? word_shl(expr->value, constant.limb[0])
                                    : word_shr(expr->value, constant.limb[0]);
    Expr *glued = shadow_apply(trace, opcode, value, 2, (const Expr *[]){NULL, expr}, in);
    if (glued) glued->code_site = 0;
    return glued;
}

static ShadowByte byte_at(const ShadowBytes *bytes, uint64_t offset) {
    return offset < bytes->count ? bytes->items[offset] : (ShadowByte){0};
}

const Expr *shadow_load(Trace *trace, const ShadowBytes *bytes, uint64_t offset, Word value) {
    if (offset >= bytes->count) return NULL;
    const Expr *whole = NULL;
    Word rest = value; // the bytes that have no shadow
    for (uint32_t start = 0, end; start < WORD_SIZE; start = end) {
        ShadowByte first = byte_at(bytes, offset + start);
        for (end = start + 1; end < WORD_SIZE; end++) {
            ShadowByte next = byte_at(bytes, offset + end);
            if (next.expr != first.expr || (first.expr && next.index != first.index + end - start)) break;
        }
        if (!first.expr) continue;
        if (end - start == WORD_SIZE) return first.expr;
        Word mask = word_shl(word_mask(8 * (end - start)), (uint64_t)8 * (WORD_SIZE - end));
        const Expr *part = first.expr;
        if (first.index > start) part = glue(trace, OP_SHL, word_of((uint64_t)8 * (first.index - start)), part);
        if (first.index < start) part = glue(trace, OP_SHR, word_of((uint64_t)8 * (start - first.index)), part);
        part = glue(trace, OP_AND, mask, part);
        if (!part) return NULL;
        rest = word_and(rest, word_not(mask));
        whole = whole ? shadow_apply(trace, OP_OR, word_or(whole->value, part->value), 2, (const Expr *[]){whole, part},
                                     NULL)
                      : part;
    }
    if (!whole || word_is_zero(rest)) return whole;
    return shadow_apply(trace, OP_OR, value, 2, (const Expr *[]){NULL, whole}, (Word[]){rest, whole->value});
}

static void extend(ShadowBytes *bytes, uint64_t end) {
    if (end <= bytes->count) return;
    vector_reserve(bytes, end);
    memset(bytes->items + bytes->count, 0, (end - bytes->count) * sizeof(ShadowByte));
    bytes->count = end;
}

void shadow_store(ShadowBytes *bytes, uint64_t offset, const Expr *expr, uint32_t size) {
    if (offset >= (expr ? bytes->limit : bytes->count)) return;
    extend(bytes, offset + size);
    for (uint32_t i = 0; i < size; i++) bytes->items[offset + i] = (ShadowByte){expr, WORD_SIZE - size + i};
}

void shadow_copy(ShadowBytes *to, uint64_t offset, const ShadowBytes *from, uint64_t from_offset, uint64_t size) {
    if (offset >= to->limit) return;
    size = MIN(size, to->limit + WORD_SIZE - offset);
    uint64_t shadowed = from && from_offset < from->count ? MIN(size, from->count - from_offset) : 0;
    if (shadowed) {
        extend(to, offset + shadowed);
        memmove(to->items + offset, from->items + from_offset, shadowed * sizeof(ShadowByte));
    }
    for (uint64_t i = offset + shadowed; i < MIN(offset + size, to->count); i++) to->items[i] = (ShadowByte){0};
}

const Expr *shadow_find(const ShadowBytes *bytes, uint64_t offset, uint64_t size, unsigned taint) {
    for (uint64_t i = offset; i < bytes->count && i - offset < size; i++)
        if (taint_of(bytes->items[i].expr) & taint) return bytes->items[i].expr;
    return NULL;
}

Event *shadow_event(Trace *trace, const Frame *frame, EventKind kind, const Expr *key, const Expr *value) {
    if (trace->events.count - trace->first_event >= EVENT_LIMIT || trace->events.count >= (size_t)4 * EVENT_LIMIT)
        return NULL;
    vector_push(&trace->events,
                (Event){kind, trace->transaction, frame->record, trace->shadow->site, .key = key, .value = value});
    return vector_last(&trace->events);
}
