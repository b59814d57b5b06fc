#include "generator.h"

#include "evm/frame.h"
#include "generator_values.h"
#include "samples.h"

// Memory above the scratch space holds a count that bounds recursion.
enum { FUNCTION_LIMIT = 4, CALL_COUNT_OFFSET = 2 * SCRATCH_SIZE, RECURSIVE_CALL_LIMIT = 12 };
enum { FREE_POINTER = 0x40, SELECTOR_START = 0xab, SELECTOR_COUNT = 3 };

typedef struct Function {
    Label entry;
    unsigned arguments, results;
} Function;

typedef struct Generator {
    Emitter emitter;
    Function functions[FUNCTION_LIMIT];
    unsigned function_count;
    unsigned first_callable; // a call to a function before this one may recurse
    unsigned floor;          // words below this height steer the flow, and must stay in place
    unsigned budget;         // statements left
} Generator;

static void add_block(Generator *g);

static Label new_label(Emitter *e) {
    return assembler_new_label(&e->assembler);
}

static void jump_to(Emitter *e, Label label, unsigned opcode) {
    emit_label(e, label);
    if (emitter_one_in(e, 12)) emit_disguise(e);
    bool is_own_condition = opcode == OP_JUMP && emitter_one_in(e, 4); // no label that is jumped to is at 0
    if (is_own_condition) emit_op(e, OP_DUP1);
    emit_op(e, is_own_condition ? OP_JUMPI : opcode);
}

// Brings the stack to a height. What is dropped is mostly folded into what stays, so that an error in it shows.
static void level(Generator *g, unsigned height) {
    Emitter *e = &g->emitter;
    while (e->height < height) emit_value(e, 1);
    while (e->height > height) emit_op(e, e->height < g->floor + 2 || emitter_one_in(e, 3) ? OP_POP : OP_ADD);
}

static void add_level_block(Generator *g, unsigned height) {
    add_block(g);
    level(g, height);
}

static void add_value(Generator *g) {
    emit_value(&g->emitter, 3);
}

static void add_shuffle(Generator *g) {
    Emitter *e = &g->emitter;
    level(g, MAX(e->height, g->floor + 2));
    for (unsigned i = 1 + emitter_pick(e, 6); i--;)
        emit_op(e, OP_SWAP1 + emitter_pick(e, MIN(e->height - g->floor - 1, REACH)));
}

static void add_assignment(Generator *g) {
    add_value(g);
    add_shuffle(g);
    emit_op(&g->emitter, OP_POP);
}

// Pushes a condition. At times it is the short circuit of && or ||, whose arms meet just before the test.
static void add_condition(Generator *g) {
    Emitter *e = &g->emitter;
    emit_condition(e);
    while (emitter_one_in(e, 3)) {
        Label end = new_label(e);
        unsigned height = e->height;
        emit_op(e, OP_DUP1);
        if (emitter_one_in(e, 2)) emit_op(e, OP_ISZERO);
        jump_to(e, end, OP_JUMPI);
        emit_op(e, OP_POP);
        emit_condition(e);
        while (e->height > height) emit_op(e, OP_POP);
        assembler_place(&e->assembler, end);
        if (emitter_one_in(e, 3)) emit_op(e, OP_ISZERO);
    }
}

static void add_if(Generator *g) {
    Emitter *e = &g->emitter;
    Label otherwise = new_label(e), end = new_label(e);
    add_condition(g);
    jump_to(e, otherwise, OP_JUMPI);
    unsigned height = e->height;
    add_level_block(g, height);
    bool has_else = emitter_one_in(e, 2);
    if (has_else) jump_to(e, end, OP_JUMP);
    assembler_place(&e->assembler, otherwise);
    if (has_else) add_level_block(g, height);
    assembler_place(&e->assembler, end);
}

