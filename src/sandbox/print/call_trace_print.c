#include <inttypes.h>

#include "sandbox/cheats/cheats.h"
#include "sandbox/print/call_trace_entries.h"
#include "sandbox/print/console.h"
#include "sandbox/print/names.h"

enum { INDENT_LIMIT = 24, WIDTH_LIMIT = 1000 };

typedef struct Printer {
    const CallTrace *trace;
    const Project *project;
    AbiNames names, known; // the first adds the trace's own creations to the sandbox's
    Text *out, line;
    Arena arena;
} Printer;

static const char *name_of(const void *context, Address address) {
    const Printer *printer = context;
    const char *name = printer->known.name(printer->known.context, address);
    FOR_EACH (created, &printer->trace->created)
        if (!name && word_equal(created->address, address)) name = created->name;
    return name;
}

static const char *member_of(const void *context, const AbiType *type, Word value) {
    const Printer *printer = context;
    return printer->known.member(printer->known.context, type, value);
}

static bool print_inner_call(Text *text, Bytes data, const AbiNames *names) {
    return names_print_inner_call(text, ((const Printer *)names->context)->trace->sandbox->subject, data, *names);
}

// Numbers them as the sandbox would have.
static void name_creations(Printer *printer, CallTrace *trace) {
    Map counts = {0};
    FOR_EACH (instance, &trace->sandbox->catalog.instances) map_at(&counts, (uintptr_t)instance->contract)->number++;
    FOR_EACH (created, &trace->created) {
        if (name_of(printer, created->address)) continue;
        uint64_t number = ++map_at(&counts, (uintptr_t)created->contract)->number;
        const char *name = created->contract->name;
        created->name = number > 1 ? arena_printf(&printer->arena, "%s%" PRIu64, name, number) : name;
    }
    map_free(&counts);
}

static void indent(Printer *printer, uint32_t depth, const char *branch) {
    for (uint32_t i = 1; i < MIN(depth, INDENT_LIMIT); i++) text_add(printer->out, "│  ");
    if (depth) text_add(printer->out, branch);
    if (depth > INDENT_LIMIT) text_printf(printer->out, "(depth %u) ", depth);
}

// Moves the line to the output, cut at a character's start if it is long.
static void end_line(Printer *printer, Span place) {
    secrets_mask(printer->project->secrets, &printer->line, 0);
    size_t length = MIN(printer->line.length, WIDTH_LIMIT);
    while (length < printer->line.length && (printer->line.data[length] & 0xc0) == 0x80) length--;
    text_append(printer->out, text_string(&printer->line), length);
    if (length < printer->line.length) text_add(printer->out, "…");
    if (place.source) {
        text_add(printer->out, "  at ");
        text_add_escaped(printer->out, bytes_of_string(place.source->path), "");
        text_printf(printer->out, ":%u", source_line_at(place.source, place.offset));
    }
    text_add(printer->out, "\n");
    text_clear(&printer->line);
}

static void print_hex(Printer *printer, Bytes bytes) {
    text_add(&printer->line, bytes_to_hex(&printer->arena, bytes));
}

// False, printing nothing, if the data is not of these types.
static bool print_tuple(Printer *printer, const AbiType *type, Bytes data) {
    AbiValue tuple;
    if (!abi_decode(&printer->arena, &tuple, type, data)) return false;
    abi_print_value(&printer->line, &tuple, printer->names);
    return true;
}

static const AbiFunction *function_called(const Printer *printer, const TraceEntry *entry) {
    if (opcode_is_create(entry->call.opcode)) return entry->contract ? &entry->contract->abi.constructor : NULL;
    uint32_t selector = abi_selector_of(entry->input);
    if (word_equal(entry->address, CHEATS_ADDRESS)) return cheats_function(printer->trace->sandbox, selector);
    const Contract *contract = entry->call.implementer ? entry->call.implementer : entry->contract;
    if (contract) return abi_dispatch(&contract->abi, entry->input);
    const AbiFunction *function = NULL;
    FOR_EACH (any, &printer->project->contracts)
        if (!function && entry->input.size >= SELECTOR_SIZE)
            function = abi_find_selector((*any)->abi.functions, selector);
    return function;
}

// A node's URL may hold a key, and so may any variable of the environment.
static bool is_secret(const TraceEntry *entry, const AbiFunction *function, const char *prefix) {
    return function && word_equal(entry->address, CHEATS_ADDRESS) && string_starts_with(function->signature, prefix);
}

