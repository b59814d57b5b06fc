#include "analysis/facts/facts.h"

#include "analysis/facts/call_graph.h"

const FlowEntry *facts_entry(const Facts *facts, const AbiFunction *function) {
    return function->role == ABI_FUNCTION ? flow_entry(facts->flow, function->selector) : flow_fallback(facts->flow);
}

static void list_selectors(Arena *arena, const FlowEntry *entry, FunctionFacts *function) {
    uint32_t *selectors = ARENA_ARRAY(arena, uint32_t, entry->actions.count);
    function->external_selectors.items = selectors;
    FOR_EACH (action, &entry->actions) {
        bool is_new = action->has_selector;
        FOR_EACH (known, &function->external_selectors) is_new &= *known != action->selector;
        if (is_new) selectors[function->external_selectors.count++] = action->selector;
    }
}

// Adds the loads and stores that the trees do not account for.
static void add_bytecode_variables(CallGraph *graph, const FlowEntry *entry, FunctionFacts *function, NameSet *reads,
                                   NameSet *writes) {
    // A pointer that assembly has aimed may be used in any routine.
    bool is_opaque = false;
    FOR_EACH (index, &graph->reached) is_opaque |= graph->nodes.items[*index].summary.is_opaque;
    FOR_EACH (action, &entry->actions) {
        if (action->kind != ACTION_LOAD && action->kind != ACTION_STORE) continue;
        if (!is_opaque && call_graph_has_tree_at(graph, source_map_at(graph->map, action->pc))) continue;
        bool is_load = action->kind == ACTION_LOAD;
        if (!name_set_add_slot(is_load ? reads : writes, graph->arena, graph->layout, action))
            *(is_load ? &function->reads_unnamed : &function->writes_unnamed) = true;
    }
}

// With source, the branches that lie in routines without a tree; else all of them, the compiler's own included.
static unsigned count_bytecode_decisions(const CallGraph *graph, const FlowEntry *entry) {
    unsigned count = 0;
    FOR_EACH (index, &entry->blocks) {
        uint32_t pc = graph->flow->blocks.items[*index].last;
        if (graph->flow->code->bytes.data[pc] != OP_JUMPI) continue;
        Span span = source_map_at(graph->map, pc);
        count += !graph->reached.count || (span.source && !span.source->ast);
    }
    return count;
}

static void describe(Facts *facts, CallGraph *graph, FunctionFacts *function) {
    const FlowEntry *entry = facts_entry(facts, function->abi);
    NameSet reads = {0}, writes = {0};
    call_graph_follow(graph, function->abi, entry);
    call_graph_add_variables(graph, &reads, &writes);
    function->complexity = 1;
    FOR_EACH (index, &graph->reached) function->complexity += graph->nodes.items[*index].summary.decisions;
    function->uses_bytecode = graph->is_partial;
    if (entry && graph->is_partial) {
        add_bytecode_variables(graph, entry, function, &reads, &writes);
        function->complexity += count_bytecode_decisions(graph, entry);
    }
    function->reads = name_set_finish(&reads, &facts->arena);
    function->writes = name_set_finish(&writes, &facts->arena);
    if (!entry) return;
    list_selectors(&facts->arena, entry, function);
    function->dangers = dangers_find(&facts->arena, facts->flow, entry, graph->map, graph->layout, function->reads);
}

static void keep_graph(Facts *facts, const CallGraph *graph) {
    Routine *routines = ARENA_ARRAY(&facts->arena, Routine, graph->nodes.count);
    FOR_EACH (node, &graph->nodes) routines[facts->routines.count++] = node->routine;
    facts->routines.items = routines;
    facts->calls.items = ARENA_COPY_ITEMS(&facts->arena, graph->edges);
    facts->calls.count = graph->edges.count;
}

static void link_routines(Facts *facts, FunctionFacts *function, FlowIndices reached) {
    if (!reached.count) return;
    size_t count = reached.count - 1;
    const Routine **routines = ARENA_ARRAY(&facts->arena, const Routine *, count);
    const char **names = ARENA_ARRAY(&facts->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        routines[i] = &facts->routines.items[reached.items[i + 1]];
        names[i] = routines[i]->name;
    }
    function->definition = &facts->routines.items[reached.items[0]];
    function->reached.items = routines;
    function->reached.count = count;
    function->internal_calls = (Strings){names, count};
}

Facts *facts_new(const Project *project, const Contract *contract, const Code *code) {
    Facts *facts = NEW(Facts);
    Arena *arena = &facts->arena;
    facts->contract = contract;
    facts->flow = flow_new(code);
    facts->is_from_source = contract_definition(contract) != NULL;
    size_t count = facts->functions.count = contract->abi.functions.count;
    FunctionFacts *functions = ARENA_ARRAY(arena, FunctionFacts, count);
    FlowIndices *reached = ARENA_ARRAY(arena, FlowIndices, count);
    CallGraph graph = call_graph_new(arena, project, contract, facts->flow);
    for (size_t i = 0; i < count; i++) {
        functions[i].abi = &contract->abi.functions.items[i];
        describe(facts, &graph, &functions[i]);
        size_t size = graph.reached.count;
        reached[i] = (FlowIndices){arena_copy(arena, graph.reached.items, size * sizeof(uint32_t)), size};
    }
    keep_graph(facts, &graph);
    for (size_t i = 0; i < count; i++) link_routines(facts, &functions[i], reached[i]);
    facts->functions.items = functions;
    call_graph_free(&graph);
    return facts;
}

void facts_free(Facts *facts) {
    if (!facts) return;
    flow_free(facts->flow);
    arena_free(&facts->arena);
    free(facts);
}