// `c ? a : d ? b : …`: the arms know different things about the word that they leave.
static void add_choice(Generator *g) {
    Emitter *e = &g->emitter;
    Label end = new_label(e);
    bool are_flags = emitter_one_in(e, 2); // but for the last, so that the first to merge have a width in common
    for (unsigned arms = 1 + emitter_pick(e, 4); arms--;) {
        Label otherwise = new_label(e);
        add_condition(g);
        jump_to(e, otherwise, OP_JUMPI);
        emit_value(e, 1);
        if (are_flags) emit_op(e, OP_ISZERO);
        jump_to(e, end, OP_JUMP);
        e->height--;
        assembler_place(&e->assembler, otherwise);
    }
    emit_value(e, 1);
    assembler_place(&e->assembler, end);
    if (are_flags || emitter_one_in(e, 2)) emit_masks(e);
}

// Counts down a word that lies below the loop's own variables.
static void add_loop(Generator *g) {
    Emitter *e = &g->emitter;
    Label head = new_label(e), end = new_label(e);
    unsigned outer_floor = g->floor, variables = emitter_pick(e, 7);
    emit_small(e, 6);
    g->floor = e->height;
    level(g, g->floor + variables);
    assembler_place(&e->assembler, head);
    emit_op(e, OP_DUP1 + variables);
    emit_op(e, OP_ISZERO);
    jump_to(e, end, OP_JUMPI);
    add_level_block(g, g->floor + variables);
    emit_number(e, 1);
    emit_op(e, OP_DUP1 + variables + 1);
    emit_op(e, OP_SUB);
    emit_op(e, OP_SWAP1 + variables);
    bool tests_old_count = emitter_one_in(e, 2);
    if (!tests_old_count) emit_op(e, OP_POP);
    jump_to(e, head, tests_old_count ? OP_JUMPI : OP_JUMP);
    assembler_place(&e->assembler, end);
    g->floor = outer_floor;
}

// A jump through a table in memory.
static void add_switch(Generator *g) {
    Emitter *e = &g->emitter;
    Label cases[4], end = new_label(e);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        emit_label(e, cases[i] = new_label(e));
        emit_number(e, WORD_SIZE * i);
        emit_op(e, OP_MSTORE);
    }
    emit_value(e, 1);
    ASSEMBLER_ADD(&e->assembler, OP_PUSH1, 3, OP_AND, OP_PUSH1, 5, OP_SHL, OP_MLOAD);
    emit_op(e, OP_JUMP);
    unsigned height = e->height;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assembler_place(&e->assembler, cases[i]);
        add_level_block(g, height);
        if (!emitter_one_in(e, 4)) jump_to(e, end, OP_JUMP);
    }
    assembler_place(&e->assembler, end);
}

static void add_internal_call(Generator *g) {
    Emitter *e = &g->emitter;
    unsigned index = emitter_pick(e, g->function_count), height = e->height;
    Function function = g->functions[index];
    Label back = new_label(e), end = new_label(e);
    if (index < g->first_callable) {
        emit_number(e, CALL_COUNT_OFFSET);
        ASSEMBLER_ADD(&e->assembler, OP_DUP1, OP_MLOAD, OP_PUSH1, 1, OP_ADD, OP_DUP1, OP_SWAP1 + 1, OP_MSTORE, OP_PUSH1,
                      RECURSIVE_CALL_LIMIT, OP_LT);
        jump_to(e, end, OP_JUMPI);
    }
    emit_label(e, back);
    if (emitter_one_in(e, 10)) emit_disguise(e);
    level(g, e->height + function.arguments);
    jump_to(e, function.entry, OP_JUMP);
    assembler_place(&e->assembler, back);
    e->height = height + function.results;
    if (index < g->first_callable) level(g, height);
    assembler_place(&e->assembler, end);
}

static void add_store(Generator *g) {
    static const uint8_t STORES[] = {OP_MSTORE, OP_MSTORE, OP_MSTORE8, OP_SSTORE, OP_TSTORE};
    Emitter *e = &g->emitter;
    uint8_t opcode = EMITTER_ANY(e, STORES);
    emit_value(e, 2);
    emit_small(e, opcode == OP_SSTORE || opcode == OP_TSTORE ? 4 : SCRATCH_SIZE);
    emit_op(e, opcode);
}

