// Decisions.
//
// A path stops at a stub wherever it depends on a value. When execution reaches the stub, the value is there to look
// at: the side that it takes is translated in line, and the other side gets a stub of its own. A jump to a computed
// address becomes a chain of such branches, one for each address that turns up. So does a word that is worth guessing,
// up to a few values.
#include "evm/fast/translate.h"
#include "evm/fast/translator.h"
#include "evm/memory.h"
#include "evm/stepper.h"

enum { GUESS_LIMIT = 4, SMALL_BITS = 31, LOGIC_LOOKAHEAD = 8 };

typedef struct Condition {
    Test test;
    Value left, right; // only their places and bits are set
    bool jumps_if;
} Condition;

typedef struct Stub {
    Cursor at;
    const Chunk *stack;
    Branch *branch; // the decision that is due at the cursor, or null
    Condition condition;
    bool is_exit;     // the target of a branch, and not a stub in line
    bool holds;       // of an exit: the result of the test that leads to it
    uint32_t guesses; // that failed on the way here
} Stub;

static Stub *save(Translator *t) {
    Stub *stub = ARENA_NEW(&t->cache->arena, Stub);
    stub->at = t->at;
    stub->stack = stack_save(t);
    return stub;
}

void branch_pause(Translator *t) {
    emit(t, KIND_STUB, (Op){.stub = save(t)});
}

// The test that an op's result is not zero, for the ops that have a direct one.
static bool as_condition(const Op *op, Condition *condition, bool *is_boolean) {
    static const struct {
        unsigned kind;
        Test test;
        bool swapped, is_boolean;
    } FORMS[] = {
        {OP_ISZERO, TEST_ZERO, false, true},
        {OP_EQ, TEST_EQUAL, false, true},
        {OP_LT, TEST_LESS, false, true},
        {OP_GT, TEST_LESS, true, true},
        {OP_SLT, TEST_SIGNED_LESS, false, true},
        {OP_SGT, TEST_SIGNED_LESS, true, true},
        {OP_SUB, TEST_EQUAL, false, false},
        {OP_XOR, TEST_EQUAL, false, false},
        {KIND_NOTED_SUB, TEST_EQUAL, false, false},
    };
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (op->kind != FORMS[i].kind) continue;
        *is_boolean = FORMS[i].is_boolean;
        Value a = {.place = op->a, .bits = op->a_bits}, b = {.place = op->b, .bits = op->b_bits};
        *condition = (Condition){FORMS[i].test, FORMS[i].swapped ? b : a, FORMS[i].swapped ? a : b, *is_boolean};
        return true;
    }
    return false;
}

// Takes back the comparisons that led to the value, so that the branch tests their operands itself. A copy of a
// result that is still on the stack will be a constant on either side.
static Condition fuse(Translator *t, Value value, Value destination) {
    Condition condition = {TEST_ZERO, value, {0}, false}, inner;
    bool is_boolean;
    while (condition.test == TEST_ZERO && t->cache->next_op > t->start) {
        const Op *last = t->cache->next_op - 1;
        if (!as_condition(last, &inner, &is_boolean) || last->out != condition.left.place ||
            last->out == destination.place)
            break;
        if (!is_boolean && translator_holds(t, last->out)) break;
        // The result was not zero exactly when inner's test gave inner.jumps_if.
        for (uint32_t i = 0; i < t->at.height; i++) {
            Value *item = &t->stack[i];
            if (item->kind == VALUE_REGISTER && item->place == last->out)
                item->kind = VALUE_HOLDS;
            else if (item->kind >= VALUE_HOLDS && inner.jumps_if)
                item->kind = item->kind == VALUE_HOLDS ? VALUE_FAILS : VALUE_HOLDS;
        }
        inner.jumps_if = inner.jumps_if != condition.jumps_if;
        condition = inner;
        t->cache->next_op--;
    }
    return condition;
}

static void take_side(Translator *t, const Branch *branch, bool jumps) {
    t->at.is_jumping = jumps;
    t->at.came_from = hash_mix(t->at.came_from, (uint64_t)branch->pc << 1 | jumps);
    t->at.last_branch = (uint32_t)branch->key | 1;
}

bool branch_translate(Translator *t, uint32_t pc, Value destination, Value condition) {
    Feedback *feedback = &t->vm->feedback;
    Branch *branch = feedback_branch(feedback, hash_mix(join_context(t), pc), t->code->family, pc);
    t->at.destination = destination;
    if (value_is_constant(condition)) {
        bool jumps = !word_is_zero(value_word(t, condition));
        feedback_cover(feedback, branch, jumps ? SIDE_JUMP : SIDE_FALL);
        take_side(t, branch, jumps);
        return true;
    }
    Condition fused = fuse(t, condition, destination);
    Stub *stub = save(t);
    stub->branch = branch;
    stub->condition = fused;
    emit(t, KIND_STUB, (Op){.stub = stub});
    return false;
}

