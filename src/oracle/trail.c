#include "oracle/trail.h"

enum { STEP_LIMIT = 12 };

void trail_add(Trial *trial, Verdict *verdict, Site site, const char *text) {
    Trail *trail = &verdict->trail;
    if (!trail->items) trail->items = ARENA_ARRAY(trial->arena, TrailStep, STEP_LIMIT);
    // When it is full, the latest steps, which are nearest the harm, push out those in the middle.
    if (trail->count == STEP_LIMIT)
        memmove(trail->items + 1, trail->items + 2, (--trail->count - 1) * sizeof(TrailStep));
    trail->items[trail->count++] = (TrailStep){site, text};
}

static const char *argument_name(Trial *trial, const Expr *argument) {
    const Call *call = trial_call_of(trial, argument);
    const AbiFunction *abi = call->function->abi;
    size_t offset = 0;
    FOR_EACH (input, abi->inputs) {
        offset += input->head_size;
        if (argument->place >= offset || !*input->name) continue;
        Text text = {0};
        text_add(&text, "the argument ");
        text_add_escaped(&text, bytes_of_string(input->name), "");
        text_printf(&text, " of %s", abi->name);
        return text_finish(&text, trial->arena);
    }
    return arena_printf(trial->arena, "an argument of %s", abi->name);
}

const char *trail_source_name(Trial *trial, const Expr *source) {
    switch (source->op) {
    case EXPR_ARGUMENT: return argument_name(trial, source);
    case EXPR_REPLY: return "another contract's reply";
    case OP_CALL: return "a call's success flag";
    case OP_CALLER: return "msg.sender";
    case OP_CALLVALUE: return "msg.value";
    case OP_ORIGIN: return "tx.origin";
    case OP_TIMESTAMP: return "block.timestamp";
    case OP_NUMBER: return "block.number";
    case OP_BLOCKHASH: return "blockhash";
    case OP_COINBASE: return "block.coinbase";
    case OP_PREVRANDAO: return "block.prevrandao";
    case OP_GASLIMIT: return "block.gaslimit";
    case OP_BALANCE:
    case OP_SELFBALANCE: return "a balance";
    default: return "a stored value";
    }
}

const Expr *trail_source(const Expr *expr, unsigned taint) {
    for (const Expr *operand; (operand = expr_tainted_operand(expr, taint));) expr = operand;
    return expr;
}

static const char *describe(const Expr *expr) {
    switch (expr->op) {
    case OP_SLOAD: return "is read back from storage";
    case OP_KECCAK256: return "is hashed";
    case OP_MOD: return "is reduced to a remainder";
    case EXPR_REPLY: return "is returned by a call";
    case EXPR_CHOSEN: return "decides a stored value";
    default: return NULL;
    }
}

void trail_follow(Trial *trial, Verdict *verdict, const Expr *expr, unsigned taint) {
    const Expr *operand = expr_tainted_operand(expr, taint);
    if (!operand) {
        trail_add(trial, verdict, expr->site, trail_source_name(trial, expr));
        return;
    }
    trail_follow(trial, verdict, operand, taint);
    if (describe(expr)) trail_add(trial, verdict, expr->site, describe(expr));
}