// Whole words at a few fixed places, which the translator remembers: stores one, copies one from the code, loads one,
// or hashes some.
static void add_word_access(Generator *g) {
    Emitter *e = &g->emitter;
    static const uint8_t ACCESSES[] = {OP_MSTORE, OP_MSTORE, OP_MSTORE, OP_CODECOPY, OP_MLOAD, OP_MLOAD, OP_KECCAK256};
    for (unsigned count = 1 + emitter_pick(e, 4); count--;) {
        uint8_t opcode = EMITTER_ANY(e, ACCESSES);
        if (opcode == OP_MSTORE) emit_value(e, emitter_pick(e, 2));
        if (opcode == OP_KECCAK256) emit_number(e, WORD_SIZE << emitter_pick(e, 2));
        if (opcode == OP_CODECOPY) {
            emit_number(e, WORD_SIZE);
            emit_small(e, 2000);
        }
        uint64_t offset = emitter_one_in(e, 80) ? NEAR_MEMORY - 3 * WORD_SIZE : 0;
        emit_number(e, offset + (uint64_t)WORD_SIZE * emitter_pick(e, 4));
        if (emitter_one_in(e, 8)) emit_disguise(e);
        emit_op(e, opcode);
        if (opcode == OP_MLOAD && emitter_one_in(e, 3)) emit_masks(e);
    }
}

// Compares words that stay on the stack, as the compiler's checks do. What that shows of their widths is then used.
static void add_check(Generator *g) {
    static const uint8_t TESTS[] = {OP_LT, OP_GT, OP_SLT, OP_SGT, OP_EQ};
    Emitter *e = &g->emitter;
    Label end = new_label(e);
    emit_value(e, 1);
    emit_value(e, 1);
    if (emitter_one_in(e, 2)) {
        emit_op(e, OP_DUP1 + 1);
        emit_op(e, emitter_one_in(e, 2) ? OP_ADD : OP_AND);
    }
    if (emitter_one_in(e, 2)) emit_op(e, OP_SWAP1);
    emit_op(e, OP_DUP1 + 1);
    emit_op(e, OP_DUP1 + 1);
    emit_op(e, EMITTER_ANY(e, TESTS));
    if (emitter_one_in(e, 2)) emit_op(e, OP_ISZERO);
    jump_to(e, end, OP_JUMPI);
    emit_masks(e);
    emit_op(e, OP_SWAP1);
    emit_masks(e);
    assembler_place(&e->assembler, end);
}

static void add_range(Emitter *e) {
    emit_small(e, SCRATCH_SIZE);
    emit_small(e, SCRATCH_SIZE);
}

static void add_copy(Generator *g) {
    static const uint8_t COPIES[] = {OP_CALLDATACOPY, OP_CODECOPY, OP_MCOPY, OP_EXTCODECOPY, OP_RETURNDATACOPY};
    Emitter *e = &g->emitter;
    uint8_t opcode = EMITTER_ANY(e, COPIES);
    if (opcode == OP_RETURNDATACOPY) {
        emit_op(e, OP_RETURNDATASIZE);
        emit_number(e, emitter_one_in(e, 20));
    } else {
        add_range(e);
    }
    emit_small(e, SCRATCH_SIZE);
    if (opcode == OP_EXTCODECOPY) emit_address(e);
    emit_op(e, opcode);
}

// Uses Solidity's free-memory pointer, which the translator follows: sets it, writes at it, or moves it on.
static void add_allocation(Generator *g) {
    Emitter *e = &g->emitter;
    unsigned choice = emitter_pick(e, 5);
    if (choice == 0) {
        emit_number(e, emitter_pick(e, 7) * (uint64_t)WORD_SIZE);
    } else {
        ASSEMBLER_ADD(&e->assembler, OP_PUSH1, FREE_POINTER, OP_MLOAD, OP_PUSH1, SCRATCH_SIZE - 1, OP_AND);
        e->height++;
        emit_op(e, OP_DUP1);
        if (choice == 1) {
            emit_value(e, 1);
            emit_op(e, OP_SWAP1);
            emit_op(e, OP_MSTORE);
        }
        if (choice <= 2) return;
        if (choice == 3)
            emit_op(e, OP_RETURNDATASIZE);
        else
            emit_small(e, 64);
        emit_op(e, OP_ADD);
    }
    emit_number(e, FREE_POINTER);
    emit_op(e, OP_MSTORE);
}

