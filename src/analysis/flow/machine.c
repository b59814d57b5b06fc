#include "analysis/flow/machine.h"

enum {
    RECURSION_LIMIT = 2, // activations of one call site that are followed
    SCRATCH_SIZE = 2 * WORD_SIZE,
    PANIC_SELECTOR = 0x4e487b71,
    PANIC_CODE_OFFSET = 4,
    PANIC_ASSERTION = 1,
    COMPUTE_WORK = 4, // it may keep a new word
};

// solc pushes all labels at one width, which tells them from small numbers that happen to point at a JUMPDEST.
static uint8_t narrowest_label_push(const Code *code) {
    const uint8_t *bytes = code->bytes.data;
    for (uint32_t pc = 0; pc < code->bytes.size; pc += opcode_size(bytes[pc]))
        if (bytes[pc] == OP_PUSH1 && (bytes[pc + 2] == OP_JUMP || bytes[pc + 2] == OP_JUMPI) &&
            code_is_destination(code, bytes[pc + 1]))
            return OP_PUSH1;
    return OP_PUSH1 + 1;
}

Machine *machine_new(const Code *code) {
    Machine *machine = NEW(Machine);
    machine->facts.code = code;
    machine->label_push = narrowest_label_push(code);
    return machine;
}

void machine_free(Machine *machine) {
    fact_table_free(&machine->facts);
    free(machine);
}

static void describe_target(FactTable *facts, FlowAction *action, Fact target) {
    if (fact_is_constant(target)) {
        action->target = TARGET_CONSTANT;
        action->address = word_to_address(fact_word(facts, target));
    } else if (target.kind == FACT_STORED || target.kind == FACT_STORED_ADDRESS) {
        action->target = TARGET_STORED;
        action->slot_kind = SLOT_EXACT;
        action->slot = fact_word(facts, target);
        action->slot_shift = target.shift;
    } else if (target.kind == FACT_SELF) {
        action->target = TARGET_SELF;
    }
}

static bool sets_assertion_panic(const Machine *machine, const Fact *in) {
    const FactTable *facts = &machine->facts;
    uint32_t selector;
    return fact_number(facts, in[0]) == PANIC_CODE_OFFSET && fact_number(facts, in[1]) == PANIC_ASSERTION &&
           fact_leading_selector(facts, machine->cells[CELL_LOW], &selector) && selector == PANIC_SELECTOR;
}

static void note_action(Machine *machine, uint32_t pc, uint8_t opcode, const Fact *in) {
    FactTable *facts = &machine->facts;
    FlowAction action = {.opcode = opcode, .pc = pc};
    switch (opcode) {
    case OP_SLOAD:
    case OP_SSTORE:
        action.kind = opcode == OP_SLOAD ? ACTION_LOAD : ACTION_STORE;
        action.slot_kind = fact_slot(facts, in[0], &action.slot);
        break;
    case OP_CALL:
    case OP_CALLCODE:
    case OP_DELEGATECALL:
    case OP_STATICCALL: {
        bool has_value = opcode == OP_CALL || opcode == OP_CALLCODE;
        action.kind = ACTION_CALL;
        action.may_pay = has_value && fact_number(facts, in[2]) != 0;
        describe_target(facts, &action, in[1]);
        action.has_selector = fact_number(facts, in[3 + has_value]) != 0 &&
                              fact_leading_selector(facts, machine->cells[CELL_SELECTOR], &action.selector);
        break;
    }
    case OP_CREATE:
    case OP_CREATE2:
        action.kind = ACTION_CREATE;
        action.may_pay = fact_number(facts, in[0]) != 0;
        break;
    case OP_SELFDESTRUCT:
        action.kind = ACTION_SELFDESTRUCT;
        action.may_pay = true;
        describe_target(facts, &action, in[0]);
        break;
    case OP_MSTORE:
        if (!sets_assertion_panic(machine, in)) return;
        action.kind = ACTION_ASSERTION;
        break;
    case OP_INVALID: action.kind = ACTION_ASSERTION; break;
    case OP_ORIGIN: action.kind = ACTION_ORIGIN; break;
    case OP_BLOCKHASH:
    case OP_COINBASE:
    case OP_TIMESTAMP:
    case OP_NUMBER:
    case OP_PREVRANDAO:
    case OP_GASLIMIT:
    case OP_BASEFEE:
    case OP_BLOBBASEFEE: action.kind = ACTION_BLOCK_READ; break;
    default: return;
    }
    vector_push(machine->actions, action);
}

