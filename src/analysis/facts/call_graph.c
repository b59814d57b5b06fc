#include "analysis/facts/call_graph.h"

#include <ctype.h>

CallGraph call_graph_new(Arena *arena, const Project *project, const Contract *contract, const Flow *flow) {
    Layout layout = layout_of(arena, project, contract);
    return (CallGraph){.arena = arena,
                       .flow = flow,
                       .map = contract->runtime_map,
                       .layout = layout,
                       .scope = scope_new(project, contract)};
}

void call_graph_free(CallGraph *graph) {
    FOR_EACH (node, &graph->nodes) summary_free(&node->summary);
    vector_free(&graph->nodes);
    vector_free(&graph->edges);
    vector_free(&graph->reached);
    map_free(&graph->nodes_by_place);
    map_free(&graph->known_edges);
    scope_free(&graph->scope);
}

// The name after the keyword, if the text starts with that. The text must end in a NUL, as a source's does.
static Bytes name_after(const uint8_t *text, const char *keyword) {
    if (!string_starts_with((const char *)text, keyword) || !isspace(text[strlen(keyword)])) return (Bytes){0};
    Bytes name = {text + strlen(keyword), 0};
    while (isspace(*name.data)) name.data++;
    while (is_in_identifier((char)name.data[name.size])) name.size++;
    return name;
}

// Without a tree, the name of the function whose definition this is; empty for any other span.
static Bytes function_name_at(Span span) {
    Bytes text = span_text(span);
    if (!text.size || text.data[text.size - 1] != '}') return (Bytes){0};
    if (string_starts_with((const char *)text.data, "fallback(")) return bytes_of_string("fallback");
    if (string_starts_with((const char *)text.data, "receive(")) return bytes_of_string("receive");
    return name_after(text.data, "function");
}

// Likewise its contract: the nearest that starts a line before it.
static Bytes owner_name_at(Span span) {
    static const char *const keywords[] = {"contract", "abstract contract", "library"};
    for (unsigned line = span.source ? source_line_at(span.source, span.offset) : 0; line; line--) {
        const uint8_t *start = span.source->text.data + span.source->line_starts.items[line - 1];
        if (*start == '}' || start == span_text(span).data) break;
        for (size_t i = 0; i < COUNT_OF(keywords); i++) {
            Bytes name = name_after(start, keywords[i]);
            if (name.size) return name;
        }
    }
    return (Bytes){0};
}

static const char *routine_name(Arena *arena, const Definition *definition, Span span) {
    Bytes owner = definition ? bytes_of_string(ast_text(definition->owner, "name")) : owner_name_at(span);
    Bytes name = definition ? bytes_of_string(ast_text(definition->node, "name")) : function_name_at(span);
    if (!name.size)
        name = bytes_of_string(definition && string_equal(ast_text(definition->node, "kind"), "receive") ? "receive"
                                                                                                         : "fallback");
    Text text = {0};
    if (owner.size) text_printf(&text, "%.*s.", (int)owner.size, owner.data);
    text_append(&text, name.data, name.size);
    return text_finish(&text, arena);
}

// Gives the node for a definition, which may be null, and counts it as reached.
static uint32_t reach(CallGraph *graph, const Definition *definition, Span span) {
    uint64_t place = hash_mix((uintptr_t)span.source, span.offset);
    if (map_add(&graph->nodes_by_place, place)) {
        map_at(&graph->nodes_by_place, place)->number = graph->nodes.count;
        CallNode node = {.routine = {routine_name(graph->arena, definition, span), span, false},
                         .definition = definition};
        node.routine.is_modifier = definition && ast_is(definition->node, "ModifierDefinition");
        if (definition) node.summary = summary_of(&graph->scope, graph->layout, definition);
        vector_push(&graph->nodes, node);
    }
    uint32_t index = (uint32_t)map_at(&graph->nodes_by_place, place)->number;
    CallNode *node = &graph->nodes.items[index];
    if (!node->is_reached) vector_push(&graph->reached, index);
    node->is_reached = true;
    graph->is_partial |= !definition || node->summary.is_opaque || node->summary.calls_unseen;
    return index;
}

static void add_edge(CallGraph *graph, uint32_t caller, uint32_t callee) {
    if (map_add(&graph->known_edges, (uint64_t)caller << 32 | callee))
        vector_push(&graph->edges, (CallEdge){caller, callee});
}

static void follow_trees(CallGraph *graph) {
    for (size_t i = 0; i < graph->reached.count; i++) {
        uint32_t caller = graph->reached.items[i];
        Summary summary = graph->nodes.items[caller].summary;
        FOR_EACH (callee, &summary.callees) add_edge(graph, caller, reach(graph, *callee, definition_span(*callee)));
    }
}

