#include "evm/fast/execute.h"

#include "evm/fast/translate.h"
#include "evm/semantics.h"
#include "evm/stepper.h"
#include "evm/wrap.h"

// The handlers are generated from the opcode table, by class. They use the locals of interpret().
#define AT(place) ((Word *)(words + (place)))
#define GO(next) goto *(op = (next))->handler

#define OPERANDS_0 \
    { NULL }
#define OPERANDS_1 \
    { AT(op->a) }
#define OPERANDS_2 \
    { AT(op->a), AT(op->b) }
#define OPERANDS_3 \
    { AT(op->a), AT(op->b), AT(op->c) }
#define OPERANDS_4 \
    { AT(op->a), AT(op->b), AT(op->c), AT(op[1].a) }
#define OPERANDS_5 \
    { AT(op->a), AT(op->b), AT(op->c), AT(op[1].a), AT(op[1].b) }
#define OPERANDS_6 \
    { AT(op->a), AT(op->b), AT(op->c), AT(op[1].a), AT(op[1].b), AT(op[1].c) }
#define OPERANDS_7 \
    { AT(op->a), AT(op->b), AT(op->c), AT(op[1].a), AT(op[1].b), AT(op[1].c), AT(op[1].out) }

#define CHARGE() \
    if (!frame_charge(frame, op->gas)) return STATUS_OUT_OF_GAS

#define PERFORM(name, pops, out) \
    (frame->pc = op->pc, perform_##name(vm, frame, out, (const Word *const[])OPERANDS_##pops))

#define PERFORM_AND_GO(name, pops)                             \
    {                                                          \
        Status status = PERFORM(name, pops, AT(op->out));      \
        if (UNLIKELY(status != STATUS_RUNNING)) return status; \
        GO(op + 1 + ((pops) > 3));                             \
    }

#define HANDLER_FLOW(name, pops)
#define HANDLER_PURE(name, pops)                                                       \
    handle_##name : *AT(op->out) = compute_##name(*AT(op->a), *AT(op->b), *AT(op->c)); \
    GO(op + 1);
#define HANDLER_EFFECT(name, pops) handle_##name : PERFORM_AND_GO(name, pops)
#define HANDLER_METERED(name, pops) \
    handle_##name : CHARGE();       \
    PERFORM_AND_GO(name, pops)
#define HANDLER_HALT(name, pops)               \
    handle_##name : CHARGE();                  \
    if (op->out) frame->last_branch = op->out; \
    return PERFORM(name, pops, NULL);

#define HANDLER_BRANCH(label, test, leaves_if)                                \
    label : {                                                                 \
        bool holds = test;                                                    \
        if (UNLIKELY(op->patience > silent_up_to)) {                          \
            feedback_compare(&vm->feedback, op, AT(op->a), AT(op->b), holds); \
            GO(holds == (leaves_if) ? op->target : op + 1);                   \
        }                                                                     \
        if (holds == (leaves_if)) GO(op->target);                             \
        GO(op + 1);                                                           \
    }
#define HANDLER_BRANCHES(name, test) HANDLER_BRANCH(unless_##name, test, false) HANDLER_BRANCH(if_##name, test, true)

#define HANDLER_NOTED(name)                                                                          \
    noted_##name : {                                                                                 \
        Word result;                                                                                 \
        unsigned wrap = wrap_##name(&result, *AT(op->a), *AT(op->b));                                \
        *AT(op->out) = result;                                                                       \
        if (UNLIKELY(wrap)) note_wrap(&vm->record, wrap_site(code_site(frame->code, op->pc), wrap)); \
        GO(op + 1);                                                                                  \
    }

#define LABEL_NOTED(name) [KIND_NOTED_##name] = &&noted_##name
#define LABEL_FLOW(name)
#define LABEL_PURE(name) [OP_##name] = &&handle_##name,
#define LABEL_EFFECT LABEL_PURE
#define LABEL_METERED LABEL_PURE
#define LABEL_HALT LABEL_PURE
#define LABEL_BRANCHES(test, name) [KIND_BRANCH + 2 * (test)] = &&unless_##name, &&if_##name

static NEVER_INLINE void note_wrap(Record *record, uint32_t site) {
    FOR_EACH (known, &record->wraps)
        if (*known == site) return;
    if (record->wraps.count < WRAP_LIMIT) record->wraps.items[record->wraps.count++] = site;
}