// Looks at the call as a dispatcher does.
static void add_dispatch(Generator *g) {
    Emitter *e = &g->emitter;
    Label end = new_label(e);
    if (emitter_one_in(e, 3)) {
        emit_op(e, emitter_one_in(e, 2) ? OP_CALLVALUE : OP_CALLDATASIZE);
        emit_op(e, OP_DUP1);
    } else {
        emit_number(e, emitter_one_in(e, 8));
        emit_op(e, OP_CALLDATALOAD);
        if (emitter_one_in(e, 3)) emit_op(e, OP_DUP1);
        ASSEMBLER_ADD(&e->assembler, OP_PUSH1, 224, OP_SHR, OP_DUP1, OP_PUSH1 + 3, SELECTOR_START, 0, 0,
                      (uint8_t)emitter_pick(e, SELECTOR_COUNT), OP_EQ);
        e->height++;
    }
    jump_to(e, end, OP_JUMPI);
    add_level_block(g, e->height);
    assembler_place(&e->assembler, end);
}

static void add_log(Generator *g) {
    Emitter *e = &g->emitter;
    unsigned topics = emitter_pick(e, 5);
    level(g, e->height + topics);
    add_range(e);
    emit_op(e, OP_LOG0 + topics);
}

static void add_call(Generator *g) {
    static const uint8_t CALLS[] = {OP_CALL, OP_CALL, OP_CALLCODE, OP_DELEGATECALL, OP_STATICCALL};
    Emitter *e = &g->emitter;
    uint8_t opcode = EMITTER_ANY(e, CALLS);
    add_range(e);
    add_range(e);
    if (opcode == OP_CALL || opcode == OP_CALLCODE) emit_small(e, emitter_one_in(e, 4) ? 100 : 1);
    emit_address(e);
    emit_op(e, OP_GAS);
    if (!emitter_one_in(e, 3)) {
        emit_number(e, emitter_pick(e, 6));
        emit_op(e, OP_SHR);
    }
    emit_op(e, opcode);
}

// Runs this very program, or some of it, as creation code.
static void add_creation(Generator *g) {
    Emitter *e = &g->emitter;
    bool is_salted = emitter_one_in(e, 2);
    ASSEMBLER_ADD(&e->assembler, OP_CODESIZE, OP_PUSH0, OP_PUSH0, OP_CODECOPY);
    if (is_salted) emit_small(e, 2);
    if (emitter_one_in(e, 2))
        emit_op(e, OP_CODESIZE);
    else
        emit_small(e, 8);
    emit_number(e, 0);
    emit_small(e, 2);
    emit_op(e, is_salted ? OP_CREATE2 : OP_CREATE);
}

// Returns, or reverts with, the scratch space and the top of the stack.
static void add_ending(Generator *g) {
    static const uint8_t ABRUPT[] = {OP_STOP, OP_INVALID, OP_SELFDESTRUCT, 0xef};
    Emitter *e = &g->emitter;
    if (emitter_one_in(e, 20)) {
        emit_address(e);
        emit_op(e, EMITTER_ANY(e, ABRUPT));
        return;
    }
    uint64_t size = SCRATCH_SIZE;
    for (unsigned i = MIN(e->height, 2 * REACH); i--; size += WORD_SIZE) {
        emit_number(e, size);
        emit_op(e, OP_MSTORE);
    }
    emit_number(e, size);
    emit_number(e, 0);
    emit_op(e, emitter_one_in(e, 8) ? OP_REVERT : OP_RETURN);
}

// Under some condition, ends the program or jumps to any label at all.
static void add_escape(Generator *g) {
    Emitter *e = &g->emitter;
    Label stay = new_label(e);
    add_condition(g);
    jump_to(e, stay, OP_JUMPI);
    unsigned height = e->height;
    if (emitter_one_in(e, 2)) {
        add_ending(g);
    } else if (emitter_one_in(e, 4)) {
        emit_condition(e);
        emit_op(e, OP_DUP1);
        emit_op(e, OP_JUMPI);
        level(g, height);
    } else {
        jump_to(e, emitter_pick(e, (unsigned)e->assembler.labels.count), OP_JUMP);
    }
    e->height = height;
    assembler_place(&e->assembler, stay);
}

