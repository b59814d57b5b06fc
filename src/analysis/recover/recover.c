#include "analysis/recover/recover.h"

#include "analysis/flow/flow.h"
#include "analysis/recover/probe.h"
#include "base/map.h"
#include "evm/keccak.h"

enum { FUNCTION_LIMIT = 1024 }; // more than fit in a contract of the size that chains allow

// Each has a signature on a line, or a comment after a '#'.
extern const char embedded_known_functions_txt[], embedded_known_events_txt[];

// Null after the last.
static char *next_row(Arena *arena, const char **table) {
    while (**table) {
        const char *line = *table;
        size_t length = strcspn(line, "\r\n");
        *table += length + strspn(line + length, "\r\n");
        if (length && *line != '#') return arena_substring(arena, line, length);
    }
    return NULL;
}

static AbiFunction parse_row(Arena *arena, const char *row) {
    AbiFunction function;
    Error error = {0};
    bool is_valid UNUSED = abi_function_parse(arena, &function, row, &error);
    assert(is_valid);
    return function;
}

static bool writes(uint8_t opcode) {
    return opcode == OP_SSTORE || opcode == OP_TSTORE || (opcode >= OP_LOG0 && opcode <= OP_LOG4) ||
           opcode_is_create(opcode) || opcode == OP_SELFDESTRUCT || opcode_is_writing_call(opcode);
}

static bool may_write(const Flow *flow, const FlowEntry *entry) {
    if (flow->gave_up) return true;
    const uint8_t *bytes = flow->code->bytes.data;
    FOR_EACH (index, &entry->blocks) {
        const FlowBlock *block = &flow->blocks.items[*index];
        if (block->is_unresolved) return true;
        for (uint32_t pc = block->start; pc <= block->last; pc += opcode_size(bytes[pc]))
            if (writes(bytes[pc])) return true;
    }
    return false;
}

static AbiFunction bare(Arena *arena, AbiRole role, const char *name, AbiMutability mutability) {
    const AbiType *nothing = parse_row(arena, "f()").inputs;
    return (AbiFunction){
        .role = role, .mutability = mutability, .name = name, .signature = name, .inputs = nothing, .outputs = nothing};
}

static AbiFunction unnamed(Arena *arena, const Code *code, uint32_t selector) {
    AbiFunction function = bare(arena, ABI_FUNCTION, arena_printf(arena, "0x%08x", selector), ABI_NONPAYABLE);
    uint8_t prefix[SELECTOR_SIZE] = {selector >> 24, selector >> 16, selector >> 8, selector};
    function.selector = selector;
    function.prefix = bytes_copy(arena, (Bytes){prefix, sizeof prefix});
    function.inputs = probe_arguments(arena, code, selector);
    function.signature = arena_printf(arena, "%s%s", function.name, function.inputs->canonical);
    return function;
}

// Adds at most two.
static size_t add_fallbacks(Arena *arena, const Flow *flow, AbiFunction *functions) {
    uint32_t unused = UINT32_MAX;
    for (int i = 0; i < FUNCTION_LIMIT && flow_entry(flow, unused); i++) unused--;
    uint64_t paid = probe_landing(flow->code, (ProbeCall){.selector = unused, .value = PROBE_PAID});
    uint64_t empty = probe_landing(flow->code, (ProbeCall){.is_empty = true, .value = PROBE_PAID});
    size_t count = 0;
    if (paid || probe_landing(flow->code, (ProbeCall){.selector = unused, .value = PROBE_UNPAID}))
        functions[count++] = bare(arena, ABI_FALLBACK, "fallback", paid ? ABI_PAYABLE : ABI_NONPAYABLE);
    if (empty && empty != paid) functions[count++] = bare(arena, ABI_RECEIVE, "receive", ABI_PAYABLE);
    return count;
}

static AbiFunctions recover_functions(Arena *arena, Arena *scratch, const Flow *flow) {
    Map rows = {0};
    const char *table = embedded_known_functions_txt;
    for (char *row; (row = next_row(scratch, &table));) map_at(&rows, parse_row(scratch, row).selector)->pointer = row;
    size_t count = MIN(flow->entries.count - 1, FUNCTION_LIMIT);
    AbiFunction *functions = ARENA_ARRAY(arena, AbiFunction, count + 2);
    for (size_t i = 0; i < count; i++) {
        const FlowEntry *entry = &flow->entries.items[i + 1];
        const MapValue *row = map_find(&rows, entry->selector);
        functions[i] = row ? parse_row(arena, row->pointer) : unnamed(arena, flow->code, entry->selector);
        if (probe_landing(flow->code, (ProbeCall){.selector = entry->selector, .value = PROBE_PAID}))
            functions[i].mutability = ABI_PAYABLE;
        else if (!may_write(flow, entry))
            functions[i].mutability = ABI_VIEW;
    }
    map_free(&rows);
    return (AbiFunctions){functions, count + add_fallbacks(arena, flow, functions + count)};
}

// `flags` has a '1' for each parameter that is indexed.
static AbiEvent event_of(Arena *arena, const char *signature, Word topic, const char *flags) {
    AbiFunction parsed = parse_row(arena, signature);
    AbiType *inputs = arena_copy(arena, parsed.inputs, sizeof(AbiType));
    AbiType *items = arena_copy(arena, inputs->items, inputs->count * sizeof(AbiType));
    for (size_t i = 0; i < inputs->count; i++) items[i].indexed = flags[i] == '1';
    inputs->items = items;
    return (AbiEvent){.name = parsed.name, .signature = parsed.signature, .topic = topic, .inputs = inputs};
}

static void recover_events(Arena *arena, Arena *scratch, const Code *code, Abi *abi) {
    VECTOR(AbiEvent) events = {0};
    const char *table = embedded_known_events_txt;
    for (char *row; (row = next_row(scratch, &table));) {
        const char *signature = strsep(&row, " "), *flags = strsep(&row, " ");
        Word topic = keccak(bytes_of_string(signature));
        uint8_t bytes[WORD_SIZE];
        word_store(bytes, topic);
        // The optimiser may keep a topic after the code instead of pushing it.
        if (!memmem(code->bytes.data, code->bytes.size, bytes, sizeof bytes)) continue;
        if (row && !abi_find_signature(abi->functions, row)) continue;
        if (events.count && word_equal(vector_last(&events)->topic, topic)) continue;
        vector_push(&events, event_of(arena, signature, topic, flags));
    }
    abi->events.items = ARENA_COPY_ITEMS(arena, events);
    abi->events.count = events.count;
    vector_free(&events);
}

Abi recover_abi(Arena *arena, const Code *code) {
    Arena scratch = {0};
    Flow *flow = flow_new(code);
    Abi abi = {.constructor = bare(arena, ABI_CONSTRUCTOR, "constructor", ABI_NONPAYABLE),
               .functions = recover_functions(arena, &scratch, flow)};
    recover_events(arena, &scratch, code, &abi);
    flow_free(flow);
    arena_free(&scratch);
    return abi;
}
