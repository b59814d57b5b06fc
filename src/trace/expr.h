// The shadow of a word: how it was computed from inputs, block values, replies and storage. A word that depends on
// none of those has no shadow. Taint for the oracles and constraints for the solver are both read from these.
#pragma once

#include "base/map.h"
#include "evm/state.h"
#include "trace/site.h"

typedef enum Taint {
    TAINT_ARGUMENT = 1 << 0,
    TAINT_SENDER = 1 << 1,
    TAINT_ORIGIN = 1 << 2,
    TAINT_VALUE = 1 << 3,
    TAINT_TIME = 1 << 4,    // the block's timestamp or number
    TAINT_ENTROPY = 1 << 5, // another value of the block, or a hash or remainder of its time
    TAINT_REPLY = 1 << 6,   // what another contract returned, or whether it succeeded
    TAINT_STORAGE = 1 << 7,
    TAINT_BALANCE = 1 << 8,
    TAINT_WRAP = 1 << 9,  // some step on the way wrapped, or was cut short
    TAINT_SIZE = 1 << 10, // of calldata; only in a trace that watches a branch

    TAINT_BLOCK = TAINT_TIME | TAINT_ENTROPY,
} Taint;

// Operations below 256 are opcodes, with their operands in the EVM's order. These differ:
//   KECCAK256  its operands are the words of its input, and `place` is the input's size
//   SLOAD      the value as it was stored, then the key; `place` is its event's index plus 1, or 0 without one
//   CALL       the flag of any call; `place` is that call's record
typedef enum ExprOp {
    EXPR_CONSTANT = 256,
    EXPR_ARGUMENT, // a word of a call's arguments, at offset `place`
    EXPR_REPLY,    // a word that the call with record `place` returned; its operand, if any, is how that was computed
    EXPR_CHOSEN,   // its first operand, stored or loaded only because its second was zero, or was not
} ExprOp;

typedef struct Expr Expr;
struct Expr {
    Word value;
    uint16_t op, taint;
    uint8_t wrap;      // WRAP_ bits
    bool is_generated; // by the compiler: its own instruction has no source
    bool is_modular;   // in a routine that wraps on purpose, as a full-width multiplication does
    uint16_t depth;    // of the tree below it
    uint16_t node;     // of an argument or a value: the call that it is of, in the transaction's tree
    uint32_t count;    // of operands
    uint32_t place;
    uint32_t transaction; // counted from the start of the trace
    uint32_t code_site;   // of its instruction, as the fast tier knows it; 0 if it is glue between instructions
    Site site;
    const Expr *in[];
};

static inline unsigned taint_of(const Expr *expr) {
    return expr ? expr->taint : 0;
}

// Chooses another value for a part of an expression. Returns false to leave that part to its operands.
typedef struct Substitution Substitution;
struct Substitution {
    unsigned taint; // parts without any of this keep their value
    bool (*replace)(const Substitution *substitution, const Expr *expr, Word *value);
    const void *context;
};

// What the expression would have been. A load is taken to give what it gave, or what was stored, whatever its key.
Word expr_evaluate(const Expr *expr, const Substitution *substitution);

// True if a branch on the condition would have gone the other way.
static inline bool expr_would_flip(const Expr *condition, const Substitution *substitution) {
    return taint_of(condition) & substitution->taint &&
           word_is_zero(expr_evaluate(condition, substitution)) != word_is_zero(condition->value);
}

// The operand through which this taint mostly came, or null if the expression is its source.
const Expr *expr_tainted_operand(const Expr *expr, unsigned taint);
