#include "analysis/facts/dangers.h"

#include "analysis/bytecode/invalid.h"
#include "analysis/facts/names.h"

enum { SELECTOR_TRANSFER = 0xa9059cbb, SELECTOR_TRANSFER_FROM = 0x23b872dd };

// How a walk back came to a block. From a function that it entered by a return, it must not leave for other callers.
typedef enum Arrival { UNVISITED, VISITED_IN_CALLEE, VISITED } Arrival;

typedef struct Finder {
    Arena *arena;
    const Flow *flow;
    const FlowEntry *entry;
    SourceMap map;
    Layout layout;
    Strings reads;   // all of the function's
    uint8_t *visits; // by block
    VECTOR(uint32_t) pending;
    VECTOR(Danger) dangers;
} Finder;

static uint8_t last_opcode(const Flow *flow, uint32_t block) {
    return flow->code->bytes.data[flow->blocks.items[block].last];
}

static bool jumps_to_constant(const Flow *flow, uint32_t index) {
    const FlowBlock *block = &flow->blocks.items[index];
    const uint8_t *bytes = flow->code->bytes.data;
    uint8_t previous = OP_STOP;
    for (uint32_t pc = block->start; pc < block->last; pc += opcode_size(bytes[pc])) previous = bytes[pc];
    return bytes[block->last] == OP_JUMP && (opcode_is_push(previous) || previous == OP_AND); // old code masks it
}

static bool returns(const Flow *flow, uint32_t block) {
    return last_opcode(flow, block) == OP_JUMP && !jumps_to_constant(flow, block);
}

// solc puts the place to which a call returns straight after the call.
static bool is_call(const Finder *finder, uint32_t block) {
    const Flow *flow = finder->flow;
    if (block + 1 >= flow->blocks.count || !flow_contains(finder->entry->blocks, block)) return false;
    if (!jumps_to_constant(flow, block)) return false;
    FOR_EACH (from, &flow->blocks.items[block + 1].predecessors)
        if (returns(flow, *from)) return true;
    return false;
}

static void visit(Finder *finder, uint32_t block, Arrival how) {
    if (finder->visits[block] >= how || !flow_contains(finder->entry->blocks, block)) return;
    finder->visits[block] = how;
    vector_push(&finder->pending, block);
}

// Marks the blocks that may run before this one.
static void walk_back(Finder *finder, uint32_t start, bool pairs_calls) {
    const Flow *flow = finder->flow;
    memset(finder->visits, UNVISITED, flow->blocks.count);
    visit(finder, start, VISITED);
    while (finder->pending.count) {
        uint32_t block = finder->pending.items[--finder->pending.count];
        Arrival how = finder->visits[block];
        bool follows_call = pairs_calls && block && is_call(finder, block - 1);
        if (follows_call) visit(finder, block - 1, how);
        FOR_EACH (from, &flow->blocks.items[block].predecessors) {
            if (follows_call && returns(flow, *from))
                visit(finder, *from, VISITED_IN_CALLEE);
            else if (how == VISITED || !is_call(finder, *from))
                visit(finder, *from, how);
        }
    }
}

static Strings guards_of(Finder *finder, uint32_t pc) {
    uint32_t block = flow_block_at(finder->flow, pc);
    walk_back(finder, block, true);
    if (!finder->visits[finder->entry->block]) walk_back(finder, block, false); // an optimiser has moved a return
    NameSet guards = {0};
    FOR_EACH (action, &finder->entry->actions)
        if (action->kind == ACTION_LOAD && finder->visits[action->block] && (action->block != block || action->pc < pc))
            name_set_add_slot(&guards, finder->arena, finder->layout, action);
    // Of the variables that share a slot, the source says which are meant.
    size_t kept = 0;
    FOR_EACH (name, &guards)
        if (strings_contain(finder->reads, *name)) guards.items[kept++] = *name;
    guards.count = kept;
    return name_set_finish(&guards, finder->arena);
}

