#include "evm/fast/translate.h"

#include "evm/fast/translator.h"
#include "evm/stepper.h"

enum { GAS_DUE_LIMIT = 1 << 30 };

static bool fail(Translator *t, Status status, uint32_t pc) {
    note_last_branch(t);
    emit(t, KIND_FAIL, (Op){.a = cache_constant(t->cache, word_of(status)), .pc = pc});
    return false;
}

static void push(Translator *t, Value value) {
    t->stack[t->at.height++] = value;
}

void translate_push(Translator *t, unsigned kind, Op op, unsigned bits) {
    Registers taken = {0};
    for (uint32_t i = 0; i < t->at.height; i++)
        if (t->stack[i].kind == VALUE_REGISTER) registers_take(t, &taken, t->stack[i].place);
    op.out = registers_take_free(t, &taken, t->at.height, bits);
    emit(t, kind, op);
    push(t, (Value){op.out, (uint16_t)bits, VALUE_REGISTER, false});
}

// Takes back the latest ops, as long as they only compute what nothing holds any more.
static void drop_unused(Translator *t) {
    for (Op **next = &t->cache->next_op; *next > t->start; (*next)--) {
        const Op *last = *next - 1;
        if (kind_info(last->kind).class != CLASS_PURE || translator_holds(t, last->out)) return;
    }
}

static Value pushed_value(Translator *t, uint32_t pc) {
    Word word = code_pushed(t->code, pc);
    Value value = value_of(t, word);
    // Compilers push every label at one width, so in all but tiny code a single byte is a number.
    bool wide_enough = t->code->bytes.data[pc] > OP_PUSH1 || t->code->bytes.size <= UINT8_MAX;
    if (wide_enough && code_is_destination(t->code, word_clamp(word))) value.kind = VALUE_LABEL;
    return value;
}

static bool translate_flow(Translator *t, uint32_t pc, uint8_t opcode, OpcodeInfo info) {
    Value *top = t->stack + t->at.height;
    switch (opcode_family(opcode)) {
    case OP_PUSH0:
    case OP_PUSH1: push(t, pushed_value(t, pc)); return true;
    case OP_PC: push(t, value_of(t, word_of(pc))); return true;
    case OP_DUP1: push(t, top[-info.pops]); return true;
    case OP_SWAP1: {
        Value deep = top[-info.pops];
        top[-info.pops] = top[-1];
        top[-1] = deep;
        return true;
    }
    case OP_JUMP:
        t->at.height--;
        t->at.is_jumping = true;
        t->at.destination = top[-1];
        t->at.came_from = hash_mix(t->at.came_from, pc);
        return true;
    case OP_JUMPI: t->at.height -= 2; return branch_translate(t, pc, top[-1], top[-2]);
    case OP_POP:
        t->at.height--;
        drop_unused(t);
        return true;
    default: return true;
    }
}

static void emit_operation(Translator *t, uint32_t pc, uint8_t opcode, OpcodeInfo info, Value *in) {
    bool is_metered = info.class == CLASS_METERED || info.class == CLASS_HALT;
    bool is_log = opcode >= OP_LOG0 && opcode <= OP_LOG4; // a hook may end the frame there
    branch_note_flag(t, pc, opcode, in);
    near_note_writes(t, opcode, in);
    uint16_t bits = result_bits(t, opcode, in);
    unsigned kind = is_metered ? near_plain_kind(t, pc, opcode, in) : noting_kind(t, opcode, in);
    if (is_metered || is_log || opcode == OP_MSIZE) near_pay(t);
    if (opcode == OP_LOG1 || opcode_is_call(opcode) || info.class == CLASS_HALT) note_last_branch(t);
    Op op = op_on(t, in[0], in[1]);
    op.c = in[2].place;
    op.number = kind == opcode || is_metered ? pc : code_site(t->code, pc);
    op.passes_all_gas = opcode_is_call(opcode) && passes_all_gas(t, pc, in[0]);
    if (is_metered) op.gas = take_gas(t);
    if (info.pushes) {
        translate_push(t, kind, op, bits);
        t->stack[t->at.height - 1].is_arithmetic = opcode_can_wrap(opcode);
    } else {
        emit(t, kind, op);
    }
    if (kind_info(kind).pops > 3)
        emit(t, KIND_OPERANDS, (Op){.a = in[3].place, .b = in[4].place, .c = in[5].place, .out = in[6].place});
}

static bool translate_operation(Translator *t, uint32_t pc, uint8_t opcode, OpcodeInfo info) {
    Value in[OPERAND_LIMIT] = {0}, result;
    for (int i = 0; i < info.pops; i++) in[i] = t->stack[--t->at.height];
    if (simplify(t, &opcode, in, &result) || bounds_settle(t, opcode, in, &result)) {
        push(t, result);
        drop_unused(t);
        return true;
    }
    if (!known_translate(t, opcode, in) && !near_translate(t, opcode, in)) emit_operation(t, pc, opcode, info, in);
    t->at.guess = known_worth_guessing(t, opcode, in);
    if (t->at.guess) branch_pause(t);
    return info.class != CLASS_HALT && !t->at.guess;
}

static bool translate_jump(Translator *t) {
    if (!value_is_constant(t->at.destination)) {
        branch_pause(t);
        return false;
    }
    uint64_t destination = word_clamp(value_word(t, t->at.destination));
    if (!code_is_destination(t->code, destination)) return fail(t, STATUS_BAD_JUMP, t->at.pc - 1);
    t->at.jumped_back = destination < t->at.pc;
    t->at.pc = (uint32_t)destination;
    t->at.is_jumping = false;
    return true;
}

static bool translate_instruction(Translator *t) {
    if (cache_is_full(t->cache)) {
        branch_pause(t);
        return false;
    }
    if (t->at.is_jumping) return translate_jump(t);
    if (t->at.gas > GAS_DUE_LIMIT) emit(t, KIND_CHARGE, (Op){.number = (uint32_t)take_gas(t)});
    uint32_t pc = t->at.pc;
    uint8_t opcode = t->code->bytes.data[pc];
    if (opcode == OP_JUMPDEST && !join_arrive(t)) return false;
    OpcodeInfo info = opcode_under(t->cache->fork, opcode);
    if (info.class == CLASS_UNDEFINED) return fail(t, STATUS_UNDEFINED, pc);
    if (t->at.height < info.pops || t->at.height - info.pops + info.pushes > STACK_LIMIT)
        return fail(t, STATUS_BAD_STACK, pc);
    t->at.pc += opcode_size(opcode);
    t->at.jumped_back = false;
    t->at.gas += info.gas;
    return info.class == CLASS_FLOW ? translate_flow(t, pc, opcode, info) : translate_operation(t, pc, opcode, info);
}

void translate_path(Translator *t) {
    t->start = t->cache->next_op;
    while (translate_instruction(t)) continue;
}

NEVER_INLINE Op *translate_entry(Vm *vm, const Code *code, Shape shape) {
    Translator t = {.vm = vm, .cache = vm->cache, .code = code, .program = code->program, .at = {.shape = shape}};
    Op *entry = vm->cache->next_op;
    translate_path(&t);
    return entry;
}
