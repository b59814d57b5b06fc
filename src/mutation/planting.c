#include "mutation/planting.h"

#include "analysis/bytecode/extent.h"
#include "mutation/edits.h"
#include "mutation/snippets.h"

typedef struct Planter {
    Arena *arena;
    const Project *project;
    UnderTest under_test;
    Faults faults;
    Map by_key;  // a fault's index plus 1
    Map spoiled; // the keys of those with a copy that cannot be patched
    Map bodies;

    // The contract that is being read.
    const Contract *contract;
    Code code;
    Map entries;          // of its functions, by body: a pc
    const Body *function; // whose code, with that of its modifiers, the instruction is in
    Map statements;       // of modifiers, by the key of the fault that drops one: how many of them it has patched
} Planter;

// An instruction, and the source that it is mapped to.
typedef struct Spot {
    uint32_t pc;
    uint8_t opcode;
    Phrase phrase;
} Spot;

static uint64_t key_of(FaultKind kind, Span span) {
    return hash_mix(kind, span_hash(span));
}

static Fault *add_patch(Planter *p, FaultKind kind, SourceEdit edit, uint32_t pc, Bytes code) {
    uint64_t key = key_of(kind, edit.span);
    if (!code.size || !patch_fits(&p->code, pc)) map_add(&p->spoiled, key);
    MapValue *known = map_at(&p->by_key, key);
    if (!known->number) {
        vector_push(&p->faults, (Fault){kind, .edit = edit});
        known->number = p->faults.count;
    }
    Fault *fault = &p->faults.items[known->number - 1];
    vector_push(&fault->patches, (Patch){p->contract, pc, code});
    return fault;
}

static bool is_under_test(const Planter *p, const Body *body) {
    return body && p->under_test.has(p->under_test.context, body);
}

static bool is_modifier(const Body *body) {
    return token_is(body->tokens[0], "modifier");
}

// An assertion is a part of the suite, wherever it stands.
static bool is_asserted(Phrase phrase) {
    for (ptrdiff_t i = 0; phrase_token(phrase, i).length && !token_is_among(phrase_token(phrase, i), " ; { } "); i--)
        if (token_is(phrase_token(phrase, i), "assert")) return true;
    return false;
}

static Fault *plant(Planter *p, Spot spot, FaultKind kind, SourceEdit edit, Bytes code) {
    return edit.replacement && code.size && is_under_test(p, spot.phrase.body) && !is_asserted(spot.phrase)
               ? add_patch(p, kind, edit, spot.pc, code)
               : NULL;
}

// A modifier's code is copied into each function that has it, and is dropped there statement by statement.
static void plant_drop(Planter *p, Spot spot, FaultKind kind, SourceEdit edit, Bytes code) {
    const Body *body = spot.phrase.body;
    if (!edit.replacement) return;
    if (is_under_test(p, body)) add_patch(p, kind, edit, spot.pc, code);
    SourceEdit whole =
        is_modifier(body) && is_under_test(p, p->function) ? edit_modifier(p->function, body) : (SourceEdit){0};
    if (!whole.replacement || p->project->request.codegen == CODEGEN_LITERAL_IR) return;
    add_patch(p, FAULT_MODIFIER, whole, spot.pc, code);
    uint64_t key = key_of(FAULT_MODIFIER, whole.span);
    if (map_add(&p->statements, key)) map_at(&p->statements, key)->number = edit_count_statements(body);
    if (map_add(&p->statements, hash_mix(key, spot.phrase.first))) map_at(&p->statements, key)->number--;
}

static void plant_arithmetic(Planter *p, Spot spot, Operation operation, Arithmetic arithmetic) {
    static const char symbols[] = {[OP_ADD] = '+', [OP_MUL] = '*', [OP_SUB] = '-', [OP_DIV] = '/'};
    if (!arithmetic.opcode || !operation.symbol.length || *operation.symbol.start != symbols[arithmetic.opcode]) return;
    plant(p, spot, FAULT_OPERATOR, edit_operator(operation), snippet_other_operator(p->arena, arithmetic));
    plant(p, spot, FAULT_ROUNDING, edit_division(p->arena, operation), snippet_round_up(p->arena, arithmetic));
}