// An instruction that pays in one context and not in another is a payment.
static void add(Finder *finder, DangerKind kind, uint32_t pc) {
    FOR_EACH (known, &finder->dangers) {
        if (known->pc != pc) continue;
        known->kind = MIN(known->kind, kind);
        return;
    }
    Danger danger = {kind, pc, guards_of(finder, pc)};
    vector_push(&finder->dangers, danger);
}

// Assertions share the code that panics, so each is known by the block to which its test branches.
static void add_branches_to(Finder *finder, uint32_t block, unsigned depth) {
    enum { DEPTH_LIMIT = 4 };
    const FlowBlock *here = &finder->flow->blocks.items[block];
    FOR_EACH (from, &here->predecessors) {
        if (!flow_contains(finder->entry->blocks, *from)) continue;
        if (last_opcode(finder->flow, *from) == OP_JUMPI || depth == DEPTH_LIMIT)
            add(finder, DANGER_ASSERTION, here->start);
        else
            add_branches_to(finder, *from, depth + 1);
    }
}

static void add_assertion(Finder *finder, const FlowAction *action) {
    uint32_t start = finder->flow->blocks.items[action->block - (action->block > 0)].start;
    Span span = source_map_at(finder->map, action->pc);
    if (action->opcode != OP_INVALID)
        add_branches_to(finder, action->block, 0);
    else if (invalid_is_assert(finder->flow->code, start, action->pc, span))
        add(finder, DANGER_ASSERTION, action->pc);
}

static void add_call(Finder *finder, const FlowAction *action) {
    enum { LAST_PRECOMPILE = 0x11 };
    bool moves_tokens =
        action->has_selector && (action->selector == SELECTOR_TRANSFER || action->selector == SELECTOR_TRANSFER_FROM);
    bool is_precompile = action->target == TARGET_CONSTANT && word_clamp(action->address) <= LAST_PRECOMPILE;
    if (action->opcode == OP_DELEGATECALL || action->opcode == OP_CALLCODE)
        add(finder, DANGER_DELEGATECALL, action->pc);
    else if (action->may_pay || moves_tokens)
        add(finder, DANGER_PAYMENT, action->pc);
    else if (action->opcode != OP_STATICCALL && !is_precompile)
        add(finder, DANGER_CALL, action->pc);
}

static int compare_dangers(const void *a, const void *b) {
    const Danger *x = a, *y = b;
    return (x->pc > y->pc) - (x->pc < y->pc);
}

Dangers dangers_find(Arena *arena, const Flow *flow, const FlowEntry *entry, SourceMap map, Layout layout,
                     Strings reads) {
    Finder finder = {.arena = arena, .flow = flow, .entry = entry, .map = map, .layout = layout, .reads = reads};
    finder.visits = NEW_ARRAY(uint8_t, flow->blocks.count);
    FOR_EACH (action, &entry->actions) {
        switch (action->kind) {
        case ACTION_CALL:
        case ACTION_CREATE: add_call(&finder, action); break;
        case ACTION_SELFDESTRUCT: add(&finder, DANGER_SELFDESTRUCT, action->pc); break;
        case ACTION_ASSERTION: add_assertion(&finder, action); break;
        case ACTION_ORIGIN: add(&finder, DANGER_ORIGIN, action->pc); break;
        case ACTION_BLOCK_READ: add(&finder, DANGER_BLOCK_VALUE, action->pc); break;
        case ACTION_LOAD:
        case ACTION_STORE: break;
        }
    }
    SORT(&finder.dangers, compare_dangers);
    Dangers dangers = {ARENA_COPY_ITEMS(arena, finder.dangers), finder.dangers.count};
    vector_free(&finder.dangers);
    vector_free(&finder.pending);
    free(finder.visits);
    return dangers;
}

const char *danger_name(DangerKind kind) {
    static const char *const names[DANGER_KIND_COUNT] = {
        [DANGER_PAYMENT] = "payment",           [DANGER_CALL] = "call",
        [DANGER_DELEGATECALL] = "delegatecall", [DANGER_SELFDESTRUCT] = "selfdestruct",
        [DANGER_ASSERTION] = "assertion",       [DANGER_ORIGIN] = "tx-origin",
        [DANGER_BLOCK_VALUE] = "block-value",
    };
    return names[kind];
}
