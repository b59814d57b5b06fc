#include "analysis/recover/probe.h"

#include "analysis/recover/clue.h"
#include "base/map.h"
#include "base/vector.h"

enum {
    WORK_LIMIT = 30000, // in instructions run and clues copied
    WRITES_PER_WORK = 8,
    SELECTOR_SHIFT = 224,
};

// Memory is the list of what was written to it, latest first, so that paths share what they have in common.
typedef struct Write {
    const struct Write *earlier;
    uint64_t start, size;
    Clue clue; // the word, or where in the calldata it was copied from
    bool is_copy;
} Write;

typedef struct Path {
    uint32_t pc, height;
    Clue *stack;
    const Write *memory;
} Path;

typedef enum ProbeEnding { PATH_RUNNING, PATH_FAILED, PATH_ENDED, PATH_FORKED } ProbeEnding;

typedef struct CalldataProbe {
    const Code *code;
    ProbeCall call;
    ClueReader reader;
    Path path;
    VECTOR(Path) waiting;
    Map forks; // the contexts in which a branch has gone both ways
    size_t work;
    Arena arena;
} CalldataProbe;

static void write_memory(CalldataProbe *probe, const Clue *start, uint64_t size, Clue clue, bool is_copy) {
    Write write = {probe->path.memory, word_clamp(start->word), size, clue, is_copy};
    probe->path.memory = arena_copy(&probe->arena, &write, sizeof write);
}

static Clue read_memory(CalldataProbe *probe, uint64_t start) {
    const Write *write = probe->path.memory;
    size_t skipped = 0;
    for (; write && start - write->start >= write->size; write = write->earlier) skipped++;
    probe->work += skipped / WRITES_PER_WORK;
    if (write && write->is_copy) return clue_load(&probe->reader, &write->clue, start - write->start);
    if (!write || write->start != start) return (Clue){0};
    // Addresses are only examples, and some writes are not followed, so no branch may rely on this.
    return write->clue.kind == CLUE_CONSTANT ? (Clue){.word = write->clue.word} : write->clue;
}

// Any instruction but those that move along the code or the stack. Returns what it pushes, if it does.
static Clue perform(CalldataProbe *probe, uint8_t opcode, const Clue *in) {
    const ProbeCall *call = &probe->call;
    if (OPCODE_ROWS[opcode].class == CLASS_PURE || opcode == OP_EXP) return clue_compute(&probe->reader, opcode, in);
    switch (opcode) {
    case OP_CALLVALUE:
        if (call->value == PROBE_UNPAID) return clue_constant(word_of(0));
        return (Clue){.kind = call->value == PROBE_PAID ? CLUE_PAYMENT : CLUE_UNKNOWN};
    case OP_CALLDATASIZE: return (Clue){.kind = call->is_empty ? CLUE_CONSTANT : CLUE_ROOM};
    case OP_CALLDATALOAD:
        if (in[0].kind != CLUE_CONSTANT || !word_is_zero(in[0].word)) return clue_load(&probe->reader, &in[0], 0);
        return clue_constant(word_shl(word_of(call->selector), SELECTOR_SHIFT));
    case OP_MLOAD: return read_memory(probe, word_clamp(in[0].word));
    case OP_MSTORE: write_memory(probe, &in[0], WORD_SIZE, in[1], false); break;
    case OP_CALLDATACOPY:
        clue_note_copy(&probe->reader, &in[1], &in[2]);
        write_memory(probe, &in[0], word_clamp(in[2].word), in[1], true);
        break;
    case OP_CODECOPY: {
        Clue first = {.word = word_at(probe->code->bytes, word_clamp(in[1].word))};
        write_memory(probe, &in[0], word_clamp(in[2].word), first, false);
        break;
    }
    default: break;
    }
    return (Clue){0};
}

// The pc, and the internal calls that led to it. Never 0.
static uint64_t context(CalldataProbe *probe) {
    const Path *path = &probe->path;
    uint64_t hash = hash_mix(0, path->pc);
    for (uint32_t i = 0; i < path->height; i++) {
        uint64_t label = word_clamp(path->stack[i].word);
        if (path->stack[i].kind == CLUE_CONSTANT && code_is_destination(probe->code, label))
            hash = hash_mix(hash, label);
    }
    probe->work += path->height / 4;
    return hash | 1;
}

