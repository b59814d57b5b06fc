#include "evm/fast/execute.h"

#include "evm/fast/run_op.h"
#include "evm/fast/translate.h"
#include "evm/native/compile.h"
#include "evm/stepper.h"
#include "evm/views.h"

// The handlers are generated from the tables of opcodes and primitives. They use the locals of interpret().
#define GO(next) goto *handlers[(op = (next))->kind]

#define WORD(place) ((Word *)(words + (place)))
#define PLACES WORD(op->out), WORD(op->a), WORD(op->b)

#define HANDLER(name, pops)                                    \
    handle_##name : {                                          \
        Status status = run_##name(vm, frame, op, PLACES);     \
        if (UNLIKELY(status != STATUS_RUNNING)) return status; \
        GO(op + 1 + ((pops) > 3));                             \
    }

#define HANDLER_BRANCH(test, leaves_if)                                                                   \
    handle_##test##_##leaves_if : {                                                                       \
        if (UNLIKELY(is_listening(frame, op))) run_REPORT(vm, frame, op, NULL, WORD(op->a), WORD(op->b)); \
        if (test_holds(test, *WORD(op->a), *WORD(op->b)) == (leaves_if)) goto leave;                      \
        op->lean -= op->lean > -LEAN_LIMIT;                                                               \
        GO(op + 1);                                                                                       \
    }
#define HANDLER_BRANCHES(test) HANDLER_BRANCH(test, 0) HANDLER_BRANCH(test, 1)
#define LABEL_BRANCHES(test) [KIND_OF_BRANCH(test, 0)] = &&handle_##test##_0, &&handle_##test##_1

enum { LEAN_LIMIT = 1 << 10 };

// Runs from an op to the frame's end, in native code wherever there is some. That is looked for after each jump.
// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): threaded code is one function
static NEVER_INLINE Status interpret(Vm *vm, Frame *frame, Op *op) {
    // clang-format off
    static const void *const handlers[KIND_COUNT] = {
#define X(name, byte, pops, pushes, gas, class) UNLESS_FLOW_##class([OP_##name] = &&handle_##name,)
        OPCODES(X)
#undef X
#define X(name, ...) [KIND_##name] = &&handle_##name,
        PRIMITIVES(X)
#undef X
        [KIND_STUB] = &&stub, [KIND_GO] = &&jump, [KIND_JOIN] = &&jump, [KIND_FLAG] = &&flag,
        LABEL_BRANCHES(TEST_ZERO), LABEL_BRANCHES(TEST_EQUAL), LABEL_BRANCHES(TEST_LESS),
        LABEL_BRANCHES(TEST_SIGNED_LESS),
    };
    CodeCache *cache = vm->cache;
    uint8_t *const words = (uint8_t *)cache->words;
    goto arrive;

#define X(name, byte, pops, pushes, gas, class) UNLESS_FLOW_##class(HANDLER(name, pops))
    OPCODES(X)
#undef X
#define X(name, pops, ...) HANDLER(name, pops)
    PRIMITIVES(X)
#undef X
    HANDLER_BRANCHES(TEST_ZERO) HANDLER_BRANCHES(TEST_EQUAL) HANDLER_BRANCHES(TEST_LESS)
    HANDLER_BRANCHES(TEST_SIGNED_LESS)

flag:
        // clang-format on
        if (UNLIKELY(is_listening(frame, op))) run_REPORT(vm, frame, op, NULL, WORD(op->a), WORD(op->b));
    GO(op + 1);
stub : {
    Status status;
    op = translate_stub(vm, frame, op, &status);
    if (!op) return status;
    goto arrive;
}
leave:
    op->lean += op->lean < LEAN_LIMIT;
jump:
    op += op->target;
arrive:
    while (native_arrive(cache, op)) {
        Exit exit = native_run(cache, frame, op);
        if (exit_is_status(exit)) return (Status)exit;
        op = exit_op(cache, exit);
    }
    GO(op);
}

ALWAYS_INLINE Status enter(Vm *vm, Frame *frame, Op *op) {
    if (LIKELY(op->native >= NATIVE_START)) {
        Exit exit = native_run(vm->cache, frame, op);
        if (LIKELY(exit_is_status(exit))) return (Status)exit;
        op = exit_op(vm->cache, exit);
    }
    return interpret(vm, frame, op);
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

ALWAYS_INLINE Status run_program(Vm *vm, Frame *frame, Op *entry) {
    Program *program = frame->code->program;
    frame->is_logged = vm->feedback.logging;
    Status status = program->running++ ? reenter(vm, frame, program, entry) : enter(vm, frame, entry);
    program->running--;
    // A fault may come before near memory is paid for. It must be cleared all the same.
    if (UNLIKELY(status > STATUS_REVERT)) frame->memory_size = MAX(frame->memory_size, program->near_memory);
    return status;
}

static Status run_view(Vm *vm, Frame *frame, void *entry) {
    return run_program(vm, frame, entry);
}

// False if the code must run on the stepper.
static NEVER_INLINE bool prepare_program(Vm *vm, Code *code) {
    CodeCache *cache = vm->cache;
    if (!cache->program_count) cache->fork = vm->fork;
    if (vm->fork != cache->fork || !cache_wants(cache, code)) return false;
    code->program = cache_add_program(cache, code);
    return true;
}

// The first op for a call that is unusual, or the first of its function. Null if the cache is full.
static NEVER_INLINE Op *find_entry(Vm *vm, const Frame *frame, EntryPoint *entry_point) {
    const Message *message = &frame->message;
    Shape *usual = &entry_point->usual;
    bool is_usual = usual->selector && !entry_point->if_usual && word_is_zero(message->value);
    Op **entry = is_usual ? &entry_point->if_usual : &entry_point->if_other;
    if (*entry || cache_is_full(vm->cache)) return *entry;
    if (is_usual) usual->size = (uint32_t)message->input.size;
    return *entry = translate_entry(vm, frame->code, is_usual ? *usual : (Shape){usual->selector, 0});
}

Status fast_run(Vm *vm, Frame *frame) {
    Code *code = frame->code;
    const Message *message = &frame->message;
    if (UNLIKELY(!code->program || vm->fork != vm->cache->fork) && !prepare_program(vm, code))
        return stepper_run(vm, frame, 0, 0);
    EntryPoint *entry_point = entry_points_find(&code->program->entry_points, bytes_first_four(message->input));
    Op *entry = entry_point->if_usual;
    if (UNLIKELY(!entry || !entry_point_is_usual(entry_point, message)) &&
        !(entry = find_entry(vm, frame, entry_point)))
        return stepper_run(vm, frame, 0, 0);
    if (message->opcode == OP_STATICCALL && views_are_worth_it(vm, &entry_point->view_debt))
        return views_answer(vm, frame, &entry_point->view_debt, run_view, entry);
    return run_program(vm, frame, entry);
}
