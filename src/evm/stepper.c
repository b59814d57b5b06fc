#include "evm/stepper.h"

#include "evm/fast/cache.h"
#include "evm/semantics.h"

Word *stepper_stack(Frame *frame) {
    if (!frame->stack) frame->stack = memory_resize(NULL, STACK_LIMIT, sizeof(Word));
    return frame->stack;
}

OpcodeInfo opcode_under_older(Fork fork, uint8_t opcode) {
    static const uint8_t SINCE[256] = {
        [OP_REVERT] = FORK_BYZANTIUM,
        [OP_STATICCALL] = FORK_BYZANTIUM,
        [OP_RETURNDATASIZE] = FORK_BYZANTIUM,
        [OP_RETURNDATACOPY] = FORK_BYZANTIUM,
        [OP_SHL] = FORK_CONSTANTINOPLE,
        [OP_SHR] = FORK_CONSTANTINOPLE,
        [OP_SAR] = FORK_CONSTANTINOPLE,
        [OP_EXTCODEHASH] = FORK_CONSTANTINOPLE,
        [OP_CREATE2] = FORK_CONSTANTINOPLE,
        [OP_CHAINID] = FORK_ISTANBUL,
        [OP_SELFBALANCE] = FORK_ISTANBUL,
        [OP_BASEFEE] = FORK_LONDON,
        [OP_PUSH0] = FORK_SHANGHAI,
        [OP_TLOAD] = FORK_CANCUN,
        [OP_TSTORE] = FORK_CANCUN,
        [OP_MCOPY] = FORK_CANCUN,
        [OP_BLOBHASH] = FORK_CANCUN,
        [OP_BLOBBASEFEE] = FORK_CANCUN,
        [OP_CLZ] = FORK_OSAKA,
    };
    static const uint16_t GAS_BEFORE_BERLIN[256] = {
        [OP_SLOAD] = 800, [OP_BALANCE] = 700,  [OP_EXTCODESIZE] = 700,  [OP_EXTCODECOPY] = 700, [OP_EXTCODEHASH] = 700,
        [OP_CALL] = 700,  [OP_CALLCODE] = 700, [OP_DELEGATECALL] = 700, [OP_STATICCALL] = 700,
    };
    OpcodeInfo info = opcode_info(opcode);
    if (fork < FORK_BERLIN && GAS_BEFORE_BERLIN[opcode]) info.gas = GAS_BEFORE_BERLIN[opcode];
    return fork >= SINCE[opcode] ? info : (OpcodeInfo){0};
}

Word opcode_compute(uint8_t opcode, const Word in[3]) {
    switch (opcode) {
#define X(name, byte, pops, pushes, gas, class) IF_PURE_##class(case byte : return compute_##name(in[0], in[1], in[2]);)
        OPCODES(X)
#undef X
    default: assert(opcode == OP_EXP); return word_exp(in[0], in[1]);
    }
}

static Status perform(Vm *vm, Frame *frame, Step *step) {
    const Word *words = step->in;
    const Word *const in[OPERAND_LIMIT] = {words, words + 1, words + 2, words + 3, words + 4, words + 5, words + 6};
    frame->pc = step->pc;
    switch (step->opcode) {
#define X(name, byte, pops, pushes, gas, class) \
    IF_ACTS_##class(case OP_##name : return perform_##name(vm, frame, &step->out, in);)
        OPCODES(X)
#undef X
    default: return STATUS_UNDEFINED;
    }
}

static Status flow(Vm *vm, Code *code, Step *step, uint32_t *next) {
    uint8_t opcode = step->opcode;
    if (opcode_is_push(opcode)) step->out = code_pushed(code, step->pc);
    if (opcode == OP_PC) step->out = word_of(step->pc);
    if (opcode == OP_JUMP || (opcode == OP_JUMPI && !word_is_zero(step->in[1]))) {
        uint64_t destination = word_clamp(step->in[0]);
        if (destination >= code->scanned) code_scan_through(code, destination);
        if (!code_is_destination(code, destination)) return STATUS_BAD_JUMP;
        if (!vm_beat(vm)) return STATUS_OUT_OF_GAS;
        *next = (uint32_t)destination;
    }
    return STATUS_RUNNING;
}

// `top` points just above the top word.
static Status execute(Vm *vm, Frame *frame, Step *step, OpcodeInfo info, Word *top, uint32_t *next) {
    if (opcode_is_dup(step->opcode)) {
        *top = word_copy(top - info.pops);
        return STATUS_RUNNING;
    }
    if (opcode_is_swap(step->opcode)) {
        Word deep = word_copy(top - info.pops);
        top[-info.pops] = word_copy(top - 1);
        top[-1] = word_copy(&deep);
        return STATUS_RUNNING;
    }
    for (int i = 0; i < info.pops; i++) step->in[i] = word_copy(top - 1 - i);
    Status status = STATUS_RUNNING;
    if (info.class == CLASS_FLOW)
        status = flow(vm, frame->code, step, next);
    else if (info.class == CLASS_PURE)
        step->out = opcode_compute(step->opcode, step->in);
    else
        status = perform(vm, frame, step);
    if (info.pushes) top[-info.pops] = word_copy(&step->out);
    return status;
}

static NEVER_INLINE bool is_stopped_by_hook(Vm *vm, Frame *frame, Step *step, OpcodeInfo info) {
    for (int i = 0; i < MIN(info.pops, OPERAND_LIMIT); i++) step->in[i] = frame->stack[step->height - 1 - i];
    step->status = vm->hooks.before_step(vm->hooks.context, frame, step);
    return step->status != STATUS_RUNNING;
}

NEVER_INLINE Status stepper_run(Vm *vm, Frame *frame, uint32_t pc, uint32_t height) {
    Word *stack = stepper_stack(frame);
    Fork fork = pc ? vm->cache->fork : vm->fork; // only the fast tier hands over a frame that has begun
    Step step = {0};
    frame->step = &step;
    while (step.status == STATUS_RUNNING) {
        step.pc = pc;
        step.opcode = frame->code->bytes.data[pc];
        step.height = height;
        pc += opcode_size(step.opcode);
        OpcodeInfo info = opcode_under(fork, step.opcode);
        if (height < info.pops || height - info.pops + info.pushes > STACK_LIMIT)
            step.status = STATUS_BAD_STACK;
        else if (info.class == CLASS_UNDEFINED)
            step.status = STATUS_UNDEFINED;
        else if (UNLIKELY(vm->hooks.before_step) && is_stopped_by_hook(vm, frame, &step, info))
            break;
        else if (!frame_charge(frame, info.gas))
            step.status = STATUS_OUT_OF_GAS;
        else
            step.status = execute(vm, frame, &step, info, stack + height, &pc);
        height += info.pushes - info.pops;
        if (vm->observer && vm->observer->step) vm->observer->step(vm->observer, frame, &step);
    }
    frame->step = NULL;
    return step.status;
}
