#include "analysis/bytecode/paths.h"

#include "evm/stepper.h"

enum { GIVEN = 32, HEIGHT_LIMIT = 160, FAILING_STEPS = 4000, CALLING_STEPS = 400000 };

typedef struct Item {
    enum { ITEM_UNKNOWN, ITEM_KNOWN, ITEM_GIVEN } kind;
    Word word; // of a given one: how deep it was at the start
} Item;

typedef struct Path {
    uint32_t pc, height;
    Item stack[HEIGHT_LIMIT];
} Path;

typedef enum PathEnd { PATH_FAILS, PATH_RETURNS, PATH_HALTS, PATH_ACTS, PATH_IS_LOST } PathEnd;

typedef struct Walker {
    const Code *code;
    bool ends_at_acts;
    size_t steps_left;
    VECTOR(Path) forks;
    Map seen; // forks, each with the labels on its stack
    InternalCall call;
} Walker;

uint32_t branch_target(const Code *code, uint32_t pc) {
    for (uint32_t size = 3; size; size--) {
        if (pc <= size || code->bytes.data[pc - size - 1] != OP_PUSH0 + size) continue;
        uint64_t target = word_clamp(code_pushed(code, pc - size - 1));
        if (code_is_destination(code, target)) return (uint32_t)target;
    }
    return 0;
}

static bool is_label(const Walker *w, Item item) {
    return item.kind == ITEM_KNOWN && code_is_destination(w->code, word_clamp(item.word));
}

static bool is_new_fork(Walker *w, const Path *path) {
    uint64_t key = hash_mix(path->pc, path->height);
    for (uint32_t i = 0; i < path->height; i++)
        if (is_label(w, path->stack[i])) key = hash_mix(key, path->stack[i].word.limb[0]);
    return map_add(&w->seen, key);
}

static void perform(const Code *code, Path *path, uint8_t opcode) {
    OpcodeInfo info = opcode_info(opcode);
    Item *end = path->stack + path->height, result = {.kind = ITEM_UNKNOWN};
    if (opcode_is_dup(opcode)) {
        *end = end[-info.pops];
    } else if (opcode_is_swap(opcode)) {
        result = end[-1];
        end[-1] = end[-info.pops];
        end[-info.pops] = result;
    } else if (info.pushes) {
        Word in[3] = {0};
        bool is_known = info.class == CLASS_PURE;
        for (int i = 0; is_known && i < info.pops; i++) {
            is_known = end[-1 - i].kind == ITEM_KNOWN;
            in[i] = end[-1 - i].word;
        }
        if (is_known) result = (Item){ITEM_KNOWN, opcode_compute(opcode, in)};
        end[-info.pops] = opcode_is_push(opcode) ? (Item){ITEM_KNOWN, code_pushed(code, path->pc)} : result;
    }
    path->height = path->height - info.pops + info.pushes;
    path->pc += opcode_size(opcode);
}

static PathEnd leave(Walker *w, const Path *path, Item label) {
    if (label.kind != ITEM_GIVEN) return label.kind == ITEM_KNOWN ? PATH_FAILS : PATH_IS_LOST;
    InternalCall *call = &w->call;
    call->arguments = (uint32_t)label.word.limb[0];
    call->results = path->height + call->arguments + 1 - GIVEN;
    call->is_known = call->results == 1 && path->stack[path->height - 1].kind == ITEM_KNOWN;
    if (call->is_known) call->result = path->stack[path->height - 1].word;
    return PATH_RETURNS;
}

// A path that comes to a fork which has been seen adds nothing, and so counts as failing.
static PathEnd follow(Walker *w, Path *path) {
    for (; w->steps_left; w->steps_left--) {
        uint8_t opcode = w->code->bytes.data[path->pc];
        OpcodeInfo info = opcode_info(opcode);
        if (opcode == OP_REVERT || opcode == OP_INVALID || info.class == CLASS_UNDEFINED) return PATH_FAILS;
        if (info.class == CLASS_HALT) return PATH_HALTS;
        if (path->height < info.pops || path->height == HEIGHT_LIMIT) return PATH_IS_LOST;
        bool stores = opcode == OP_SSTORE || opcode == OP_TSTORE;
        w->call.stores |= stores;
        if (w->ends_at_acts && (stores || opcode_is_call(opcode) || opcode_is_create(opcode))) return PATH_ACTS;
        perform(w->code, path, opcode);
        if (opcode != OP_JUMP && opcode != OP_JUMPI) continue;

        Item label = path->stack[path->height + info.pops - 1], condition = path->stack[path->height];
        if (opcode == OP_JUMPI && condition.kind == ITEM_KNOWN && word_is_zero(condition.word)) continue;
        if (opcode == OP_JUMPI && condition.kind != ITEM_KNOWN) {
            if (!is_new_fork(w, path)) return PATH_FAILS;
            vector_push(&w->forks, *path);
        }
        if (!is_label(w, label)) return leave(w, path, label);
        path->pc = (uint32_t)label.word.limb[0];
    }
    return PATH_IS_LOST;
}

// Gives the end of the first path that does not fail.
static PathEnd walk(Walker *w, uint32_t pc, const Word *known, size_t count) {
    Path path = {.pc = pc, .height = GIVEN};
    for (size_t depth = 0; depth < GIVEN; depth++)
        path.stack[GIVEN - 1 - depth] =
            depth < count ? (Item){ITEM_KNOWN, known[depth]} : (Item){ITEM_GIVEN, word_of(depth)};
    PathEnd end;
    while ((end = follow(w, &path)) == PATH_FAILS && w->forks.count) path = w->forks.items[--w->forks.count];
    vector_free(&w->forks);
    map_free(&w->seen);
    return end;
}

bool paths_only_fail(const Code *code, uint32_t pc, const Word *top) {
    Walker w = {code, true, .steps_left = FAILING_STEPS};
    return walk(&w, pc, top, top != NULL) == PATH_FAILS;
}

InternalCall paths_call(const Code *code, uint32_t entry, const Word *known, size_t count) {
    Walker w = {code, false, .steps_left = CALLING_STEPS};
    w.call.returns = walk(&w, entry, known, count) == PATH_RETURNS;
    return w.call;
}