// Something is written from this offset on.
static void overwrite(Machine *machine, Fact offset) {
    uint64_t start = fact_is_constant(offset) ? fact_number(&machine->facts, offset) : 0;
    if (start < WORD_SIZE) machine->cells[CELL_LOW] = UNKNOWN_FACT;
    if (start < SCRATCH_SIZE) machine->cells[CELL_HIGH] = UNKNOWN_FACT;
}

static Fact *scratch_cell(Machine *machine, uint64_t offset) {
    return offset == 0 ? &machine->cells[CELL_LOW] : offset == WORD_SIZE ? &machine->cells[CELL_HIGH] : NULL;
}

static void store(Machine *machine, Fact offset, Fact fact) {
    FactTable *facts = &machine->facts;
    if (fact.kind == FACT_LABEL) fact = fact_of(facts, FACT_CONSTANT, fact_word(facts, fact));
    Fact *cell = scratch_cell(machine, fact_number(facts, offset));
    if (cell) {
        *cell = fact;
        return;
    }
    overwrite(machine, offset);
    machine->cells[CELL_LATEST] = fact;
    // A selector is stored before the arguments, which may look like one, or else merged in after them.
    uint32_t selector;
    bool is_first = machine->cells[CELL_SELECTOR].kind == FACT_UNKNOWN;
    if ((is_first || fact.kind == FACT_HEADED) && fact_leading_selector(facts, fact, &selector))
        machine->cells[CELL_SELECTOR] = (Fact){.kind = FACT_HEADED, .word = fact.word};
}

// The optimiser keeps long constants after the code, and fetches them through memory.
static void copy_code(Machine *machine, const Fact *in) {
    FactTable *facts = &machine->facts;
    if (fact_is_constant(in[1]) && fact_number(facts, in[2]) == WORD_SIZE)
        store(machine, in[0], fact_of(facts, FACT_CONSTANT, word_at(facts->code->bytes, fact_number(facts, in[1]))));
    else if (in[1].kind == FACT_BUCKET && in[1].shift && fact_number(facts, in[0]) == WORD_SIZE - 2 &&
             fact_number(facts, in[2]) == 2)
        machine->cells[CELL_LOW] = (Fact){.kind = FACT_BUCKET_START, .word = in[1].word};
    else
        overwrite(machine, in[0]);
}

static Fact hash(Machine *machine, const Fact *in) {
    FactTable *facts = &machine->facts;
    // A key of any length is hashed outside the scratch space, with the slot stored last.
    if (fact_number(facts, in[0]) >= SCRATCH_SIZE) return fact_hash(facts, machine->cells[CELL_LATEST]);
    const Fact *last = scratch_cell(machine, fact_number(facts, in[0]) + fact_number(facts, in[1]) - WORD_SIZE);
    return fact_hash(facts, last && fact_is_constant(in[1]) ? *last : UNKNOWN_FACT);
}