static const CallNode *node_holding(const CallGraph *graph, Span span) {
    FOR_EACH (index, &graph->reached) {
        const CallNode *node = &graph->nodes.items[*index];
        Span whole = node->routine.span;
        if (span.source == whole.source && span.offset - whole.offset < whole.length) return node;
    }
    return NULL;
}

// The source map gives the label at a function's start the span of its whole definition.
static Span function_starting(const CallGraph *graph, uint32_t block) {
    Span span = source_map_at(graph->map, graph->flow->blocks.items[block].start);
    span.jump = '-';
    return function_name_at(span).size ? span : (Span){0};
}

// The function whose code jumps into the block. A modifier without a tree is not seen: its calls are the entry's.
static void add_caller(CallGraph *graph, const FlowEntry *entry, uint32_t block, uint32_t callee) {
    const Flow *flow = graph->flow;
    FOR_EACH (from, &flow->blocks.items[block].predecessors) {
        Span jump = source_map_at(graph->map, flow->blocks.items[*from].last);
        if (jump.jump != 'i' || !flow_contains(entry->blocks, *from)) continue;
        const CallNode *holder = node_holding(graph, jump);
        uint32_t caller = holder ? (uint32_t)(holder - graph->nodes.items) : graph->reached.items[0];
        if (caller != callee) add_edge(graph, caller, callee);
    }
}

static void follow_source_map(CallGraph *graph, const FlowEntry *entry) {
    FOR_EACH (block, &entry->blocks) {
        Span span = function_starting(graph, *block);
        // An optimiser shares the code of entry functions, so one that is not jumped into is not called.
        bool is_called = false;
        FOR_EACH (from, &graph->flow->blocks.items[*block].predecessors) {
            uint32_t last = graph->flow->blocks.items[*from].last;
            is_called |= source_map_at(graph->map, last).jump == 'i' && flow_contains(entry->blocks, *from);
        }
        if (span.source && is_called) reach(graph, scope_at(&graph->scope, span), span);
    }
    follow_trees(graph);
    FOR_EACH (block, &entry->blocks) {
        Span span = function_starting(graph, *block);
        const CallNode *callee = span.source ? node_holding(graph, span) : NULL;
        if (callee) add_caller(graph, entry, *block, (uint32_t)(callee - graph->nodes.items));
    }
}

static void reach_by_name(CallGraph *graph, const AbiFunction *function, uint32_t block) {
    Span span = function_starting(graph, block);
    if (!graph->reached.count && bytes_equal(function_name_at(span), bytes_of_string(function->name)))
        reach(graph, scope_at(&graph->scope, span), span);
}

void call_graph_follow(CallGraph *graph, const AbiFunction *function, const FlowEntry *entry) {
    FOR_EACH (index, &graph->reached) graph->nodes.items[*index].is_reached = false;
    graph->reached.count = 0;
    const Definition *own = scope_entry(&graph->scope, function);
    graph->is_partial = !own;
    if (own) {
        reach(graph, own, definition_span(own));
    } else if (entry) {
        reach_by_name(graph, function, entry->block);
        FOR_EACH (block, &entry->blocks) reach_by_name(graph, function, *block);
    }
    follow_trees(graph);
    if (graph->is_partial && graph->reached.count && entry) follow_source_map(graph, entry);
}

// A pointer may point into whatever it is given anywhere in the routines that the function reaches.
static void add_place(const CallGraph *graph, StatePlace place, NameSet *set, Map *followed) {
    if (place.variable) name_set_add(set, place.variable);
    if (place.variable || !map_add(followed, hash_mix((uintptr_t)set, (uintptr_t)place.pointer))) return;
    FOR_EACH (index, &graph->reached)
        FOR_EACH (use, &graph->nodes.items[*index].summary.uses)
            if (use->usage.pointer == place.pointer) add_place(graph, use->place, set, followed);
}

void call_graph_add_variables(const CallGraph *graph, NameSet *reads, NameSet *writes) {
    Map followed = {0};
    FOR_EACH (index, &graph->reached) {
        FOR_EACH (use, &graph->nodes.items[*index].summary.uses) {
            if (use->usage.reads) add_place(graph, use->place, reads, &followed);
            if (use->usage.writes) add_place(graph, use->place, writes, &followed);
        }
    }
    map_free(&followed);
}

bool call_graph_has_tree_at(const CallGraph *graph, Span span) {
    const CallNode *node = node_holding(graph, span);
    return node && node->definition;
}