static void add_block(Generator *g) {
    static const struct {
        void (*add)(Generator *g);
        unsigned weight;
    } STATEMENTS[] = {
        {add_value, 14},   {add_shuffle, 14},       {add_assignment, 14}, {add_if, 15},    {add_loop, 9},
        {add_switch, 2},   {add_internal_call, 12}, {add_store, 6},       {add_copy, 2},   {add_log, 3},
        {add_call, 6},     {add_creation, 1},       {add_escape, 2},      {add_choice, 5}, {add_allocation, 20},
        {add_dispatch, 6}, {add_word_access, 14},   {add_check, 10},
    };
    unsigned total = 0;
    for (size_t i = 0; i < COUNT_OF(STATEMENTS); i++) total += STATEMENTS[i].weight;
    for (unsigned count = emitter_pick(&g->emitter, 5); count && g->budget; count--) {
        g->budget--;
        size_t chosen = 0;
        for (unsigned draw = emitter_pick(&g->emitter, total); draw >= STATEMENTS[chosen].weight; chosen++)
            draw -= STATEMENTS[chosen].weight;
        STATEMENTS[chosen].add(g);
    }
}

// As Solidity's are: the return address lies below the arguments, and the results replace them all.
static void add_function(Generator *g, unsigned index) {
    Emitter *e = &g->emitter;
    Function function = g->functions[index];
    g->first_callable = index + 1;
    g->floor = 1;
    g->budget = emitter_pick(e, 8);
    e->height = 1 + function.arguments;
    assembler_place(&e->assembler, function.entry);
    add_level_block(g, 1 + function.results);
    for (unsigned i = 0; i < function.results; i++) emit_op(e, OP_SWAP1 + i);
    emit_op(e, OP_JUMP);
}

static void add_main(Generator *g) {
    Emitter *e = &g->emitter;
    unsigned height = emitter_one_in(e, 100) ? STACK_LIMIT - 4 - emitter_pick(e, 30) : emitter_pick(e, REACH);
    while (e->height < height) emit_value(e, 0);
    g->budget = 1 + emitter_pick(e, 25);
    while (g->budget) add_block(g);
    add_ending(g);
}

Bytes generator_program(Arena *arena, Random *random) {
    Generator g = {.emitter.random = random};
    Emitter *e = &g.emitter;
    g.function_count = 1 + emitter_pick(e, FUNCTION_LIMIT);
    for (Function *function = g.functions; function < g.functions + g.function_count; function++) {
        function->entry = new_label(e);
        function->arguments = emitter_pick(e, 5);
        function->results = emitter_pick(e, 4);
    }
    add_main(&g);
    for (unsigned i = 0; i < g.function_count; i++) add_function(&g, i);

    Bytes code = assembler_finish(&e->assembler, arena);
    if (!emitter_one_in(e, 8)) return code;
    uint8_t *damaged = arena_copy(arena, code.data, code.size);
    for (unsigned i = emitter_pick(e, 4); i--;) {
        size_t place = random_below(random, code.size);
        damaged[place] = (uint8_t)random_next(random);
    }
    return (Bytes){damaged, emitter_one_in(e, 4) ? random_below(random, code.size) : code.size};
}

Bytes generator_input(Arena *arena, Random *random) {
    size_t size = (size_t)GENERATOR_INPUT_WORDS * WORD_SIZE;
    uint8_t *data = arena_take(arena, size);
    for (size_t at = 0; at < size; at += WORD_SIZE)
        word_store(data + at, random_one_in(random, 2) ? word_of(random_below(random, 4)) : sample_random_word(random));
    if (random_one_in(random, 2))
        memcpy(data, (uint8_t[]){SELECTOR_START, 0, 0, (uint8_t)random_below(random, SELECTOR_COUNT)}, 4);
    return (Bytes){data, random_one_in(random, 10) ? random_below(random, size) : size};
}