static bool takes_secret(const TraceEntry *entry, const AbiFunction *function) {
    return is_secret(entry, function, "createFork") || is_secret(entry, function, "createSelectFork") ||
           is_secret(entry, function, "envOr") || is_secret(entry, function, "rpc");
}

static void print_call(Printer *printer, const TraceEntry *entry) {
    Text *line = &printer->line;
    const AbiFunction *function = function_called(printer, entry);
    uint8_t opcode = entry->call.opcode;
    if (!word_equal(entry->address, CHEATS_ADDRESS)) text_printf(line, "[%" PRId64 "] ", entry->call.gas_used);
    if (!entry->depth) {
        abi_print_address(line, entry->call.sender, printer->names);
        text_add(line, ": ");
    }
    if (opcode_is_create(opcode)) {
        text_add(line, "new ");
        text_add_escaped(line, bytes_of_string(entry->contract ? entry->contract->name : "contract"), "");
    } else {
        abi_print_address(line, entry->address, printer->names);
        text_printf(line, ".%s", function ? function->name : "call");
    }
    if (!word_is_zero(entry->call.value) && opcode != OP_DELEGATECALL) {
        text_add(line, "{value: ");
        abi_print_ether(line, entry->call.value);
        text_add(line, "}");
    }
    if (takes_secret(entry, function)) {
        text_add(line, "(…)");
    } else if (!function || function->role == ABI_FALLBACK ||
               !print_tuple(printer, function->inputs, bytes_after(entry->input, function->prefix.size))) {
        text_add(line, "(");
        if (entry->input.size) print_hex(printer, entry->input);
        text_add(line, ")");
    }
    if (opcode == OP_DELEGATECALL) text_add(line, " [delegatecall]");
    if (opcode == OP_CALLCODE) text_add(line, " [callcode]");
    if (opcode == OP_STATICCALL && !word_equal(entry->address, CHEATS_ADDRESS)) text_add(line, " [staticcall]");
}

static void print_result(Printer *printer, const TraceEntry *entry) {
    Text *line = &printer->line;
    Status status = entry->call.status;
    indent(printer, entry->depth + 1, "└─ ");
    if (status == STATUS_REVERT) {
        const Abi *abi = names_error_declarer(printer->project, entry->contract, entry->output);
        text_add(line, "reverts: ");
        abi_print_revert(line, entry->output, abi, printer->names);
    } else if (status != STATUS_SUCCESS) {
        text_printf(line, "fails: %s", status_text(status));
    } else if (opcode_is_create(entry->call.opcode)) {
        text_add(line, "creates ");
        const char *name = name_of(printer, entry->address);
        if (name) abi_print_address(line, entry->address, printer->names);
        text_printf(line, name ? " (%s)" : "%s", abi_checksummed(entry->address).text);
    } else {
        const AbiFunction *function = function_called(printer, entry);
        text_add(line, entry->output.size ? "returns " : "returns");
        if (is_secret(entry, function, "env") || is_secret(entry, function, "rpcUrl") ||
            is_secret(entry, function, "getChain("))
            text_add(line, "…");
        else if (entry->output.size &&
                 !(function && function->outputs->count && print_tuple(printer, function->outputs, entry->output)))
            print_hex(printer, entry->output);
    }
    end_line(printer, status == STATUS_SUCCESS ? (Span){0} : entry->call.end);
}

// Events of one signature may differ in what they index, as the Transfer of ERC-20 and of ERC-721 do.
static bool print_declared_event(Printer *printer, const TraceEntry *entry, const Contract *contract) {
    static const AbiType hash = {.kind = ABI_FIXED_BYTES, .bits = WORD_BITS, .head_size = WORD_SIZE};
    const AbiEvent *event = contract ? abi_find_event(&contract->abi, entry->topics.items[0]) : NULL;
    if (!event) return false;
    size_t count = event->inputs->count, topics = 1;
    AbiType *fields = ARENA_ARRAY(&printer->arena, AbiType, count), data = {.kind = ABI_TUPLE, .items = fields};
    FOR_EACH (field, event->inputs) {
        if (field->indexed) continue;
        fields[data.count++] = *field;
        data.dynamic |= field->dynamic;
        data.head_size += field->head_size;
    }
    AbiValue unindexed, all = {event->inputs, .items = ARENA_ARRAY(&printer->arena, AbiValue, count), .count = count};
    if (1 + count - data.count != entry->topics.count || !abi_decode(&printer->arena, &unindexed, &data, entry->input))
        return false;
    for (size_t i = 0; i < count; i++) {
        const AbiType *field = &event->inputs->items[i];
        all.items[i] = field->indexed
                           ? (AbiValue){abi_is_scalar(field) ? field : &hash, .word = entry->topics.items[topics++]}
                           : *unindexed.items++;
    }
    text_add(&printer->line, event->name);
    abi_print_value(&printer->line, &all, printer->names);
    return true;
}

