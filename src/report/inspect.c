#include "report/inspect.h"

#include "report/json_parts.h"

const char *inspect_signature(const Inspection *inspection, uint32_t selector) {
    FOR_EACH (contract, &inspection->project->contracts) {
        const AbiFunction *function = abi_find_selector((*contract)->abi.functions, selector);
        if (function) return function->signature;
    }
    return NULL;
}

static void add_place(Text *out, Span span) {
    if (!span.source) return;
    text_add(out, ", ");
    text_add_printable(out, span.source->path);
    text_printf(out, ":%u", source_line_at(span.source, span.offset));
}

static void add_list(Text *out, Strings names) {
    FOR_EACH (name, &names) {
        if (name != names.items) text_add(out, ", ");
        text_add_printable(out, *name);
    }
}

static void start_row(Text *out, const char *heading) {
    text_printf(out, "  %-14s", heading);
}

static void add_row(Text *out, const char *heading, Strings names, bool has_unnamed) {
    if (!names.count && !has_unnamed) return;
    start_row(out, heading);
    add_list(out, names);
    if (has_unnamed) text_add(out, names.count ? ", a computed slot" : "a computed slot");
    text_add(out, "\n");
}

static void add_function(Text *out, const Inspection *inspection, const FunctionFacts *function) {
    text_add(out, "\n");
    text_add_printable(out, function->abi->signature);
    if (function->definition) add_place(out, function->definition->span);
    text_add(out, "\n");
    start_row(out, "complexity");
    text_printf(out, "%u\n", function->complexity);
    add_row(out, "reads", function->reads, function->reads_unnamed);
    add_row(out, "writes", function->writes, function->writes_unnamed);
    add_row(out, "runs", function->internal_calls, false);
    FOR_EACH (selector, &function->external_selectors) {
        const char *signature = inspect_signature(inspection, *selector);
        start_row(out, "calls out to");
        if (signature)
            text_add_printable(out, signature);
        else
            text_printf(out, "0x%08x", *selector);
        text_add(out, "\n");
    }
    FOR_EACH (danger, &function->dangers) {
        start_row(out, danger_name(danger->kind));
        text_printf(out, "pc %u", danger->pc);
        add_place(out, source_map_at(inspection->facts->contract->runtime_map, danger->pc));
        if (danger->guards.count) text_add(out, ", after reading ");
        add_list(out, danger->guards);
        text_add(out, "\n");
    }
}

void inspect_table(Text *out, const Inspection *inspection) {
    const Facts *facts = inspection->facts;
    size_t blocks = 0, edges = 0;
    FOR_EACH (block, &facts->flow->blocks) {
        blocks += block->is_reached;
        edges += block->successors.count;
    }
    text_add_printable(out, facts->contract->name);
    text_printf(out, ", from %s: %zu bytes, %zu blocks, %zu edges\n", facts->is_from_source ? "source" : "bytecode",
                facts->flow->code->bytes.size, blocks, edges);
    if (!flow_is_complete(facts->flow)) text_add(out, "Not every jump could be followed, so the code may do more.\n");
    FOR_EACH (function, &facts->functions)
        if (inspect_shows(inspection, function->abi)) add_function(out, inspection, function);
}

static json_t *with_place(json_t *object, Span span) {
    json_object_set_new(object, "file", span.source ? json_string(span.source->path) : json_null());
    json_object_set_new(object, "line",
                        span.source ? json_integer(source_line_at(span.source, span.offset)) : json_null());
    return object;
}

static json_t *selector_to_json(uint32_t selector) {
    return json_sprintf("0x%08x", selector);
}

static json_t *indices_to_json(FlowIndices indices) {
    json_t *list = json_array();
    FOR_EACH (index, &indices) json_array_append_new(list, json_integer(*index));
    return list;
}

static json_t *function_to_json(const Inspection *inspection, const FunctionFacts *function) {
    const Facts *facts = inspection->facts;
    const FlowEntry *entry = facts_entry(facts, function->abi);
    json_t *reached = json_array(), *external = json_array(), *dangers = json_array();
    FOR_EACH (routine, &function->reached)
        json_array_append_new(reached, json_integer(*routine - facts->routines.items));
    FOR_EACH (selector, &function->external_selectors)
        json_array_append_new(external, json_pack("{so ss?}", "selector", selector_to_json(*selector), "signature",
                                                  inspect_signature(inspection, *selector)));
    FOR_EACH (danger, &function->dangers) {
        json_t *object = json_pack("{ss sI so}", "kind", danger_name(danger->kind), "pc", (json_int_t)danger->pc,
                                   "guards", strings_to_json(danger->guards));
        json_array_append_new(dangers, with_place(object, source_map_at(facts->contract->runtime_map, danger->pc)));
    }
    json_t *selector = function->abi->role == ABI_FUNCTION ? selector_to_json(function->abi->selector) : NULL;
    json_t *routine = function->definition ? json_integer(function->definition - facts->routines.items) : NULL;
    return json_pack("{ss so? sI so so sb sb sb so so so so? so so?}", "signature", function->abi->signature,
                     "selector", selector, "complexity", (json_int_t)function->complexity, "reads",
                     strings_to_json(function->reads), "writes", strings_to_json(function->writes), "reads_unnamed",
                     function->reads_unnamed, "writes_unnamed", function->writes_unnamed, "uses_bytecode",
                     function->uses_bytecode, "internal_calls", strings_to_json(function->internal_calls),
                     "external_calls", external, "dangers", dangers, "routine", routine, "reached", reached, "block",
                     entry ? json_integer(entry->block) : NULL);
}

static json_t *routines_to_json(const Facts *facts) {
    json_t *list = json_array();
    FOR_EACH (routine, &facts->routines) {
        json_t *object =
            json_pack("{ss sb sI sI s[]}", "name", routine->name, "modifier", routine->is_modifier, "offset",
                      (json_int_t)routine->span.offset, "length", (json_int_t)routine->span.length, "calls");
        json_array_append_new(list, with_place(object, routine->span));
    }
    FOR_EACH (call, &facts->calls)
        json_array_append_new(json_at(json_array_get(list, call->caller), "calls"), json_integer(call->callee));
    return list;
}

json_t *inspect_json(const Inspection *inspection) {
    const Facts *facts = inspection->facts;
    json_t *functions = json_array(), *blocks = json_array();
    FOR_EACH (function, &facts->functions)
        if (inspect_shows(inspection, function->abi))
            json_array_append_new(functions, function_to_json(inspection, function));
    FOR_EACH (block, &facts->flow->blocks)
        json_array_append_new(blocks,
                              json_pack("{sI sI sb sb so}", "start", (json_int_t)block->start, "last",
                                        (json_int_t)block->last, "reached", block->is_reached, "unresolved",
                                        block->is_unresolved, "successors", indices_to_json(block->successors)));
    return json_pack("{so sb sb so so so}", "contract", json_string(facts->contract->name), "from_source",
                     facts->is_from_source, "complete", flow_is_complete(facts->flow), "functions", functions,
                     "routines", routines_to_json(facts), "blocks", blocks);
}