static void read_operation(Planter *p, Spot spot) {
    Operation operation = edit_operation(spot.phrase);
    if (token_is_among(operation.symbol, " < <= > >= == != ")) {
        Bytes code = snippet_comparison(p->arena, spot.opcode, token_is_among(operation.symbol, " == != "));
        Fault *fault = plant(p, spot, FAULT_COMPARISON, edit_operator(operation), code);
        if (fault && edit_is_equivalent(operation)) fault->fate = FATE_EQUIVALENT;
    } else if (spot.opcode <= OP_DIV && (spot.opcode != OP_DIV || token_is(operation.symbol, "/"))) {
        plant_arithmetic(p, spot, operation, (Arithmetic){.opcode = spot.opcode}); // `/=` also divides to unpack a slot
    }
}

static void read_branch(Planter *p, Spot spot) {
    SourceEdit edit = edit_check(p->arena, spot.phrase);
    uint32_t target = branch_target(&p->code, spot.pc);
    if (!edit.replacement || !target) return;
    bool jump_fails = paths_only_fail(&p->code, target, NULL),
         fall_fails = paths_only_fail(&p->code, spot.pc + 1, NULL);
    plant_drop(p, spot, FAULT_CHECK, edit,
               jump_fails != fall_fails ? snippet_branch(p->arena, fall_fails) : (Bytes){0});
}

static const Body *body_of(Planter *p, Span span) {
    return bodies_find(p->arena, &p->bodies, span);
}

// The function whose entry this is; null for any other place.
static const Body *function_at(Planter *p, uint32_t pc) {
    Span span = source_map_at(p->contract->runtime_map, pc);
    const Body *body = p->code.bytes.data[pc] == OP_JUMPDEST ? body_of(p, span) : NULL;
    return body && body_is(body, span) && !is_modifier(body) ? body : NULL;
}

static Phrase parameters_of(const Body *function) {
    return (Phrase){function, 2, body_closing(function, 2)};
}

static size_t count_parameters(const Body *function) {
    size_t count = 0;
    for (size_t i = 2; i < parameters_of(function).end; i++) count += token_is(function->tokens[i], ",");
    return count;
}

// Its sibling must be in this code too, and so be used elsewhere.
static void plant_other_call(Planter *p, Spot spot, const Body *callee, InternalCall call) {
    SourceEdit edit = edit_rounding_call(p->arena, spot.phrase, callee->name);
    if (!edit.replacement || !is_under_test(p, spot.phrase.body)) return;
    Bodies siblings = bodies_of(p->arena, &p->bodies, callee->source);
    Bytes code = {0};
    FOR_EACH (sibling, &siblings) {
        const MapValue *entry = map_find(&p->entries, (uintptr_t)sibling);
        if (!entry || !token_is(sibling->name, edit.replacement) ||
            count_parameters(sibling) != count_parameters(callee) ||
            !token_equal(sibling->tokens[3], callee->tokens[3]))
            continue;
        InternalCall other = paths_call(&p->code, (uint32_t)entry->number, NULL, 0);
        if (other.returns && call.returns && other.arguments == call.arguments && other.results == call.results)
            code = snippet_other_call(p->arena, (uint32_t)entry->number);
    }
    add_patch(p, FAULT_ROUNDING, edit, spot.pc, code);
}

// Where the JUMP of an internal call goes; 0 if that is not known. A function's label may be masked first.
static uint32_t callee_of(const Code *code, uint32_t jump) {
    static const uint8_t mask[] = {OP_PUSH0 + 4, 0xff, 0xff, 0xff, 0xff, OP_AND};
    bool is_masked = jump > sizeof mask && memcmp(code->bytes.data + jump - sizeof mask, mask, sizeof mask) == 0;
    return branch_target(code, jump - (is_masked ? sizeof mask : 0));
}

static void read_call(Planter *p, Spot spot) {
    uint32_t entry = callee_of(&p->code, spot.pc);
    if (!entry) return;
    const Body *callee = function_at(p, entry);
    Operation operation = edit_operation(spot.phrase);
    if (!callee && operation.symbol.length) plant_arithmetic(p, spot, operation, snippet_try_helper(&p->code, entry));
    if (!callee && !phrase_is_statement(spot.phrase)) return;
    InternalCall call = paths_call(&p->code, entry, NULL, 0);
    Bytes nothing = snippet_no_call(p->arena, call);
    if (callee) plant_other_call(p, spot, callee, call);
    if (callee && nothing.size)
        plant_drop(p, spot, FAULT_CALL, edit_call(spot.phrase), nothing);
    else if (!callee && call.stores)
        plant_drop(p, spot, FAULT_WRITE, edit_write(p->arena, spot.phrase), nothing);
    else if (!callee && nothing.size) // through IR, `require` is a helper
        plant_drop(p, spot, FAULT_CHECK, edit_check(p->arena, spot.phrase), nothing);
}

