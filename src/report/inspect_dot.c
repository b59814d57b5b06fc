// The graphs of `assay inspect`, in Graphviz's language. Nodes are numbered, so names appear only in quoted labels.
#include "base/map.h"
#include "report/inspect.h"

// Graphviz reads backslash escapes and HTML entities in a label.
static void add_label_text(Text *out, const char *name) {
    Text safe = {0};
    text_add_printable(&safe, name);
    for (const char *c = text_string(&safe); *c; c++) {
        if (*c == '"' || *c == '\\') text_add(out, "\\");
        text_append(out, c, 1);
        if (*c == '&') text_add(out, "amp;");
    }
    text_free(&safe);
}

static void add_node(Text *out, char prefix, size_t number, const char *label, const char *attributes) {
    text_printf(out, "  %c%zu [label=\"", prefix, number);
    add_label_text(out, label);
    text_printf(out, "\"%s];\n", attributes);
}

static void open_graph(Text *out, const Facts *facts, const char *attributes) {
    text_add(out, "digraph {\n  label=\"");
    add_label_text(out, facts->contract->name);
    text_printf(out, "\"; labelloc=t;%s\n  node [shape=box, fontname=monospace];\n", attributes);
}

typedef struct BlockMarks {
    bool is_shown;
    unsigned dangers; // a bit for each kind
} BlockMarks;

static void add_block(Text *out, const Facts *facts, size_t index, unsigned dangers) {
    const FlowBlock *block = &facts->flow->blocks.items[index];
    const char *ending = opcode_info(facts->flow->code->bytes.data[block->last]).name;
    Span span = source_map_at(facts->contract->runtime_map, block->last);
    text_printf(out, "  b%zu [label=\"%u-%u %s", index, block->start, block->last, ending ? ending : "undefined");
    if (span.source) {
        text_add(out, "\\n");
        add_label_text(out, span.source->path);
        text_printf(out, ":%u", source_line_at(span.source, span.offset));
    }
    for (DangerKind kind = 0; kind < DANGER_KIND_COUNT; kind++)
        if (dangers >> kind & 1) text_printf(out, "\\n%s", danger_name(kind));
    text_printf(out, "\"%s%s];\n", dangers ? ", color=red" : "", block->is_unresolved ? ", style=dashed" : "");
}

void inspect_flow_graph(Text *out, const Inspection *inspection) {
    const Facts *facts = inspection->facts;
    const Flow *flow = facts->flow;
    BlockMarks *marks = NEW_ARRAY(BlockMarks, flow->blocks.count);
    open_graph(out, facts, "");
    FOR_EACH (function, &facts->functions) {
        const FlowEntry *entry = facts_entry(facts, function->abi);
        if (!entry || !inspect_shows(inspection, function->abi)) continue;
        size_t number = (size_t)(function - facts->functions.items);
        add_node(out, 'f', number, function->abi->signature, ", shape=ellipse");
        text_printf(out, "  f%zu -> b%u;\n", number, entry->block);
        FOR_EACH (block, &entry->blocks) marks[*block].is_shown = true;
        FOR_EACH (danger, &function->dangers) marks[flow_block_at(flow, danger->pc)].dangers |= 1u << danger->kind;
    }
    for (size_t i = 0; i < flow->blocks.count; i++)
        marks[i].is_shown |= !inspection->function && flow->blocks.items[i].is_reached;
    for (size_t i = 0; i < flow->blocks.count; i++) {
        if (!marks[i].is_shown) continue;
        add_block(out, facts, i, marks[i].dangers);
        FOR_EACH (next, &flow->blocks.items[i].successors)
            if (marks[*next].is_shown) text_printf(out, "  b%zu -> b%u;\n", i, *next);
    }
    text_add(out, "}\n");
    free(marks);
}

static void add_external_calls(Text *out, const Inspection *inspection, const FunctionFacts *function, Map *drawn) {
    FOR_EACH (selector, &function->external_selectors) {
        const char *signature = inspect_signature(inspection, *selector);
        WordText number = word_hex(word_of(*selector), 2 * SELECTOR_SIZE);
        if (map_add(drawn, *selector))
            add_node(out, 'x', *selector, signature ? signature : number.text, ", style=dashed");
        text_printf(out, "  f%td -> x%u [style=dashed];\n", function - inspection->facts->functions.items, *selector);
    }
}

void inspect_call_graph(Text *out, const Inspection *inspection) {
    const Facts *facts = inspection->facts;
    const Routine *routines = facts->routines.items;
    bool *is_shown = NEW_ARRAY(bool, facts->routines.count);
    Map selectors = {0};
    open_graph(out, facts, " rankdir=LR;");
    FOR_EACH (function, &facts->functions) {
        if (!inspect_shows(inspection, function->abi)) continue;
        size_t number = (size_t)(function - facts->functions.items);
        add_node(out, 'f', number, function->abi->signature, ", shape=ellipse");
        add_external_calls(out, inspection, function, &selectors);
        if (!function->definition) continue;
        text_printf(out, "  f%zu -> r%td;\n", number, function->definition - routines);
        is_shown[function->definition - routines] = true;
        FOR_EACH (routine, &function->reached) is_shown[*routine - routines] = true;
    }
    for (size_t i = 0; i < facts->routines.count; i++)
        if (is_shown[i]) add_node(out, 'r', i, routines[i].name, routines[i].is_modifier ? ", shape=hexagon" : "");
    FOR_EACH (call, &facts->calls)
        if (is_shown[call->caller] && is_shown[call->callee])
            text_printf(out, "  r%u -> r%u;\n", call->caller, call->callee);
    text_add(out, "}\n");
    map_free(&selectors);
    free(is_shown);
}