// Any instruction but those that move along the code or the stack. Returns what it pushes, if it does.
static Fact perform(Machine *machine, uint8_t opcode, const Fact *in) {
    FactTable *facts = &machine->facts;
    if (OPCODE_ROWS[opcode].class == CLASS_PURE || opcode == OP_EXP) {
        machine->work += COMPUTE_WORK;
        return fact_compute(facts, opcode, in);
    }
    switch (opcode) {
    case OP_ADDRESS: return (Fact){.kind = FACT_SELF};
    case OP_CALLDATALOAD: return fact_number(facts, in[0]) ? UNKNOWN_FACT : (Fact){.kind = FACT_CALLDATA_HEAD};
    case OP_SLOAD: return fact_is_constant(in[0]) ? fact_of(facts, FACT_STORED, fact_word(facts, in[0])) : UNKNOWN_FACT;
    case OP_KECCAK256: return hash(machine, in);
    case OP_MLOAD: {
        const Fact *cell = scratch_cell(machine, fact_number(facts, in[0]));
        return cell ? *cell : UNKNOWN_FACT;
    }
    case OP_MSTORE: store(machine, in[0], in[1]); break;
    case OP_CODECOPY: copy_code(machine, in); break;
    case OP_MSTORE8:
    case OP_MCOPY:
    case OP_CALLDATACOPY:
    case OP_RETURNDATACOPY: overwrite(machine, in[0]); break;
    case OP_EXTCODECOPY: overwrite(machine, in[1]); break;
    default:
        if (opcode_is_call(opcode)) memset(machine->cells, 0, sizeof machine->cells);
    }
    return UNKNOWN_FACT;
}

// False if it pushes a return label that is on the stack too often already.
static bool push(Machine *machine, uint32_t pc) {
    const Code *code = machine->facts.code;
    uint8_t opcode = code->bytes.data[pc], next = code->bytes.data[pc + opcode_size(opcode)];
    Word word = code_pushed(code, pc);
    if (opcode < machine->label_push || !code_is_destination(code, word_clamp(word)) || next == OP_JUMP ||
        next == OP_JUMPI) {
        machine->stack[machine->height++] = fact_of(&machine->facts, FACT_CONSTANT, word);
        return true;
    }
    Fact label = {.kind = FACT_LABEL, .word = pc};
    unsigned copies = 0;
    for (uint32_t i = 0; i < machine->height; i++) copies += fact_equal(machine->stack[i], label);
    machine->work += machine->height / 8;
    machine->stack[machine->height++] = label;
    return copies < RECURSION_LIMIT;
}

BlockExit machine_run(Machine *machine, const FlowBlock *block) {
    const uint8_t *bytes = machine->facts.code->bytes.data;
    for (uint32_t pc = block->start; pc <= block->last; pc += opcode_size(bytes[pc])) {
        uint8_t opcode = bytes[pc];
        OpcodeInfo info = opcode_info(opcode);
        machine->work++;
        if (!info.name || machine->height < info.pops || machine->height - info.pops + info.pushes > STACK_LIMIT)
            return EXIT_HALT;
        Fact *end = machine->stack + machine->height;
        if (opcode_is_push(opcode)) {
            if (!push(machine, pc)) return EXIT_RECURSION;
        } else if (opcode_is_dup(opcode)) {
            machine->stack[machine->height++] = end[-info.pops];
        } else if (opcode_is_swap(opcode)) {
            Fact top = end[-1];
            end[-1] = end[-info.pops];
            end[-info.pops] = top;
        } else {
            Fact in[OPERAND_LIMIT] = {0};
            for (unsigned i = 0; i < info.pops; i++) in[i] = machine->stack[--machine->height];
            if (opcode == OP_JUMP || opcode == OP_JUMPI) {
                machine->target = in[0];
                machine->condition = in[1];
                return opcode == OP_JUMP ? EXIT_JUMP : EXIT_BRANCH;
            }
            if (machine->actions) note_action(machine, pc, opcode, in);
            if (info.class == CLASS_HALT) return EXIT_HALT;
            Fact out =
                opcode == OP_PC ? fact_of(&machine->facts, FACT_CONSTANT, word_of(pc)) : perform(machine, opcode, in);
            if (info.pushes) machine->stack[machine->height++] = out;
        }
    }
    return EXIT_NEXT;
}
