#include "sandbox/print/call_trace.h"

#include "evm/memory.h"
#include "sandbox/print/call_trace_entries.h"
#include "sandbox/transact.h"

enum {
    KEPT_FIRST = 100,
    KEPT_LAST = 300,
    KEPT_BETWEEN = 50, // failures and console messages
    ENTRY_LIMIT = 4096,
    CHANGE_LIMIT = 100, // of one transaction
    DATA_LIMIT = 1 << 14,
    CREATION_LIMIT = 1024,
};

static Bytes keep_bytes(Bytes bytes) {
    size_t size = MIN(bytes.size, DATA_LIMIT);
    return size ? (Bytes){memcpy(memory_resize(NULL, size, 1), bytes.data, size), size} : (Bytes){0};
}

static void entry_free(TraceEntry *entry) {
    free((void *)entry->input.data);
    free((void *)entry->output.data);
}

static bool is_notable(const TraceEntry *entry) {
    return entry->kind == ENTRY_CALL &&
           (entry->call.status > STATUS_SUCCESS || word_equal(entry->address, CONSOLE_ADDRESS));
}

// Keeps the start, the end, the latest notable entries between them, and the calls around all those.
static void thin_out(CallTrace *trace) {
    TraceEntry *entries = trace->entries.items;
    size_t count = trace->entries.count, first_kept = count, notable = 0;
    for (size_t i = count; i--;) {
        if (i < KEPT_FIRST || i + KEPT_LAST >= count || entries[i].depth < entries[first_kept].depth ||
            (is_notable(&entries[i]) && notable++ < KEPT_BETWEEN)) {
            entries[--first_kept] = entries[i];
        } else {
            entries[first_kept].skipped += entries[i].skipped + 1;
            entry_free(&entries[i]);
        }
    }
    trace->entries.count = count - first_kept;
    for (size_t i = 0; i < trace->entries.count; i++) {
        entries[i] = entries[first_kept + i];
        if (entries[i].kind == ENTRY_CALL) trace->open[entries[i].depth].entry = i;
    }
}

static void add(CallTrace *trace, TraceEntry entry) {
    if (entry.kind == ENTRY_CALL) trace->open[entry.depth].entry = trace->entries.count;
    vector_push(&trace->entries, entry);
    if (trace->entries.count >= ENTRY_LIMIT) thin_out(trace);
}

static TraceEntry *open_entry(CallTrace *trace, uint32_t depth) {
    return &trace->entries.items[trace->open[depth].entry];
}

// The compiler maps its dispatcher and shared code to the whole contract, which says nothing.
static void note_place(OpenCall *open, uint32_t pc) {
    Span span = source_map_at(open->map, pc);
    if (!span.source || (span.offset == open->latest.offset && span.source == open->latest.source)) return;
    const char *text = (const char *)span_text(span).data;
    if (text && !string_starts_with(text, "contract ") && !string_starts_with(text, "library ")) open->latest = span;
}

static const Contract *contract_created_by(const Project *project, Bytes code) {
    const Contract *found = NULL;
    FOR_EACH (contract, &project->contracts) {
        Bytes creation = (*contract)->creation;
        if (creation.size > (found ? found->creation.size : 0) &&
            bytes_equal(creation, (Bytes){code.data, MIN(code.size, creation.size)}))
            found = *contract;
    }
    return found;
}