static void print_event(Printer *printer, const TraceEntry *entry) {
    text_add(&printer->line, "emit ");
    if (print_declared_event(printer, entry, entry->contract)) return;
    FOR_EACH (contract, &printer->project->contracts)
        if (print_declared_event(printer, entry, *contract)) return;
    text_add(&printer->line, "(");
    FOR_EACH (topic, &entry->topics) text_printf(&printer->line, "topic: %s, ", word_hex(*topic, 2 * WORD_SIZE).text);
    text_add(&printer->line, "data: ");
    print_hex(printer, entry->input);
    text_add(&printer->line, ")");
}

static void print_balance(Printer *printer, const TraceEntry *entry) {
    Word before = entry->change.before, after = entry->change.after;
    bool falls = word_less(after, before);
    abi_print_address(&printer->line, entry->address, printer->names);
    text_add(&printer->line, falls ? " loses " : " gains ");
    abi_print_ether(&printer->line, falls ? word_sub(before, after) : word_sub(after, before));
    end_line(printer, (Span){0});
}

static void print_slot(Printer *printer, const TraceEntry *entry) {
    VariableChanges changes = {0};
    variables_describe(&printer->arena, &changes, printer->project, &entry->change, &printer->trace->preimages,
                       printer->names);
    FOR_EACH (change, &changes) {
        abi_print_address(&printer->line, entry->address, printer->names);
        text_printf(&printer->line, ".%s: %s → %s", change->name, change->before, change->after);
        end_line(printer, (Span){0});
    }
    vector_free(&changes);
}

static bool print_console(Printer *printer, const TraceEntry *entry) {
    if (!word_equal(entry->address, CONSOLE_ADDRESS)) return false;
    text_add(&printer->line, "console.log: ");
    if (console_print(&printer->line, entry->input)) return true;
    text_clear(&printer->line);
    return false;
}

// A cheatcode that just did its job, or a plain payment, takes one line.
static bool needs_result(const TraceEntry *entry, const TraceEntry *next) {
    return entry->call.status != STATUS_SUCCESS || entry->output.size || (next && next->depth > entry->depth) ||
           !entry->depth || (entry->call.has_code && !word_equal(entry->address, CHEATS_ADDRESS));
}

// Prints an entry with all that is inside it, and returns the one after those.
static const TraceEntry *print_entry(Printer *printer, const TraceEntry *entry, const TraceEntry *end) {
    const TraceEntry *next = entry + 1;
    if (entry->skipped) {
        indent(printer, entry->depth, "├─ ");
        text_printf(printer->out, "… %zu more left out\n", entry->skipped);
    }
    indent(printer, entry->depth, "├─ ");
    bool has_result = false;
    switch (entry->kind) {
    case ENTRY_BALANCE: print_balance(printer, entry); return next;
    case ENTRY_SLOT: print_slot(printer, entry); return next;
    case ENTRY_EVENT: print_event(printer, entry); break;
    case ENTRY_SELFDESTRUCT:
        text_add(&printer->line, "selfdestruct, leaving ");
        abi_print_ether(&printer->line, entry->amount);
        text_add(&printer->line, " to ");
        abi_print_address(&printer->line, entry->address, printer->names);
        break;
    case ENTRY_CALL:
        if (print_console(printer, entry)) break;
        print_call(printer, entry);
        has_result = needs_result(entry, next < end ? next : NULL);
    }
    end_line(printer, entry->site);
    while (next < end && next->depth > entry->depth) next = print_entry(printer, next, end);
    if (has_result) print_result(printer, entry);
    return next;
}

void call_trace_print(CallTrace *trace, Text *text) {
    if (!trace->entries.count) return;
    Printer printer = {trace, trace->sandbox->subject->project, .known = names_of(trace->sandbox), .out = text};
    printer.names = (AbiNames){name_of, &printer, member_of, print_inner_call, .shows_fields = true};
    name_creations(&printer, trace);
    const TraceEntry *end = trace->entries.items + trace->entries.count;
    for (const TraceEntry *entry = trace->entries.items; entry < end;) entry = print_entry(&printer, entry, end);
    text_free(&printer.line);
    arena_free(&printer.arena);
}
