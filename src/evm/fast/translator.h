// What the parts of the translator share. translate.c walks the code, simplify.c folds arithmetic, bounds.c follows how
// wide words can be, known.c folds what is known of the call, near.c follows memory, branch.c ends
// a path at a decision and resumes it, and join.c and layout.c merge paths.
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

// A word that is nearly always the same at one place, or small, and that much else follows from.
typedef enum Guess { GUESS_NONE, GUESS_POINTER, GUESS_SIZE, GUESS_SMALL } Guess;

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
    Shape shape;
    uint32_t free_pointer;         // the word at 0x40 in memory; 0 if it is not known
    uint32_t near_used;            // the size that its accesses at constant offsets need
    uint32_t near_reached;         // a size that the frame is known to have been given
    bool owes_memory;              // it may not have paid for all that
    const struct Written *written; // its latest write to near memory, since the last merge
    Guess guess;                   // what the top of the stack is, if its value is to be guessed before anything else
    bool stops_guessing;           // until the next merge
} Cursor;

enum { CHUNK_SIZE = 7 };

// The top of a saved stack. Most of a stack is as it was when it was last saved, so those chunks are shared.
typedef struct Chunk {
    const struct Chunk *below;
    Value items[CHUNK_SIZE];
} Chunk;

typedef struct Translator {
    Vm *vm;
    CodeCache *cache;
    const Code *code;
    Program *program;
    Op *start; // ops from here on are new, and may still be taken back
    Cursor at;
    Value stack[STACK_LIMIT];
    const Chunk *saved[STACK_LIMIT / CHUNK_SIZE + 1]; // the latest at each level, or null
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

static inline bool value_is(const Translator *t, Value value, uint64_t number) {
    return value_is_constant(value) && word_equal(value_word(t, value), word_of(number));
}

// True if a word on the stack is in this register.
static inline bool translator_holds(const Translator *t, Place place) {
    for (uint32_t i = 0; i < t->at.height; i++)
        if (t->stack[i].kind == VALUE_REGISTER && t->stack[i].place == place) return true;
    return false;
}

// The latest op, if it is of this kind and may still be changed or taken back; else null.
static inline Op *translator_last(const Translator *t, unsigned kind) {
    Op *next = t->cache->next_op;
    return next > t->start && next[-1].kind == kind ? next - 1 : NULL;
}

// True if all that comes before the next JUMPI is a test of the top of the stack.
static inline bool code_only_tests_a_flag(const Code *code, uint32_t pc) {
    const uint8_t *bytes = code->bytes.data;
    while (bytes[pc] == OP_JUMPDEST || bytes[pc] == OP_ISZERO || bytes[pc] == OP_DUP1) pc++;
    return opcode_is_push(bytes[pc]) && bytes[pc + opcode_size(bytes[pc])] == OP_JUMPI;
}

// True if the first operand of the call at this pc stands for a GAS before it.
static inline bool passes_all_gas(Translator *t, uint32_t pc, Value gas) {
    return t->code->bytes.data[pc - 1] == OP_GAS && gas.place == value_of(t, WORD_MAX).place;
}

const Chunk *stack_save(Translator *t);
// Gives a saved stack of the cursor's height.
void stack_restore(Translator *t, Value *stack, const Chunk *top);

enum { SPARE_REGISTER = REGISTER_COUNT - 2 }; // a wide one, which is never given out

// A set of the program's registers.
typedef struct Registers {
    uint64_t bits[REGISTER_COUNT / 64 + 1];
} Registers;

// Adds one. False if it was there.
static inline bool registers_take(const Translator *t, Registers *taken, Place place) {
    uint32_t index = (place - t->program->registers) / sizeof(Word);
    bool was_free = !(taken->bits[index / 64] >> index % 64 & 1);
    taken->bits[index / 64] |= 1ull << index % 64;
    return was_free;
}

// Adds one for a position of the stack: if possible its own, which other paths are likely to choose too.
static inline Place registers_take_free(Translator *t, Registers *taken, uint32_t position, unsigned bits) {
    for (uint32_t index = 2 * position + (bits <= NARROW_BITS);; index = (index + 2) % SPARE_REGISTER) {
        Place place = t->program->registers + index * (Place)sizeof(Word);
        t->program->registers_used = MAX(t->program->registers_used, index + 1);
        if (registers_take(t, taken, place)) return place;
    }
}

// An op with these first two operands, which the stack no longer has.
static inline Op op_on(const Translator *t, Value a, Value b) {
    return (Op){.a = a.place,
                .a_bits = a.bits,
                .a_dies = !translator_holds(t, a.place),
                .b = b.place,
                .b_bits = b.bits,
                .b_dies = !translator_holds(t, b.place)};
}

static inline Op *emit(Translator *t, unsigned kind, Op op) {
    op.kind = kind;
    *t->cache->next_op = op;
    return t->cache->next_op++;
}

static inline void op_link(Op *op, const Op *target) {
    op->target = (int32_t)(target - op);
}

static inline int32_t take_gas(Translator *t) {
    int32_t gas = t->at.gas;
    t->at.gas = 0;
    return gas;
}

// Gives the frame the path's last branch, before something that records it.
static inline void note_last_branch(Translator *t) {
    if (t->at.last_branch) emit(t, KIND_NOTE_BRANCH, (Op){.number = t->at.last_branch});
}

// Emits an op whose result goes on the stack, in a free register.
void translate_push(Translator *t, unsigned kind, Op op, unsigned bits);

// Translates from the cursor until the path ends, merges, or depends on a value.
void translate_path(Translator *t);

// Rewrites an instruction to a cheaper one, or returns true with its result if nothing needs to run.
bool simplify(Translator *t, uint8_t *opcode, Value *in, Value *result);

// The kind of op for an instruction: one that notes wraps if the Vm wants that and it can wrap. May reorder operands.
unsigned noting_kind(Translator *t, uint8_t opcode, Value *in);

// An upper bound on the bit length of an instruction's result.
uint16_t result_bits(const Translator *t, uint8_t opcode, const Value *in);

// True, with an instruction's result, if the widths of its operands settle it.
bool bounds_settle(Translator *t, uint8_t opcode, const Value *in, Value *result);
// Tells the stack that the word in this place has no more bits than these.
void bounds_narrow(Translator *t, Place place, unsigned bits);
// Tells it what follows from the result of a test.
void bounds_learn(Translator *t, Test test, Value left, Value right, bool holds);

// True if the instruction is done, with its result on the stack, from what the path knows of its call.
bool known_translate(Translator *t, uint8_t opcode, const Value *in);
Guess known_worth_guessing(const Translator *t, uint8_t opcode, const Value *in);

// True if the instruction is done, by the primitives for memory.
bool near_translate(Translator *t, uint8_t opcode, const Value *in);
// Rewrites a call or a RETURN whose ranges are constant and near, with its operands. Else it gives back the opcode.
unsigned near_plain_kind(Translator *t, uint32_t pc, uint8_t opcode, Value *in);
// Follows what any other instruction may write to memory.
void near_note_writes(Translator *t, uint8_t opcode, const Value *in);
// Makes the memory's size true, and pays for it.
void near_pay(Translator *t);
// Tells the frame what the path has used, and forgets all, before a join.
void near_hand_over(Translator *t);
// The value if it is a constant of at most 32 bits; else UINT32_MAX.
static inline uint32_t value_small(const Translator *t, Value value) {
    return value_is_constant(value) && value.bits <= 32 ? (uint32_t)value_word(t, value).limb[0] : UINT32_MAX;
}

enum { FREE_POINTER_AT = 0x40 }; // where Solidity keeps it

// Handles the JUMPI at `pc`, whose operands have been popped. False if the path ends here for now.
bool branch_translate(Translator *t, uint32_t pc, Value destination, Value condition);

// If the instruction is a comparison that no branch will report, emits an op that does only that.
void branch_note_flag(Translator *t, uint32_t pc, uint8_t opcode, const Value *in);
// Ends the path with a stub that goes on from the cursor.
void branch_pause(Translator *t);

// A layout for the stack that keeps what it has in common with another of its height. With null, every stack fits.
void layout_with(Translator *t, Value *layout, const Value *other);
bool layout_fits(const Translator *t, const Value *layout);
// Moves the stack's words, as if all at once, to a layout that it fits.
void layout_settle(Translator *t, const Value *layout);

// Handles arriving at the JUMPDEST at the cursor. False if the path merges into one that is already translated.
bool join_arrive(Translator *t);

// Identifies the internal calls under way, by the labels on the stack.
uint64_t join_context(const Translator *t);
