#include "trace/trace.h"

#include "subject/arguments.h"
#include "subject/tree.h"
#include "trace/shadow.h"

enum {
    PANIC_STEPS = 48,     // more than any compiler takes from an assert's test to its failure
    MODULAR_STEPS = 1500, // more than a full-width division takes after its MULMOD
    REPLY_WORDS = 4,      // of what a real contract returns, marked as a reply
    INVENTED_WORDS = 32,
};

static const Contract *creating(const Project *project, Bytes code) {
    FOR_EACH (contract, &project->contracts) {
        Bytes creation = (*contract)->creation;
        if (creation.size && creation.size <= code.size && memcmp(creation.data, code.data, creation.size) == 0)
            return *contract;
    }
    return NULL;
}

Site site_of_frame(Sandbox *sandbox, const Frame *frame) {
    Site site = {.in_creation = opcode_is_create(frame->message.opcode)};
    Bytes code = frame->code->bytes;
    if (code.size)
        site.contract =
            site.in_creation ? creating(sandbox->subject->project, code) : sandbox_contract_of(sandbox, frame->code);
    return site;
}

static Visit *visit_at(Trace *trace, size_t record) {
    while (trace->visits.count <= record) vector_push(&trace->visits, (Visit){0});
    return &trace->visits.items[record];
}

// Notes the instruction that what happens next belongs to.
static void move_to(Trace *trace, const Frame *frame, uint32_t pc) {
    Shadow *shadow = trace->shadow;
    ShadowFrame *top = shadow->frames.items[frame->depth];
    Span span = source_map_at(top->map, pc);
    shadow->is_generated = top->map && !span.source;
    if (!shadow->is_generated) top->site.pc = pc;
    if (span.source && !span.source->is_dependency && !span_is_contract(span)) top->site.near_pc = pc;
    // Field by field, since a whole copy would wait for those stores.
    shadow->site = (Site){top->site.contract, top->site.pc, top->site.in_creation, top->site.near_pc, NULL};
    shadow->code_site = code_site(frame->code, pc);
    shadow->is_modular = top->steps_since_mulmod < MODULAR_STEPS;
}

static ShadowFrame *open_frame(Trace *trace, const Frame *frame) {
    Shadow *shadow = trace->shadow;
    if (shadow->frames.count == frame->depth) vector_push(&shadow->frames, shadow_frame_new(frame->depth));
    ShadowFrame *top = shadow->frames.items[frame->depth];
    Bytes code = frame->code->bytes;
    top->site = site_of_frame(trace->sandbox, frame);
    top->map = site_map(top->site);
    top->code_size = top->site.in_creation && top->site.contract ? top->site.contract->creation.size : code.size;
    top->steps_since_assert = PANIC_STEPS;
    top->steps_since_mulmod = MODULAR_STEPS;
    top->sender = top->value = NULL;
    top->input.count = top->memory.count = top->returned.count = top->output.count = 0;
    top->first_store = shadow->journal.count;
    return top;
}

static const Expr *input_leaf(Trace *trace, unsigned op, Word value, unsigned taint, uint32_t place) {
    const Latest *latest = trace->sandbox->latest;
    Expr *leaf = shadow_leaf(trace, op, value, taint, place);
    if (leaf && latest->call) leaf->node = (uint16_t)tree_node_of(latest->call, latest->under_way);
    return leaf;
}

// Makes the words from one offset up to another inputs.
static void mark_arguments(Trace *trace, ShadowFrame *top, Bytes arguments, size_t from, size_t to) {
    for (size_t at = from; at < to && at + WORD_SIZE <= arguments.size; at += WORD_SIZE)
        shadow_store(&top->input, (top->site.in_creation ? 0 : SELECTOR_SIZE) + at,
                     input_leaf(trace, EXPR_ARGUMENT, word_load(arguments.data + at), TAINT_ARGUMENT, (uint32_t)at),
                     WORD_SIZE);
}

// For a frame that runs one of the tree's calls.
static void mark_inputs(Trace *trace, const Frame *frame, ShadowFrame *top) {
    const Message *message = &frame->message;
    top->value = input_leaf(trace, OP_CALLVALUE, message->value, TAINT_VALUE, 0);
    Bytes arguments = top->site.in_creation ? bytes_after(frame->code->bytes, top->code_size)
                                            : bytes_after(message->input, SELECTOR_SIZE);
    mark_arguments(trace, top, arguments, 0, arguments.size);
    // Those of an inner call follow its selector, out of step with the rest.
    const Call *call = trace->sandbox->latest->under_way;
    AbiLeaves leaves = {0};
    if (call) arguments_find_leaves(&leaves, trace->sandbox->subject, call);
    FOR_EACH (leaf, &leaves)
        if (leaf->offset % WORD_SIZE) mark_arguments(trace, top, arguments, leaf->offset, leaf->offset + leaf->size);
    vector_free(&leaves);
}