// Native code need not have stored the operands of a branch, so an exit does not look at them.
static bool evaluate(const Translator *t, const Stub *stub) {
    Condition condition = stub->condition;
    if (stub->is_exit) return stub->holds;
    return test_holds(condition.test, value_word(t, condition.left), value_word(t, condition.right));
}

// Emits a branch that runs straight on when the test gives `holds`, and otherwise goes to `other`. It tells nobody.
static Op *emit_guard(Translator *t, Condition condition, bool holds, Stub *other) {
    Op guard = op_on(t, condition.left, condition.right), *exit = --t->cache->first_exit;
    guard.a_dies &= guard.a != t->at.destination.place;
    guard.b_dies &= guard.b != t->at.destination.place;
    guard.patience = -1;
    *exit = (Op){.kind = KIND_STUB, .stub = other};
    other->is_exit = true;
    other->holds = !holds;
    Op *op = emit(t, KIND_OF_BRANCH(condition.test, !holds), guard);
    op_link(op, exit);
    return op;
}

// The same, reporting to the feedback.
static void emit_branch(Translator *t, Branch *branch, Condition condition, bool holds, Stub *other) {
    Feedback *feedback = &t->vm->feedback;
    Op *op = emit_guard(t, condition, holds, other);
    op->branch_op = (uint32_t)feedback->branch_ops.count;
    op->patience = feedback->patience;
    vector_push(&feedback->branch_ops, (BranchOp){branch, op, condition.test, condition.jumps_if});
}

// True if the result of the comparison before this pc goes neither to a JUMPI nor into other logic.
static bool is_passed_on(const Code *code, uint32_t pc) {
    const uint8_t *bytes = code->bytes.data;
    while (bytes[pc] == OP_ISZERO) pc++;
    // The compiler's own checks combine comparisons, with a few moves on the stack between them.
    for (uint32_t at = pc, left = LOGIC_LOOKAHEAD; left && bytes[at] != OP_JUMP; left--, at += opcode_size(bytes[at]))
        if (bytes[at] == OP_OR || bytes[at] == OP_AND || bytes[at] == OP_JUMPI)
            return false;
        else if (at >= code->bytes.size)
            break;
    return true;
}

void branch_note_flag(Translator *t, uint32_t pc, uint8_t opcode, const Value *in) {
    static const Test tests[] = {TEST_LESS, TEST_LESS, TEST_SIGNED_LESS, TEST_SIGNED_LESS, TEST_EQUAL};
    if (opcode < OP_LT || opcode > OP_EQ || !is_passed_on(t->code, pc + 1)) return;
    Feedback *feedback = &t->vm->feedback;
    Branch *branch = feedback_branch(feedback, hash_mix(join_context(t), pc), t->code->family, pc);
    branch->is_flag = true;
    bool is_swapped = opcode == OP_GT || opcode == OP_SGT;
    Test test = tests[opcode - OP_LT];
    Op *op = emit(t, KIND_FLAG,
                  (Op){.a = in[is_swapped].place,
                       .b = in[!is_swapped].place,
                       .branch_op = (uint32_t)feedback->branch_ops.count,
                       .patience = feedback->patience});
    vector_push(&feedback->branch_ops, (BranchOp){branch, op, test, true});
}

static void decide(Translator *t, const Stub *stub, bool holds) {
    for (uint32_t i = 0; i < t->at.height; i++)
        if (t->stack[i].kind >= VALUE_HOLDS)
            t->stack[i] = value_of(t, word_of(holds == (t->stack[i].kind == VALUE_HOLDS)));
    bounds_learn(t, stub->condition.test, stub->condition.left, stub->condition.right, holds);
    bool jumps = holds == stub->condition.jumps_if;
    feedback_cover(&t->vm->feedback, stub->branch, jumps ? SIDE_JUMP : SIDE_FALL);
    take_side(t, stub->branch, jumps);
}

// Guards the assumption that a computed jump goes where it goes this time.
static void guess_destination(Translator *t) {
    Value computed = t->at.destination, guess = value_of(t, value_word(t, computed));
    uint64_t key = hash_mix(hash_mix(join_context(t), t->at.pc), value_word(t, guess).limb[0]);
    Branch *branch = feedback_branch(&t->vm->feedback, key, t->code->family, t->at.pc - 1);
    feedback_cover(&t->vm->feedback, branch, SIDE_BOTH); // there is no other side to aim for
    emit_branch(t, branch, (Condition){TEST_EQUAL, computed, guess, true}, true, save(t));
    t->at.destination = guess;
}