static void enter(Observer *observer, const Frame *frame) {
    CallTrace *trace = (CallTrace *)observer;
    const Message *message = &frame->message;
    bool creates = opcode_is_create(message->opcode);
    Bytes code = frame->code->bytes;
    const Contract *contract = creates     ? contract_created_by(trace->sandbox->subject->project, code)
                               : code.size ? sandbox_contract_of(trace->sandbox, frame->code)
                                           : NULL;
    TraceEntry entry = {
        .kind = ENTRY_CALL,
        .depth = frame->depth,
        .address = message->code_account ? message->code_account->address : word_of(0),
        .contract = contract,
        .input = keep_bytes(creates && contract ? bytes_after(code, contract->creation.size) : message->input),
        .call = {.opcode = message->opcode,
                 .record = frame->record,
                 .sender = message->sender->address,
                 .value = message->value,
                 .has_code = code.size},
    };
    if (frame->depth) {
        note_place(&trace->open[frame->depth - 1], frame[-1].pc);
        entry.site = trace->open[frame->depth - 1].latest;
    }
    for (const Frame *inner = frame; contract && inner->depth && inner->message.opcode == OP_DELEGATECALL &&
                                     bytes_equal(inner[-1].message.input, message->input);
         inner--)
        open_entry(trace, inner->depth - 1)->call.implementer = contract;
    if (creates && contract && message->code_account && trace->created.count < CREATION_LIMIT)
        vector_push(&trace->created, (Instance){.address = entry.address, .contract = contract});
    trace->open[frame->depth] = (OpenCall){0};
    if (contract) trace->open[frame->depth].map = creates ? contract->creation_map : contract->runtime_map;
    add(trace, entry);
}

// The memory that an instruction's first two operands name.
static Bytes operand_memory(const Frame *frame, const Step *step) {
    return memory_view(frame, (Range){step->in[0].limb[0], step->in[1].limb[0]});
}

// A library works on the storage of the contract that called it.
static const Contract *layout_at(CallTrace *trace, const Frame *frame) {
    for (;; frame--) {
        const Contract *contract = open_entry(trace, frame->depth)->contract;
        if (!frame->depth || frame->message.opcode != OP_DELEGATECALL ||
            (contract && contract->kind != CONTRACT_LIBRARY))
            return contract;
    }
}

static void step(Observer *observer, const Frame *frame, const Step *done) {
    CallTrace *trace = (CallTrace *)observer;
    Vm *vm = trace->sandbox->vm;
    OpenCall *open = &trace->open[frame->depth];
    note_place(open, done->pc);
    if (done->status > STATUS_SUCCESS) return;
    if (done->opcode == OP_KECCAK256) {
        preimages_add(&trace->preimages, done->out, operand_memory(frame, done));
    } else if (done->opcode == OP_SSTORE) {
        const Slot *slot = state_slot(&vm->state, frame->message.recipient, done->in[0]);
        map_at(&trace->layouts, (uintptr_t)slot)->pointer = (void *)layout_at(trace, frame);
    } else if (done->opcode >= OP_LOG0 && done->opcode <= OP_LOG4) {
        TraceEntry event = {.kind = ENTRY_EVENT,
                            .depth = frame->depth + 1,
                            .contract = open_entry(trace, frame->depth)->contract,
                            .site = open->latest,
                            .input = keep_bytes(operand_memory(frame, done)),
                            .topics.count = done->opcode - OP_LOG0};
        memcpy(event.topics.items, done->in + 2, event.topics.count * sizeof(Word));
        add(trace, event);
    } else if (done->opcode == OP_SELFDESTRUCT) {
        add(trace, (TraceEntry){.kind = ENTRY_SELFDESTRUCT,
                                .depth = frame->depth + 1,
                                .address = word_to_address(done->in[0]),
                                .site = open->latest,
                                .amount = vector_last(&vm->record.calls)->value});
    }
}

// False if it is not a change that a reader wants to see.
static bool entry_of_change(CallTrace *trace, const Change *change, TraceEntry *entry) {
    if (change->kind == CHANGE_BALANCE) {
        *entry = (TraceEntry){.kind = ENTRY_BALANCE,
                              .address = change->account->address,
                              .change = {.before = change->old, .after = change->account->balance}};
    } else if (change->kind == CHANGE_SLOT && !change->slot->account->native &&
               change->slot->account->code->bytes.size) {
        const Slot *slot = change->slot;
        const MapValue *layout = map_find(&trace->layouts, (uintptr_t)slot);
        const Contract *contract = layout ? layout->pointer : sandbox_contract_of(trace->sandbox, slot->account->code);
        *entry = (TraceEntry){.kind = ENTRY_SLOT,
                              .address = slot->account->address,
                              .change = {contract, slot->key, change->old, slot->value}};
    } else {
        return false;
    }
    return true;
}