static void begin_transaction(Trace *trace, const Frame *frame) {
    Shadow *shadow = trace->shadow;
    trace->transaction++;
    trace->first_event = trace->events.count;
    trace->visits.count = trace->log_sites.count = shadow->journal.count = 0;
    shadow->choice = NULL;
    ShadowFrame *top = open_frame(trace, frame);
    shadow->site = (Site){0};
    shadow->code_site = 0;
    top->sender = shadow_leaf(trace, OP_CALLER, frame->message.sender->address, TAINT_SENDER, 0);
    mark_inputs(trace, frame, top);
}

// Hands the operands of the caller's instruction to the frame that it opens.
static void pass_down(Trace *trace, const Frame *frame, Visit *visit) {
    const Frame *caller = frame - 1;
    const Step *step = caller->step;
    ShadowFrame *from = trace->shadow->frames.items[caller->depth], *top = open_frame(trace, frame);
    if (!step) { // the sandbox made this call itself
        if (caller->message.code_account->native == NATIVE_ATTACKER) mark_inputs(trace, frame, top);
        return;
    }
    move_to(trace, caller, step->pc);
    visit->from = from->site;
    const Expr *const *above = from->stack + step->height;
    if (opcode_is_create(step->opcode)) {
        top->value = visit->value = above[-1];
        if (word_clamp(step->in[2]) > top->code_size)
            shadow_copy(&top->input, 0, &from->memory, word_clamp(step->in[1]) + top->code_size,
                        word_clamp(step->in[2]) - top->code_size);
        return;
    }
    bool has_value = step->opcode == OP_CALL || step->opcode == OP_CALLCODE;
    visit->target = above[-2];
    if (has_value) top->value = visit->value = above[-3];
    if (step->opcode == OP_DELEGATECALL) {
        top->sender = from->sender;
        top->value = from->value;
    }
    shadow_copy(&top->input, 0, &from->memory, word_clamp(step->in[2 + has_value]), frame->message.input.size);
    visit->input = shadow_find(&top->input, 0, top->input.count, TAINT_BLOCK | TAINT_WRAP);
    const Expr *reply = shadow_find(&top->input, 0, top->input.count, TAINT_REPLY);
    if (reply) shadow_event(trace, caller, EVENT_OUTPUT, NULL, reply);
}

static void enter(Observer *observer, const Frame *frame) {
    Trace *trace = (Trace *)observer;
    if (frame->depth)
        pass_down(trace, frame, visit_at(trace, frame->record));
    else
        begin_transaction(trace, frame);
    visit_at(trace, frame->record)->first_event = trace->events.count;
}

static void note_landmarks(Trace *trace, ShadowFrame *top, const Step *step) {
    const Record *record = &trace->sandbox->vm->record;
    top->steps_since_assert++;
    top->steps_since_mulmod++;
    switch (step->opcode) {
    case OP_JUMPI: top->last_branch = step->pc; __attribute__((fallthrough));
    case OP_JUMP:
    case OP_INVALID:
        if (!span_is_assert(source_map_at(top->map, step->pc))) break;
        top->assert_pc = step->pc;
        top->steps_since_assert = 0;
        break;
    case OP_MULMOD: top->steps_since_mulmod = 0; break;
    case OP_SELFDESTRUCT:
        if (step->status != STATUS_SUCCESS) break;
        *visit_at(trace, record->calls.count - 1) = (Visit){.from = top->site,
                                                            .target = top->stack[step->height - 1],
                                                            .first_event = trace->events.count,
                                                            .last_event = trace->events.count};
        break;
    default: break;
    }
    while (trace->log_sites.count < record->logs.count) vector_push(&trace->log_sites, top->site);
}

static void step(Observer *observer, const Frame *frame, const Step *done) {
    Trace *trace = (Trace *)observer;
    trace->steps++;
    move_to(trace, frame, done->pc);
    note_landmarks(trace, trace->shadow->frames.items[frame->depth], done);
    if (done->status <= STATUS_REVERT) propagate(trace, frame, done);
}

