#include "analysis/flow/walk.h"

enum {
    WORK_LIMIT = 8 << 20, // in instructions run and facts copied
    VISIT_WORK = 16,
    NO_BLOCK = INT32_MAX,
};

static void enqueue(FlowWalk *walk, uint32_t index) {
    BlockVisit *visit = &walk->visits.items[index];
    if (!visit->is_queued) vector_push(&walk->queue, index);
    visit->is_queued = true;
}

static uint64_t context_hash(const Machine *machine, uint32_t block, uint32_t entry) {
    uint64_t hash = hash_mix(hash_mix(block, entry), machine->height);
    for (uint32_t i = 0; i < machine->height; i++)
        if (machine->stack[i].kind == FACT_LABEL) hash = hash_mix(hash, (uint64_t)i << 32 | machine->stack[i].word);
    return hash;
}

static bool merge(FactTable *facts, Fact *known, const Fact *more, size_t count) {
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        if (fact_equal(known[i], more[i])) continue;
        Fact joined = fact_join(facts, known[i], more[i]);
        changed |= !fact_equal(joined, known[i]);
        known[i] = joined;
    }
    return changed;
}

// Takes the machine's state to the start of a block.
static void arrive(FlowWalk *walk, uint32_t block, uint32_t entry) {
    Machine *machine = walk->machine;
    machine->work += machine->height + VISIT_WORK;
    MapValue *number = map_at(&walk->visit_by_context, context_hash(machine, block, entry));
    if (!number->number) {
        Fact *facts = arena_take(&walk->arena, (CELL_COUNT + machine->height) * sizeof(Fact));
        memcpy(facts, machine->cells, sizeof machine->cells);
        memcpy(facts + CELL_COUNT, machine->stack, machine->height * sizeof(Fact));
        vector_push(&walk->visits,
                    (BlockVisit){.block = block, .entry = entry, .height = machine->height, .facts = facts});
        number->number = walk->visits.count;
        walk->flow->blocks.items[block].is_reached = true;
    } else {
        const BlockVisit *visit = &walk->visits.items[number->number - 1];
        if (visit->block != block || visit->entry != entry || visit->height != machine->height) {
            walk->flow->gave_up = true; // two contexts share a hash
            return;
        }
        bool cells_changed = merge(&machine->facts, visit->facts, machine->cells, CELL_COUNT);
        if (!merge(&machine->facts, visit->facts + CELL_COUNT, machine->stack, visit->height) && !cells_changed) return;
    }
    enqueue(walk, (uint32_t)number->number - 1);
}

static void follow(FlowWalk *walk, uint32_t from, uint32_t to, uint32_t entry) {
    if (to >= walk->flow->blocks.count || walk->machine->work > WORK_LIMIT) return;
    if (map_add(&walk->known_edges, (uint64_t)from << 32 | to)) vector_push(&walk->edges, (FlowEdge){from, to});
    arrive(walk, to, entry);
}

static uint32_t destination_block(const FlowWalk *walk, uint64_t pc) {
    return code_is_destination(walk->flow->code, pc) ? walk->block_starting_at[pc] : NO_BLOCK;
}

static uint32_t target_block(const FlowWalk *walk) {
    return destination_block(walk, fact_number(&walk->machine->facts, walk->machine->target));
}

static void jump_to_buckets(FlowWalk *walk, uint32_t from, uint32_t entry) {
    Word table = fact_word(&walk->machine->facts, walk->machine->target);
    walk->machine->work += table.limb[0];
    for (uint64_t i = 0; i < table.limb[0]; i++) {
        Word start = word_shr(word_at(walk->flow->code->bytes, table.limb[1] + 2 * i), WORD_BITS - 16);
        follow(walk, from, destination_block(walk, start.limb[0]), entry);
    }
}

static void jump(FlowWalk *walk, uint32_t from, uint32_t entry) {
    Flow *flow = walk->flow;
    if (fact_is_constant(walk->machine->target)) {
        follow(walk, from, target_block(walk), entry);
        return;
    }
    if (walk->machine->target.kind == FACT_BUCKET_START) {
        jump_to_buckets(walk, from, entry);
        return;
    }
    flow->has_unresolved = flow->blocks.items[from].is_unresolved = true;
    walk->machine->work += flow->seen.count;
    FOR_EACH (edge, &flow->seen)
        if (edge->from == from) follow(walk, from, edge->to, entry);
}

