#include "trace/trace.h"

enum { PANIC_STEPS = 48 }; // more than any compiler takes from an assert's test to its failure

bool span_is_assert(Span span) {
    Bytes text = span_text(span);
    size_t length = strlen("assert");
    return text.size > length && memcmp(text.data, "assert", length) == 0 && strchr("( \t", text.data[length]);
}

static const Contract *creating(const Trace *trace, const Frame *frame) {
    Bytes code = frame->code->bytes;
    FOR_EACH (contract, &trace->sandbox->subject->project->contracts) {
        Bytes creation = (*contract)->creation;
        if (creation.size && creation.size <= code.size && memcmp(creation.data, code.data, creation.size) == 0)
            return *contract;
    }
    return NULL;
}

static Visit *visit_at(Trace *trace, size_t record) {
    while (trace->visits.count <= record) vector_push(&trace->visits, (Visit){0});
    return &trace->visits.items[record];
}

static void enter(Observer *observer, const Frame *frame) {
    Trace *trace = (Trace *)observer;
    if (!frame->depth) trace->visits.count = trace->log_sites.count = 0;
    if (frame->depth) visit_at(trace, frame->record)->from = vector_last(&trace->frames)->site;
    TraceFrame entered = {.site.in_creation = opcode_is_create(frame->message.opcode),
                          .steps_since_assert = PANIC_STEPS};
    if (frame->code->bytes.size)
        entered.site.contract =
            entered.site.in_creation ? creating(trace, frame) : sandbox_contract_of(trace->sandbox, frame->code);
    if (entered.site.contract)
        entered.map =
            entered.site.in_creation ? entered.site.contract->creation_map : entered.site.contract->runtime_map;
    vector_push(&trace->frames, entered);
}

static void move_to(TraceFrame *top, uint32_t pc) {
    if (!top->map.count || source_map_at(top->map, pc).source) top->site.pc = pc;
}

static void step(Observer *observer, const Frame *frame, const Step *done) {
    Trace *trace = (Trace *)observer;
    TraceFrame *top = vector_last(&trace->frames);
    const Record *record = &trace->sandbox->vm->record;
    move_to(top, done->pc);
    top->steps_since_assert += top->steps_since_assert < PANIC_STEPS;
    if (done->opcode == OP_JUMPI) top->last_branch = done->pc;
    if ((done->opcode == OP_JUMP || done->opcode == OP_JUMPI || done->opcode == OP_INVALID) &&
        span_is_assert(source_map_at(top->map, done->pc))) {
        top->assert_pc = done->pc;
        top->steps_since_assert = 0;
    }
    while (trace->log_sites.count < record->logs.count) vector_push(&trace->log_sites, top->site);
    if (done->opcode == OP_SELFDESTRUCT && done->status == STATUS_SUCCESS)
        visit_at(trace, record->calls.count - 1)->from = top->site;
    // A call is shown once it has returned, but its place is wanted as it begins.
    uint8_t next = frame->code->bytes.data[done->pc + opcode_size(done->opcode)];
    if (done->status == STATUS_RUNNING && done->opcode != OP_JUMP && (opcode_is_call(next) || opcode_is_create(next)))
        move_to(top, done->pc + opcode_size(done->opcode));
}

static void leave(Observer *observer, const Frame *frame, const Result *result) {
    Trace *trace = (Trace *)observer;
    const TraceFrame *top = vector_last(&trace->frames);
    Site end = top->site;
    if (result->status != STATUS_SUCCESS && top->steps_since_assert < PANIC_STEPS)
        end.pc = top->assert_pc;
    else if (result->status == STATUS_REVERT && !top->map.count)
        end.pc = top->last_branch;
    visit_at(trace, frame->record)->end = end;
    trace->log_sites.count = MIN(trace->log_sites.count, trace->sandbox->vm->record.logs.count);
    trace->frames.count--;
}

void trace_start(Trace *trace, Sandbox *sandbox) {
    trace->observer = (Observer){enter, step, leave};
    trace->sandbox = sandbox;
    sandbox->vm->observer = &trace->observer;
    sandbox->vm->stepping = true;
}

void trace_stop(Trace *trace) {
    trace->sandbox->vm->observer = NULL;
    trace->sandbox->vm->stepping = false;
}

void trace_free(Trace *trace) {
    vector_free(&trace->visits);
    vector_free(&trace->log_sites);
    vector_free(&trace->frames);
}
