#include "analysis/flow/flow.h"

#include "analysis/flow/walk.h"

// Each new edge costs a whole analysis, and a large test can have hundreds.
enum { RELEARNING_LIMIT = 8 << 20 };

static bool ends_block(uint8_t opcode) {
    OpcodeClass class = opcode_info(opcode).class;
    return opcode == OP_JUMP || opcode == OP_JUMPI || class == CLASS_HALT || class == CLASS_UNDEFINED;
}

// Empty code gets one block, of the STOP that pads it.
static void split_into_blocks(Flow *flow) {
    const uint8_t *bytes = flow->code->bytes.data;
    vector_push(&flow->blocks, (FlowBlock){0});
    for (uint32_t pc = opcode_size(bytes[0]); pc < flow->code->bytes.size; pc += opcode_size(bytes[pc])) {
        if (bytes[pc] == OP_JUMPDEST || ends_block(bytes[vector_last(&flow->blocks)->last]))
            vector_push(&flow->blocks, (FlowBlock){.start = pc});
        vector_last(&flow->blocks)->last = pc;
    }
}

static int compare_indices(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

// Turns a count of what will be added into room for it.
static void make_room(Flow *flow, FlowIndices *indices) {
    *indices = (FlowIndices){.items = ARENA_ARRAY(&flow->arena, uint32_t, indices->count)};
}

static void append(FlowIndices *indices, uint32_t index) {
    indices->items[indices->count++] = index;
}

static void sort_and_dedupe(FlowIndices *indices) {
    SORT(indices, compare_indices);
    size_t count = indices->count;
    indices->count = 0;
    for (size_t i = 0; i < count; i++)
        if (!i || indices->items[i] != indices->items[indices->count - 1]) append(indices, indices->items[i]);
}

static void link_blocks(Flow *flow, const FlowWalk *walk) {
    FlowBlock *blocks = flow->blocks.items;
    FOR_EACH (edge, &walk->edges) {
        blocks[edge->from].successors.count++;
        blocks[edge->to].predecessors.count++;
    }
    FOR_EACH (block, &flow->blocks) {
        make_room(flow, &block->successors);
        make_room(flow, &block->predecessors);
    }
    FOR_EACH (edge, &walk->edges) {
        append(&blocks[edge->from].successors, edge->to);
        append(&blocks[edge->to].predecessors, edge->from);
    }
    FOR_EACH (block, &flow->blocks) {
        sort_and_dedupe(&block->successors);
        sort_and_dedupe(&block->predecessors);
    }
}

static bool only_jumps(const Flow *flow, const FlowBlock *block) {
    const uint8_t *bytes = flow->code->bytes.data;
    uint32_t pc = block->start + (bytes[block->start] == OP_JUMPDEST);
    return block->successors.count == 1 && opcode_is_push(bytes[pc]) && pc + opcode_size(bytes[pc]) == block->last &&
           bytes[block->last] == OP_JUMP;
}

// The walk is breadth first, so the test that it met last ends a chain of them.
static uint32_t fallback_block(const Flow *flow, const FlowWalk *walk) {
    if (!walk->tests.count || vector_last(&walk->tests)->missed >= flow->blocks.count) return 0;
    uint32_t missed = vector_last(&walk->tests)->missed;
    const FlowBlock *block = &flow->blocks.items[missed];
    return only_jumps(flow, block) ? block->successors.items[0] : missed;
}

static uint64_t action_hash(const FlowAction *action) {
    uint64_t hash = hash_mix(hash_mix(action->pc, word_hash(action->slot)), word_hash(action->address));
    hash = hash_mix(hash_mix(hash, action->slot_kind), action->target);
    return hash_mix(hash_mix(hash_mix(hash, action->may_pay), action->slot_shift), action->selector);
}

static int compare_actions(const void *a, const void *b) {
    const FlowAction *x = a, *y = b;
    if (x->pc != y->pc) return x->pc < y->pc ? -1 : 1;
    uint64_t first = action_hash(x), second = action_hash(y);
    return (first > second) - (first < second);
}

// On the way in, the entry's `blocks` are the indices of its visits.
static void describe_entry(Flow *flow, FlowWalk *walk, FlowEntry *entry) {
    FlowActions actions = {0};
    FOR_EACH (index, &entry->blocks) {
        walk_list_actions(walk, &walk->visits.items[*index], &actions);
        *index = walk->visits.items[*index].block;
    }
    sort_and_dedupe(&entry->blocks);
    SORT(&actions, compare_actions);
    size_t kept = 0;
    FOR_EACH (action, &actions)
        if (!kept || compare_actions(action, &actions.items[kept - 1])) actions.items[kept++] = *action;
    entry->actions.items = arena_copy(&flow->arena, actions.items, kept * sizeof(FlowAction));
    entry->actions.count = kept;
    vector_free(&actions);
}

static void list_entries(Flow *flow, FlowWalk *walk) {
    flow->entries.count = 1 + walk->tests.count;
    FlowEntry *entries = flow->entries.items = ARENA_ARRAY(&flow->arena, FlowEntry, flow->entries.count);
    entries[0].block = fallback_block(flow, walk);
    for (size_t i = 0; i < walk->tests.count; i++)
        entries[i + 1] = (FlowEntry){.selector = walk->tests.items[i].selector, .block = walk->tests.items[i].matched};
    FOR_EACH (visit, &walk->visits) entries[visit->entry].blocks.count++;
    FOR_EACH (entry, &flow->entries) make_room(flow, &entry->blocks);
    for (uint32_t i = 0; i < walk->visits.count; i++) append(&entries[walk->visits.items[i].entry].blocks, i);
    FOR_EACH (entry, &flow->entries) describe_entry(flow, walk, entry);
}

static void analyse(Flow *flow) {
    arena_reset(&flow->arena);
    flow->has_unresolved = flow->gave_up = false;
    FOR_EACH (block, &flow->blocks) *block = (FlowBlock){.start = block->start, .last = block->last};
    FlowWalk walk = walk_code(flow);
    link_blocks(flow, &walk);
    list_entries(flow, &walk);
    walk_free(&walk);
}

Flow *flow_new(const Code *code) {
    Flow *flow = NEW(Flow);
    flow->code = code;
    split_into_blocks(flow);
    analyse(flow);
    return flow;
}

void flow_free(Flow *flow) {
    if (!flow) return;
    vector_free(&flow->blocks);
    vector_free(&flow->seen);
    arena_free(&flow->arena);
    free(flow);
}

const FlowEntry *flow_entry(const Flow *flow, uint32_t selector) {
    for (size_t i = 1; i < flow->entries.count; i++)
        if (flow->entries.items[i].selector == selector) return &flow->entries.items[i];
    return NULL;
}

uint32_t flow_block_at(const Flow *flow, uint32_t pc) {
    size_t low = 0, high = flow->blocks.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (flow->blocks.items[middle].start <= pc)
            low = middle;
        else
            high = middle;
    }
    return (uint32_t)low;
}

bool flow_contains(FlowIndices indices, uint32_t block) {
    return bsearch(&block, indices.items, indices.count, sizeof block, compare_indices);
}

bool flow_add_edge(Flow *flow, uint32_t jump_pc, uint32_t target_pc) {
    FlowEdge edge = {flow_block_at(flow, jump_pc), flow_block_at(flow, target_pc)};
    const FlowBlock *from = &flow->blocks.items[edge.from];
    if (flow->work > RELEARNING_LIMIT) return false;
    if (!from->is_unresolved || from->last != jump_pc || !code_is_destination(flow->code, target_pc)) return false;
    FOR_EACH (seen, &flow->seen)
        if (seen->from == edge.from && seen->to == edge.to) return false;
    vector_push(&flow->seen, edge);
    analyse(flow);
    return true;
}