// Guards the assumption that the top of the stack is small, if it is this time and has always been.
static void guess_small(Translator *t, const Stub *stub) {
    Value *top = &t->stack[t->at.height - 1], limit = value_of(t, word_of(1ull << SMALL_BITS));
    if (stub->guesses || !word_less(value_word(t, *top), value_word(t, limit))) return;
    Stub *other = save(t);
    other->guesses = 1;
    emit_guard(t, (Condition){TEST_LESS, *top, limit, true}, true, other);
    top->bits = SMALL_BITS;
}

// Guards the assumption that it is just what it is this time. After too many, none is made any more.
static void guess_value(Translator *t, const Stub *stub) {
    if (stub->guesses == GUESS_LIMIT) {
        t->at.stops_guessing = true;
        return;
    }
    Value *top = &t->stack[t->at.height - 1], value = value_of(t, value_word(t, *top));
    Stub *other = save(t);
    other->guesses = stub->guesses + 1;
    emit_guard(t, (Condition){TEST_EQUAL, *top, value, true}, true, other);
    *top = value;
    if (t->at.guess == GUESS_POINTER && value.bits <= SMALL_BITS) t->at.free_pointer = value_small(t, value);
}

static void guess_top(Translator *t, const Stub *stub) {
    (t->at.guess == GUESS_SMALL ? guess_small : guess_value)(t, stub);
    t->at.came_from = hash_mix(t->at.came_from, (uint64_t)t->at.pc << 32 | stub->guesses);
    t->at.guess = GUESS_NONE;
}

static Status finish_on_stepper(Translator *t, Frame *frame, const Stub *stub) {
    bool holds = stub->branch && evaluate(t, stub);
    bool jumps = stub->branch ? holds == stub->condition.jumps_if : t->at.is_jumping;
    uint64_t pc = jumps ? word_clamp(value_word(t, t->at.destination)) : t->at.pc;
    if (jumps && !code_is_destination(t->code, pc)) return STATUS_BAD_JUMP;
    memory_reach(frame, t->at.near_used);
    memory_pay(frame);
    if (!frame_charge(frame, t->at.gas)) return STATUS_OUT_OF_GAS;
    Word *stack = stepper_stack(frame);
    for (uint32_t i = 0; i < t->at.height; i++) {
        Value value = t->stack[i];
        stack[i] = value.kind >= VALUE_HOLDS ? word_of(holds == (value.kind == VALUE_HOLDS)) : value_word(t, value);
    }
    return stepper_run(t->vm, frame, (uint32_t)pc, t->at.height);
}

// Makes whatever led to the stub lead to the ops that come next.
static void link_to_next(Translator *t, Op *op, const Stub *stub) {
    if (!stub->is_exit && op + 1 == t->cache->next_op) {
        t->cache->next_op = op;
        return;
    }
    op->kind = KIND_GO;
    op_link(op, t->cache->next_op);
}

static Op *resume(Translator *t, Frame *frame, Op *op, Status *status) {
    Stub *stub = op->stub;
    bool jump_is_computed = !stub->branch && t->at.is_jumping && !value_is_constant(t->at.destination);
    if (cache_is_full(t->cache) ||
        (jump_is_computed && !code_is_destination(t->code, word_clamp(value_word(t, t->at.destination))))) {
        *status = finish_on_stepper(t, frame, stub);
        return NULL;
    }
    link_to_next(t, op, stub);
    Op *first = t->cache->next_op;
    if (stub->branch) {
        bool holds = evaluate(t, stub);
        if (!stub->is_exit)
            emit_branch(t, stub->branch, stub->condition, holds, stub); // the stub now serves the other side
        decide(t, stub, holds);
    } else if (jump_is_computed) {
        guess_destination(t);
    } else if (t->at.guess) {
        guess_top(t, stub);
    }
    translate_path(t);
    return first;
}

NEVER_INLINE Op *translate_stub(Vm *vm, Frame *frame, Op *op, Status *status) {
    // On the heap, because the stepper may nest calls a thousand deep from here.
    Translator *t = memory_resize(NULL, 1, sizeof *t);
    t->vm = vm;
    t->cache = vm->cache;
    t->code = frame->code;
    t->program = frame->code->program;
    t->at = op->stub->at;
    memset((void *)t->saved, 0, sizeof t->saved);
    stack_restore(t, t->stack, op->stub->stack);
    Op *next = resume(t, frame, op, status);
    free(t);
    return next;
}
