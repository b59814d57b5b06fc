// What the parts of the translator share: translate.c walks the code, simplify.c folds arithmetic, branch.c ends a
// path at a decision and resumes it, and join.c merges paths.
#pragma once

#include "evm/fast/cache.h"
#include "evm/vm.h"

typedef enum ValueKind {
    VALUE_REGISTER,
    VALUE_CONSTANT,
    VALUE_LABEL, // a constant that was pushed as a jump destination, such as a return address
    VALUE_HOLDS, // 1 if the pending branch's test holds, else 0
    VALUE_FAILS, // the opposite
} ValueKind;

// What the translator knows of a word on the stack.
typedef struct Value {
    Place place;
    uint16_t bits; // no more than this many of its low bits can be set
    uint8_t kind;
    bool is_arithmetic; // straight from an ADD, SUB or MUL
} Value;

// A point on a path through the code.
typedef struct Cursor {
    uint32_t pc;
    int32_t gas;          // static gas used since it was last charged
    uint32_t last_branch; // since the last join; 0 if there was none
    uint32_t duplicated;  // joins that it ran through instead of merging, since the last merge
    uint64_t came_from;   // identifies the edge by which it reaches the next JUMPDEST
    bool jumped_back;     // to reach its pc, as a loop does
    bool is_jumping;      // to `destination`, before anything else
    Value destination;
    uint32_t height;
} Cursor;

typedef struct Translator {
    Vm *vm;
    CodeCache *cache;
    const Code *code;
    Program *program;
    Op *start; // ops from here on are new, and may still be taken back
    Cursor at;
    Value stack[STACK_LIMIT];
} Translator;

static inline bool value_is_constant(Value value) {
    return value.kind == VALUE_CONSTANT || value.kind == VALUE_LABEL;
}

static inline Word value_word(const Translator *t, Value value) {
    return *cache_word(t->cache, value.place);
}

static inline Value value_of(Translator *t, Word constant) {
    return (Value){cache_constant(t->cache, constant), (uint16_t)word_bit_length(constant), VALUE_CONSTANT, false};
}

static inline Place register_place(Translator *t, uint32_t index) {
    t->program->registers_used = MAX(t->program->registers_used, index + 1);
    return t->program->registers + index * (Place)sizeof(Word);
}

static inline Op *emit(Translator *t, unsigned kind, Op op) {
    op.handler = t->cache->handlers[kind];
    *t->cache->next_op = op;
    return t->cache->next_op++;
}

static inline int32_t take_gas(Translator *t) {
    int32_t gas = t->at.gas;
    t->at.gas = 0;
    return gas;
}

// Translates from the cursor until the path ends, merges, or depends on a value.
void translate_path(Translator *t);

// Rewrites an instruction to a cheaper one, or returns true with its result if nothing needs to run.
bool simplify(Translator *t, uint8_t *opcode, Value *in, Value *result);

// The kind of op for an instruction: one that notes wraps if the Vm wants that and it can wrap. May reorder operands.
unsigned noting_kind(Translator *t, uint8_t opcode, Value *in);

// An upper bound on the bit length of an instruction's result.
uint16_t result_bits(const Translator *t, uint8_t opcode, const Value *in);

// Handles the JUMPI at `pc`, whose operands have been popped. False if the path ends here for now.
bool branch_translate(Translator *t, uint32_t pc, Value destination, Value condition);

// Ends the path with a stub that goes on from the cursor.
void branch_pause(Translator *t);

// Handles arriving at the JUMPDEST at the cursor. False if the path merges into one that is already translated.
bool join_arrive(Translator *t);

// Identifies the internal calls under way, by the labels on the stack.
uint64_t join_context(const Translator *t);