static ProbeEnding jump(CalldataProbe *probe, const Clue *target) {
    uint64_t pc = word_clamp(target->word);
    if (!code_is_destination(probe->code, pc)) return target->kind == CLUE_CONSTANT ? PATH_FAILED : PATH_ENDED;
    probe->path.pc = (uint32_t)pc;
    return PATH_RUNNING;
}

static void put_off(CalldataProbe *probe) {
    Path path = probe->path;
    path.stack = arena_copy(&probe->arena, path.stack, path.height * sizeof(Clue));
    vector_push(&probe->waiting, path);
}

// An open branch goes both ways once in each context, so a loop's body is seen once.
static ProbeEnding branch(CalldataProbe *probe, const Clue *target, const Clue *condition) {
    probe->reader.block++;
    if (clue_is_nonzero(condition)) return jump(probe, target);
    if (condition->kind == CLUE_CONSTANT) return word_is_zero(condition->word) ? PATH_RUNNING : jump(probe, target);
    if (map_add(&probe->forks, hash_mix(context(probe), probe->path.height))) {
        put_off(probe);
        if (jump(probe, target) == PATH_RUNNING) put_off(probe);
    }
    return PATH_FORKED;
}

static ProbeEnding step(CalldataProbe *probe) {
    Path *path = &probe->path;
    uint32_t pc = path->pc;
    uint8_t opcode = probe->code->bytes.data[pc];
    OpcodeInfo info = opcode_info(opcode);
    if (!info.name || path->height < info.pops || path->height - info.pops + info.pushes > STACK_LIMIT)
        return PATH_FAILED;
    if (info.class == CLASS_HALT) return opcode == OP_REVERT || opcode == OP_INVALID ? PATH_FAILED : PATH_ENDED;
    Clue *end = path->stack + path->height;
    path->pc += opcode_size(opcode);
    path->height = path->height - info.pops + info.pushes;
    if (opcode_is_push(opcode) || opcode == OP_PC) {
        *end = clue_constant(opcode == OP_PC ? word_of(pc) : code_pushed(probe->code, pc));
    } else if (opcode_is_dup(opcode)) {
        *end = end[-info.pops];
    } else if (opcode_is_swap(opcode)) {
        Clue top = end[-1];
        end[-1] = end[-info.pops];
        end[-info.pops] = top;
    } else if (opcode == OP_JUMP || opcode == OP_JUMPI) {
        return opcode == OP_JUMP ? jump(probe, &end[-1]) : branch(probe, &end[-1], &end[-2]);
    } else if (opcode == OP_JUMPDEST) {
        probe->reader.block++;
    } else if (opcode != OP_POP) {
        Clue in[3] = {0};
        for (int i = 0; i < MIN(info.pops, 3); i++) in[i] = end[-1 - i];
        Clue out = perform(probe, opcode, in);
        if (info.pushes) end[-info.pops] = out;
    }
    return PATH_RUNNING;
}

static ProbeEnding follow(CalldataProbe *probe) {
    ProbeEnding ending = PATH_RUNNING;
    while (ending == PATH_RUNNING && probe->work++ < WORK_LIMIT) ending = step(probe);
    return ending;
}

static void start(CalldataProbe *probe, const Code *code, ProbeCall call) {
    *probe = (CalldataProbe){.code = code, .call = call, .reader.shape.count = 1};
    probe->path.stack = arena_take(&probe->arena, STACK_LIMIT * sizeof(Clue));
}

static void finish(CalldataProbe *probe) {
    vector_free(&probe->waiting);
    map_free(&probe->forks);
    arena_free(&probe->arena);
}

uint64_t probe_landing(const Code *code, ProbeCall call) {
    CalldataProbe probe;
    start(&probe, code, call);
    uint64_t landing = follow(&probe) == PATH_FAILED ? 0 : context(&probe);
    finish(&probe);
    return landing;
}

const AbiType *probe_arguments(Arena *arena, const Code *code, uint32_t selector) {
    CalldataProbe probe;
    start(&probe, code, (ProbeCall){.selector = selector});
    Clue *stack = probe.path.stack;
    put_off(&probe);
    // Breadth first, since the decoder is nearest.
    for (size_t i = 0; i < probe.waiting.count && probe.work < WORK_LIMIT; i++) {
        probe.path = probe.waiting.items[i];
        probe.path.stack = memcpy(stack, probe.path.stack, probe.path.height * sizeof(Clue));
        follow(&probe);
    }
    const AbiType *type = shape_type(arena, &probe.reader.shape);
    finish(&probe);
    return type;
}