// Only where the two directions are the enum's first members.
static void read_push(Planter *p, Spot spot) {
    SourceEdit edit = edit_rounding_mode(spot.phrase);
    uint64_t mode = word_clamp(code_pushed(&p->code, spot.pc));
    if (edit.replacement && mode <= 1) plant(p, spot, FAULT_ROUNDING, edit, snippet_push(p->arena, word_of(!mode)));
}

static void read_instruction(Planter *p, uint32_t pc) {
    Span span = source_map_at(p->contract->runtime_map, pc);
    const Body *body = body_of(p, span);
    if (function_at(p, pc)) p->function = body;
    if (!body || body_is(body, span) || !(is_under_test(p, body) || is_modifier(body))) return;
    Spot spot = {pc, p->code.bytes.data[pc], phrase_of(body, span)};
    if (phrase_length(spot.phrase) <= 0) return;
    if ((spot.opcode >= OP_ADD && spot.opcode <= OP_DIV) || (spot.opcode >= OP_LT && spot.opcode <= OP_EQ))
        read_operation(p, spot);
    else if (spot.opcode == OP_SSTORE || spot.opcode == OP_TSTORE)
        plant_drop(p, spot, FAULT_WRITE, edit_write(p->arena, spot.phrase), snippet_no_store(p->arena));
    else if (spot.opcode == OP_JUMPI)
        read_branch(p, spot);
    else if (spot.opcode == OP_JUMP && span.jump == 'i')
        read_call(p, spot);
    else if (spot.opcode == OP_PUSH0 || spot.opcode == OP_PUSH1)
        read_push(p, spot);
}

// A modifier stays unless all that it does has gone.
static void check_modifiers(Planter *p) {
    FOR_EACH (fault, &p->faults) {
        uint64_t key = key_of(fault->kind, fault->edit.span);
        const MapValue *left = fault->kind == FAULT_MODIFIER ? map_find(&p->statements, key) : NULL;
        if (left && left->number) map_add(&p->spoiled, key);
    }
    map_clear(&p->statements);
}

static void read_contract(Planter *p, const Contract *contract) {
    Arena arena = {0};
    p->contract = contract;
    p->code = code_analyse(&arena, contract->runtime);
    p->function = NULL;
    uint32_t extent = extent_of_instructions(&p->code);
    const uint8_t *bytes = p->code.bytes.data;
    map_clear(&p->entries);
    for (uint32_t pc = 0; pc < extent; pc += opcode_size(bytes[pc])) {
        uint32_t entry =
            bytes[pc] == OP_JUMP && source_map_at(contract->runtime_map, pc).jump == 'i' ? callee_of(&p->code, pc) : 0;
        if (entry && function_at(p, entry)) map_at(&p->entries, (uintptr_t)function_at(p, entry))->number = entry;
    }
    for (uint32_t pc = 0; pc < extent; pc += opcode_size(bytes[pc])) read_instruction(p, pc);
    check_modifiers(p);
    arena_free(&arena);
}

static int by_place(const void *left, const void *right) {
    const Fault *a = left, *b = right;
    return strcmp(a->edit.span.source->path, b->edit.span.source->path)
               ?: (int)a->edit.span.offset - (int)b->edit.span.offset ?: (int)a->kind - (int)b->kind;
}

Faults planting_list(Arena *arena, const Project *project, UnderTest under_test) {
    Planter p = {arena, project, .under_test = under_test};
    FOR_EACH (contract, &project->contracts)
        if ((*contract)->runtime_map && !(*contract)->is_vyper) read_contract(&p, *contract);
    size_t kept = 0;
    FOR_EACH (fault, &p.faults) {
        if (map_find(&p.spoiled, key_of(fault->kind, fault->edit.span)))
            vector_free(&fault->patches);
        else
            p.faults.items[kept++] = *fault;
    }
    p.faults.count = kept;
    SORT(&p.faults, by_place);
    Map *maps[] = {&p.by_key, &p.spoiled, &p.bodies, &p.entries, &p.statements};
    for (size_t i = 0; i < COUNT_OF(maps); i++) map_free(maps[i]);
    return p.faults;
}