// Runs from an op to the frame's end. Without a frame, it only tells the cache where the handlers are.
// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): threaded code is one function
static NEVER_INLINE Status interpret(Vm *vm, Frame *frame, Op *op) {
    // clang-format off
    static const void *const handlers[KIND_COUNT] = {
#define X(name, byte, pops, pushes, gas, class) LABEL_##class(name)
        OPCODES(X)
#undef X
        [KIND_MOVE] = &&move, [KIND_SKIP] = &&skip, [KIND_NOTE] = &&note, [KIND_JOIN] = &&join, [KIND_LOOP] = &&loop,
        [KIND_STUB] = &&stub, [KIND_FAIL] = &&fail,
        LABEL_NOTED(ADD), LABEL_NOTED(SUB), LABEL_NOTED(MUL), LABEL_NOTED(AND), LABEL_NOTED(SIGNEXTEND),
        LABEL_BRANCHES(TEST_ZERO, zero), LABEL_BRANCHES(TEST_EQUAL, equal),
        LABEL_BRANCHES(TEST_LESS, less), LABEL_BRANCHES(TEST_SIGNED_LESS, signed_less),
    };
    if (!frame) {
        vm->cache->handlers = handlers;
        return STATUS_RUNNING;
    }
    uint8_t *const words = (uint8_t *)vm->cache->words;
    const int32_t silent_up_to = vm->feedback.logging ? -1 : 0;
    GO(op);

#define X(name, byte, pops, pushes, gas, class) HANDLER_##class(name, pops)
    OPCODES(X)
#undef X
    HANDLER_NOTED(ADD) HANDLER_NOTED(SUB) HANDLER_NOTED(MUL) HANDLER_NOTED(AND) HANDLER_NOTED(SIGNEXTEND)
    HANDLER_BRANCHES(zero, word_is_zero(*AT(op->a)))
    HANDLER_BRANCHES(equal, word_equal(*AT(op->a), *AT(op->b)))
    HANDLER_BRANCHES(less, word_less(*AT(op->a), *AT(op->b)))
    HANDLER_BRANCHES(signed_less, word_signed_less(*AT(op->a), *AT(op->b)))
        // clang-format on

        move : *AT(op->out) = *AT(op->a);
    GO(op + 1);
loop : {
    if (UNLIKELY(--vm->feedback.turns_left < 0)) return STATUS_OUT_OF_GAS;
    Loop *loop = (Loop *)(op + 1);
    loop->turns = loop->transaction == vm->transaction ? loop->turns + 1 : 1;
    loop->transaction = vm->transaction;
    if (UNLIKELY(loop->turns >= loop->milestone)) feedback_loop_milestone(&vm->feedback, loop);
}
join:
    CHARGE();
    if (!vm_beat(vm)) return STATUS_OUT_OF_GAS;
    if (op->last_branch) frame->last_branch = op->last_branch;
skip:
    GO(op->target);
note:
    frame->last_branch = op->last_branch;
    GO(op + 1);
stub : {
    Status status;
    Op *next = translate_stub(vm, frame, op, &status);
    if (!next) return status;
    GO(next);
}
fail:
    return (Status)op->status;
}

// A program has one set of registers, so a frame that enters it again sets the outer frame's values aside.
static NEVER_INLINE Status reenter(Vm *vm, Frame *frame, Program *program, Op *entry) {
    Word *registers = cache_word(vm->cache, program->registers);
    size_t size = program->registers_used * sizeof(Word);
    const Word *saved = arena_copy(&frame->arena, registers, size);
    Status status = interpret(vm, frame, entry);
    memcpy(registers, saved, size);
    return status;
}

Status fast_run(Vm *vm, Frame *frame) {
    Code *code = frame->code;
    if (UNLIKELY(vm->fork != vm->cache->fork)) {
        if (vm->cache->next_op != vm->cache->ops) return stepper_run(vm, frame, 0, 0);
        vm->cache->fork = vm->fork;
    }
    if (UNLIKELY(!code->program)) {
        if (!cache_wants(vm->cache, code)) return stepper_run(vm, frame, 0, 0);
        interpret(vm, NULL, NULL);
        code->program = cache_add_program(vm->cache, code);
    }
    Program *program = code->program;
    Shape shape;
    Op **entry = entry_points_find(&program->entry_points, &frame->message, &shape);
    if (UNLIKELY(!*entry)) {
        if (cache_is_full(vm->cache)) return stepper_run(vm, frame, 0, 0);
        *entry = translate_entry(vm, code, shape);
    }
    Status status = program->running++ ? reenter(vm, frame, program, *entry) : interpret(vm, frame, *entry);
    program->running--;
    return status;
}
