#include "sandbox/coverage.h"

#include "analysis/bytecode/extent.h"

Coverage coverage_new(const Project *project) {
    Coverage coverage = {.count = project->contracts.count};
    coverage.items = ARENA_ARRAY(&coverage.arena, ContractCoverage, coverage.count);
    return coverage;
}

void coverage_free(Coverage *coverage) {
    arena_free(&coverage->arena);
}

ContractCoverage *coverage_of(Coverage *coverage, const Contract *contract, Bytes runtime) {
    ContractCoverage *item = &coverage->items[contract->index];
    if (item->contract) return item;
    item->contract = contract;
    item->code = code_analyse(&coverage->arena, contract->is_vyper ? contract->runtime : runtime); // without immutables
    item->extent = extent_of_instructions(&item->code);
    item->marks = arena_alloc(&coverage->arena, item->extent);
    return item;
}

bool coverage_merge(Coverage *into, const Coverage *from) {
    bool has_grown = false;
    FOR_EACH (source, from) {
        if (!source->contract) continue;
        ContractCoverage *merged = coverage_of(into, source->contract, source->code.bytes);
        merged->is_target |= source->is_target;
        uint32_t extent = MIN(merged->extent, source->extent);
        if (!extent || memcmp(merged->marks, source->marks, extent) == 0) continue;
        for (uint32_t pc = 0; pc < extent; pc++) {
            has_grown |= (source->marks[pc] & ~merged->marks[pc]) != 0;
            merged->marks[pc] |= source->marks[pc];
        }
    }
    return has_grown;
}

CoverageCounts coverage_count(const ContractCoverage *coverage) {
    CoverageCounts counts = {0};
    const uint8_t *bytes = coverage->code.bytes.data;
    for (uint32_t pc = 0; pc < coverage->extent; pc += opcode_size(bytes[pc])) {
        uint8_t marks = coverage->marks[pc];
        counts.instructions++;
        counts.instructions_covered += marks & COVERED_RAN;
        if (bytes[pc] != OP_JUMPI) continue;
        counts.branches += 2;
        counts.branches_covered += (size_t)(!!(marks & COVERED_FELL) + !!(marks & COVERED_JUMPED));
    }
    return counts;
}

static void enter(Observer *observer, const Frame *frame) {
    CoverageObserver *watcher = (CoverageObserver *)observer;
    bool is_runtime = !opcode_is_create(frame->message.opcode) && frame->code->bytes.size;
    const Contract *contract = is_runtime ? sandbox_contract_of(watcher->sandbox, frame->code) : NULL;
    watcher->current = contract ? coverage_of(watcher->coverage, contract, frame->code->bytes) : NULL;
}

static void step(Observer *observer, const Frame *frame UNUSED, const Step *done) {
    CoverageObserver *watcher = (CoverageObserver *)observer;
    if (!watcher->current || done->pc >= watcher->current->extent) return;
    uint8_t *marks = &watcher->current->marks[done->pc];
    watcher->new_instructions += !*marks;
    *marks |= COVERED_RAN;
    Flow *flow = watcher->current->flow;
    if (done->opcode == OP_JUMP && flow && flow->has_unresolved && done->status == STATUS_RUNNING)
        flow_add_edge(flow, done->pc, (uint32_t)done->in[0].limb[0]);
    if (done->opcode == OP_JUMPI && (done->status == STATUS_RUNNING || done->status == STATUS_BAD_JUMP))
        *marks |= word_is_zero(done->in[1]) ? COVERED_FELL : COVERED_JUMPED;
}

static void leave(Observer *observer, const Frame *frame, const Result *result UNUSED) {
    if (frame->depth) enter(observer, frame - 1);
}

void coverage_start(CoverageObserver *watcher, Coverage *coverage, Sandbox *sandbox) {
    *watcher = (CoverageObserver){.observer = {enter, step, leave}, .coverage = coverage, .sandbox = sandbox};
    sandbox->vm->observer = &watcher->observer;
    sandbox->vm->stepping = true;
}

void coverage_stop(CoverageObserver *watcher) {
    watcher->sandbox->vm->observer = NULL;
    watcher->sandbox->vm->stepping = false;
}
