#include "analysis/facts.h"

#include "analysis/facts/dangers.h"
#include "analysis/facts/names.h"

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

static FunctionFacts describe(Facts *facts, Layout layout, const AbiFunction *abi) {
    FunctionFacts function = {.abi = abi, .complexity = 1, .uses_bytecode = true};
    const FlowEntry *entry = facts_entry(facts, abi);
    if (!entry) return function;
    NameSet reads = {0}, writes = {0};
    FOR_EACH (action, &entry->actions) {
        if (action->kind == ACTION_LOAD)
            function.reads_unnamed |= !name_set_add_slot(&reads, &facts->arena, layout, action);
        if (action->kind == ACTION_STORE)
            function.writes_unnamed |= !name_set_add_slot(&writes, &facts->arena, layout, action);
    }
    FOR_EACH (index, &entry->blocks)
        function.complexity += facts->flow->code->bytes.data[facts->flow->blocks.items[*index].last] == OP_JUMPI;
    function.reads = name_set_finish(&reads, &facts->arena);
    function.writes = name_set_finish(&writes, &facts->arena);
    list_selectors(&facts->arena, entry, &function);
    dangers_find(facts, layout, entry, &function);
    return function;
}

Facts *facts_new(const Project *project, const Contract *contract, const Code *code) {
    Facts *facts = NEW(Facts);
    facts->contract = contract;
    facts->flow = flow_new(code);
    Layout layout = layout_of(&facts->arena, project, contract);
    FunctionFacts *functions = ARENA_ARRAY(&facts->arena, FunctionFacts, contract->abi.functions.count);
    facts->functions.items = functions;
    FOR_EACH (abi, &contract->abi.functions) functions[facts->functions.count++] = describe(facts, layout, abi);
    return facts;
}

void facts_free(Facts *facts) {
    if (!facts) return;
    flow_free(facts->flow);
    arena_free(&facts->arena);
    free(facts);
}