static Site end_of(const ShadowFrame *top, Status status) {
    Site end = top->site;
    if (status != STATUS_SUCCESS && top->steps_since_assert < PANIC_STEPS)
        end.pc = top->assert_pc;
    else if (status == STATUS_REVERT && !top->map)
        end.pc = top->last_branch;
    return end;
}

// Gives the caller what the call returned, marked as another contract's reply.
static void pass_up(Trace *trace, const Frame *frame, const Result *result, Visit *visit) {
    const Frame *caller = frame - 1;
    ShadowFrame *top = trace->shadow->frames.items[frame->depth], *to = trace->shadow->frames.items[caller->depth];
    if (!caller->step) return;
    move_to(trace, caller, caller->step->pc);
    trace->shadow->flag = visit->flag =
        shadow_leaf(trace, OP_CALL, word_of(result->status == STATUS_SUCCESS), TAINT_REPLY, frame->record);
    to->returned.count = 0;
    shadow_copy(&to->returned, 0, &top->output, 0, result->output.size);
    if (frame->message.opcode == OP_DELEGATECALL) return;
    const Account *callee = frame->message.code_account; // null for a creation that could not begin
    bool is_invented = !frame->code->bytes.size || (callee && callee->native);
    for (size_t i = 0; i < MIN(result->output.size / WORD_SIZE, is_invented ? INVENTED_WORDS : REPLY_WORDS); i++) {
        Word value = word_load(result->output.data + i * WORD_SIZE);
        const Expr *inner = shadow_load(trace, &top->output, i * WORD_SIZE, value);
        Expr *reply = shadow_apply(trace, EXPR_REPLY, value, inner != NULL, &inner, NULL);
        if (!reply) return;
        reply->taint |= TAINT_REPLY;
        reply->place = frame->record;
        if (!i) visit->reply = reply;
        shadow_store(&to->returned, i * WORD_SIZE, reply, WORD_SIZE);
    }
}

static void leave(Observer *observer, const Frame *frame, const Result *result) {
    Trace *trace = (Trace *)observer;
    Shadow *shadow = trace->shadow;
    const ShadowFrame *top = shadow->frames.items[frame->depth];
    const Vm *vm = trace->sandbox->vm;
    Visit *visit = visit_at(trace, frame->record);
    visit->end = end_of(top, result->status);
    visit->last_event = trace->events.count;
    trace->log_sites.count = MIN(trace->log_sites.count, vm->record.logs.count);
    while (result->status != STATUS_SUCCESS && shadow->journal.count > top->first_store) {
        const ShadowStore *undone = &shadow->journal.items[--shadow->journal.count];
        map_at(&shadow->storage, (uintptr_t)undone->slot)->pointer = undone->replaced;
        if (undone->event) trace->events.items[undone->event - 1].undone = (uint32_t)trace->events.count;
    }
    if (frame->depth) pass_up(trace, frame, result, visit);
}

void trace_start(Trace *trace, Sandbox *sandbox) {
    if (!trace->shadow) trace->shadow = NEW(Shadow);
    map_clear(&trace->shadow->storage);
    arena_reset(&trace->shadow->arena);
    trace->transaction = 0;
    trace->first_event = trace->events.count = 0;
    trace->first_change = state_snapshot(&sandbox->vm->state);
    trace->observer = (Observer){enter, step, leave};
    trace->sandbox = sandbox;
    sandbox->vm->observer = &trace->observer;
    sandbox->vm->stepping = true;
}

void trace_stop(Trace *trace) {
    trace->sandbox->vm->observer = NULL;
    trace->sandbox->vm->stepping = false;
}

enum { KEPT_SIZE = 4 << 20 };

void trace_release(Trace *trace) {
    if (!trace->shadow || trace->shadow->arena.size < KEPT_SIZE) return;
    map_free(&trace->shadow->storage);
    arena_free(&trace->shadow->arena);
    vector_free(&trace->events);
    trace->first_event = 0;
}

void trace_free(Trace *trace) {
    vector_free(&trace->events);
    vector_free(&trace->visits);
    vector_free(&trace->log_sites);
    preimages_free(&trace->preimages);
    Shadow *shadow = trace->shadow;
    if (!shadow) return;
    FOR_EACH (frame, &shadow->frames) {
        vector_free(&(*frame)->input);
        vector_free(&(*frame)->memory);
        vector_free(&(*frame)->returned);
        vector_free(&(*frame)->output);
        free(*frame);
    }
    vector_free(&shadow->frames);
    vector_free(&shadow->journal);
    map_free(&shadow->storage);
    arena_free(&shadow->arena);
    free(shadow);
}