static void add_changes(CallTrace *trace) {
    const Vm *vm = trace->sandbox->vm;
    Map seen = {0};
    size_t count = 0;
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        TraceEntry entry;
        if (entry_of_change(trace, change, &entry) && map_add(&seen, (uintptr_t)change->slot) &&
            !word_equal(entry.change.before, entry.change.after) && count++ < CHANGE_LIMIT)
            add(trace, entry);
    }
    if (count > CHANGE_LIMIT) vector_last(&trace->entries)->skipped += count - CHANGE_LIMIT;
    map_free(&seen);
    map_clear(&trace->layouts);
}

static void leave(Observer *observer, const Frame *frame, const Result *result) {
    CallTrace *trace = (CallTrace *)observer;
    TraceEntry *entry = open_entry(trace, frame->depth);
    entry->output = keep_bytes(result->output);
    entry->call.status = result->status;
    entry->call.gas_used = MAX(frame->message.gas - result->gas_left, 0);
    entry->call.end = trace->open[frame->depth].latest;
    if (!frame->depth) add_changes(trace);
}

CallTrace *call_trace_start(Sandbox *sandbox) {
    CallTrace *trace = NEW(CallTrace);
    trace->observer = (Observer){enter, step, leave};
    trace->sandbox = sandbox;
    trace->previous_observer = sandbox->vm->observer;
    trace->was_stepping = sandbox->vm->stepping;
    sandbox->vm->observer = &trace->observer;
    sandbox->vm->stepping = true;
    return trace;
}

void call_trace_finish(CallTrace *trace, Text *text) {
    trace->sandbox->vm->observer = trace->previous_observer;
    trace->sandbox->vm->stepping = trace->was_stepping;
    thin_out(trace);
    if (text) call_trace_print(trace, text);
    FOR_EACH (entry, &trace->entries) entry_free(entry);
    vector_free(&trace->entries);
    vector_free(&trace->created);
    preimages_free(&trace->preimages);
    map_free(&trace->layouts);
    free(trace);
}

void call_trace_narrow(CallTrace *trace, size_t record) {
    const CallRecord *calls = trace->sandbox->vm->record.calls.items;
    size_t kept = 0;
    FOR_EACH (entry, &trace->entries) {
        size_t around = record;
        while (calls[around].depth > entry->depth) around = calls[around].parent;
        entry->skipped = 0;
        if (entry->kind == ENTRY_CALL && entry->call.record == around)
            trace->entries.items[kept++] = *entry;
        else
            entry_free(entry);
    }
    trace->entries.count = kept;
}

static const char *finish_into(Arena *arena, CallTrace *trace) {
    Text text = {0};
    call_trace_finish(trace, &text);
    return text_finish(&text, arena);
}

Strings call_traces_of(Arena *arena, Runner *runner, Sequence sequence, const Function *function) {
    Sandbox *sandbox = runner->sandbox;
    const char **traces = ARENA_ARRAY(arena, const char *, sequence.count + 1);
    size_t count = 0;
    runner_restart(runner, (Sequence){0});
    FOR_EACH (call, &sequence) {
        CallTrace *trace = call_trace_start(sandbox);
        runner_push(runner, call);
        traces[count++] = finish_into(arena, trace);
    }
    FOR_EACH (property, &sandbox->catalog.properties) {
        if (property->function != function || count > sequence.count) continue;
        CallTrace *trace = call_trace_start(sandbox);
        sandbox_check(sandbox, property->address, function->abi->prefix);
        traces[count++] = finish_into(arena, trace);
    }
    return (Strings){traces, count};
}