// The entry that this test leads to.
static uint32_t note_test(FlowWalk *walk, SelectorTest test) {
    if (test.matched >= walk->flow->blocks.count) return 0;
    MapValue *entry = map_at(&walk->entry_by_selector, test.selector);
    if (!entry->number) {
        vector_push(&walk->tests, test);
        entry->number = walk->tests.count;
    }
    return (uint32_t)entry->number;
}

static void branch(FlowWalk *walk, uint32_t from, uint32_t entry) {
    Fact condition = walk->machine->condition;
    Word word = fact_word(&walk->machine->facts, condition);
    uint32_t taken_entry = entry, next_entry = entry, selector = (uint32_t)word.limb[0];
    if (!entry && condition.kind == FACT_MATCH)
        taken_entry = note_test(walk, (SelectorTest){selector, target_block(walk), from + 1});
    // The selector itself is the test for a selector of zero.
    if (!entry && (condition.kind == FACT_MISMATCH || condition.kind == FACT_SELECTOR))
        next_entry = note_test(walk, (SelectorTest){selector, from + 1, target_block(walk)});
    bool is_decided = fact_is_constant(condition) && !walk->ignores_conditions;
    if (!is_decided || !word_is_zero(word)) jump(walk, from, taken_entry);
    if (!is_decided || word_is_zero(word)) follow(walk, from, from + 1, next_entry);
}

// A recursion on a constant may reach its base case only below the depth that is followed.
static void cut_recursion(FlowWalk *walk) {
    walk->flow->gave_up = true;
    if (walk->ignores_conditions) return;
    walk->ignores_conditions = true;
    for (uint32_t i = 0; i < walk->visits.count; i++) enqueue(walk, i);
}

static BlockExit run(FlowWalk *walk, const BlockVisit *visit) {
    Machine *machine = walk->machine;
    memcpy(machine->cells, visit->facts, sizeof machine->cells);
    memcpy(machine->stack, visit->facts + CELL_COUNT, visit->height * sizeof(Fact));
    machine->height = visit->height;
    return machine_run(machine, &walk->flow->blocks.items[visit->block]);
}

FlowWalk walk_code(Flow *flow) {
    FlowWalk walk = {.flow = flow, .machine = machine_new(flow->code)};
    walk.block_starting_at = ARENA_ARRAY(&walk.arena, uint32_t, flow->code->bytes.size + 1);
    for (uint32_t i = 0; i < flow->blocks.count; i++) walk.block_starting_at[flow->blocks.items[i].start] = i;
    arrive(&walk, 0, 0);
    // Breadth first, so that one explosive function cannot use up the others' share of the work.
    for (size_t done = 0; done < walk.queue.count && walk.machine->work <= WORK_LIMIT; done++) {
        walk.visits.items[walk.queue.items[done]].is_queued = false;
        BlockVisit visit = walk.visits.items[walk.queue.items[done]];
        switch (run(&walk, &visit)) {
        case EXIT_HALT: break;
        case EXIT_NEXT: follow(&walk, visit.block, visit.block + 1, visit.entry); break;
        case EXIT_JUMP: jump(&walk, visit.block, visit.entry); break;
        case EXIT_BRANCH: branch(&walk, visit.block, visit.entry); break;
        case EXIT_RECURSION: cut_recursion(&walk); break;
        }
    }
    flow->gave_up |= walk.machine->work > WORK_LIMIT;
    flow->work += walk.machine->work;
    walk.machine->work = 0; // listing the actions has a limit of its own
    return walk;
}

void walk_list_actions(FlowWalk *walk, const BlockVisit *visit, FlowActions *actions) {
    if (walk->machine->work > WORK_LIMIT) {
        walk->flow->gave_up = true;
        return;
    }
    size_t first = actions->count;
    walk->machine->actions = actions;
    run(walk, visit);
    walk->machine->actions = NULL;
    for (size_t i = first; i < actions->count; i++) actions->items[i].block = visit->block;
    walk->machine->work += (actions->count - first) * sizeof(FlowAction) / 2;
}

void walk_free(FlowWalk *walk) {
    machine_free(walk->machine);
    vector_free(&walk->visits);
    vector_free(&walk->edges);
    vector_free(&walk->tests);
    vector_free(&walk->queue);
    map_free(&walk->visit_by_context);
    map_free(&walk->entry_by_selector);
    map_free(&walk->known_edges);
    arena_free(&walk->arena);
}
