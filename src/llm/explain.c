#include "llm/explain.h"

#include "blocked/operands.h"
#include "llm/window.h"
#include "oracle/suite_rules.h"
#include "sandbox/print/names.h"
#include "sandbox/recipes.h"
#include "search/tally.h"
#include "subject/tree.h"

// What the fast tier tells of a call in which something failed. Each number is a record.
typedef struct Failure {
    size_t origin;        // whose revert the call ends with, passed up unchanged; else 0
    size_t cause;         // where the trouble began, even if another caught that
    Bytes output;         // of the cause
    const char *operands; // likewise; may be null
} Failure;

typedef struct Explainer {
    Arena *arena;
    Model *model;
    Sandbox *sandbox;
    const Trace *trace;
} Explainer;

const char *explain_line(Arena *arena, Model *model, Span span) {
    if (!span.source) return NULL;
    unsigned number = source_line_at(span.source, span.offset);
    Bytes line = source_line_text(span.source, number);
    while (line.size && (*line.data == ' ' || *line.data == '\t')) line = bytes_after(line, 1);
    Text text = {0};
    text_add_escaped(&text, line, "");
    return arena_printf(arena, "line %u: %s", number, window_clip(model, arena, text_finish(&text, arena)));
}

// A key is no part of the taint of what it loads, but it does decide that.
static unsigned taint_within(const Expr *expr, Map *seen) {
    if (!expr || !map_add(seen, (uintptr_t)expr)) return 0;
    unsigned taint = expr->taint;
    for (size_t i = 0; i < expr->count; i++) taint |= taint_within(expr->in[i], seen);
    return taint;
}

static bool lies_within(Span inner, Span outer) {
    return inner.source && inner.source == outer.source && inner.offset >= outer.offset &&
           inner.offset + inner.length <= outer.offset + outer.length;
}

// Those that its last condition depends on, in any of its clauses. A call that ran no code lacked ether, or the like.
static unsigned suspects_of(const Trace *trace, size_t record) {
    const Visit *visit = &trace->visits.items[record];
    const Event *last = NULL;
    Map seen = {0};
    unsigned taint = 0;
    for (size_t i = visit->last_event; i-- > visit->first_event;) {
        const Event *event = &trace->events.items[i];
        if (event->kind != EVENT_BRANCH || event->record != record) continue;
        if (last && !lies_within(site_span(event->site), site_span(last->site))) break;
        last = last ?: event;
        taint |= taint_within(event->value, &seen);
    }
    if (!last) taint = taint_within(visit->target, &seen) | taint_within(visit->value, &seen);
    if (trace->sandbox->vm->record.calls.items[record].status == STATUS_NO_FUNDS) taint |= TAINT_BALANCE;
    map_free(&seen);
    return (taint & TAINT_ARGUMENT ? PART_ARGUMENTS : 0) | (taint & (TAINT_SENDER | TAINT_ORIGIN) ? PART_SENDER : 0) |
           (taint & (TAINT_VALUE | TAINT_BALANCE) ? PART_VALUE : 0);
}

static void add_phrase(const Explainer *e, Text *text, Text *phrase) {
    secrets_mask(e->sandbox->subject->project->secrets, phrase, 0);
    text_add(text, window_clip(e->model, e->arena, text_string(phrase)));
    text_free(phrase);
}

static void add_result(const Explainer *e, Text *text, const Call *call, Bytes output) {
    AbiValue values;
    Text phrase = {0};
    AbiNames names = names_of(e->sandbox);
    names.shows_fields = true;
    const AbiType *outputs = call->function->abi->outputs;
    text_add(text, "Succeeded");
    if (!outputs->count || !abi_decode(e->arena, &values, outputs, output)) return;
    text_add(text, ", and returned ");
    abi_print_value(&phrase, values.count == 1 ? values.items : &values, names);
    add_phrase(e, text, &phrase);
}

// Gives its suspects.
static unsigned add_failure(const Explainer *e, Text *text, size_t record, Status status, Bytes output,
                            const char *operands) {
    Text reason = {0};
    names_print_failure(&reason, e->sandbox, status, output);
    add_phrase(e, text, &reason);
    if (operands) text_printf(text, ", as %s", operands);
    if (record >= e->trace->visits.count) return 0;
    const char *line = explain_line(e->arena, e->model, site_span(e->trace->visits.items[record].end));
    if (line) text_printf(text, ", at %s", line);
    return suspects_of(e->trace, record);
}

static Explanation explain(const Explainer *e, const Call *call, const Outcome *outcome, const Failure *failure) {
    const Record *record = &e->sandbox->vm->record;
    Text text = {0};
    unsigned suspects = 0;
    if (outcome->status == STATUS_SUCCESS) {
        add_result(e, &text, call, outcome->output);
        text_add(&text, ".");
    } else {
        text_add(&text, "Reverted: ");
        suspects = add_failure(e, &text, failure->origin, outcome->status, outcome->output,
                               failure->cause == failure->origin ? failure->operands : NULL);
    }
    if (failure->cause > failure->origin && failure->cause < record->calls.count) {
        text_add(&text, "\n   A call within it failed: ");
        suspects |= add_failure(e, &text, failure->cause, record->calls.items[failure->cause].status, failure->output,
                                failure->operands);
    }
    return (Explanation){text_finish(&text, e->arena), suspects};
}

// The trial runs that make a signature fail too, and would be taken for the call's own failure.
static const Call *without_recipes(Arena *arena, Runner *runner, const Call *call) {
    if (!recipes_are_in(call)) return call;
    runner_push(runner, call);
    Call *plain = ARENA_NEW(arena, Call);
    *plain = call_copy(arena, runner->sandbox->latest->call);
    tree_drop_recipes(arena, plain, false);
    runner_truncate(runner, runner->calls.count - 1);
    return plain;
}

// The record has too little of a revert's data to tell one short text from another.
typedef struct RevertKeeper {
    Observer observer;
    Map outputs; // by record
    Arena arena;
} RevertKeeper;

static void leave(Observer *observer, const Frame *frame, const Result *result) {
    RevertKeeper *keeper = (RevertKeeper *)observer;
    if (result->status != STATUS_REVERT) return;
    Bytes output = bytes_copy(&keeper->arena, result->output);
    map_at(&keeper->outputs, frame->record)->pointer = arena_copy(&keeper->arena, &output, sizeof output);
}

static Bytes output_of(const RevertKeeper *keeper, size_t record) {
    const MapValue *kept = map_find(&keeper->outputs, record);
    return kept ? *(const Bytes *)kept->pointer : (Bytes){0};
}

// Only the fast tier logs comparisons.
static Failure run_for_failure(Arena *arena, Runner *runner, const Call *call) {
    Vm *vm = runner->sandbox->vm;
    RevertKeeper keeper = {.observer = {.leave = leave}};
    call = without_recipes(arena, runner, call);
    feedback_clear(&vm->feedback);
    vm->feedback.logging = true;
    vm->observer = &keeper.observer;
    Outcome outcome = runner_push(runner, call);
    vm->observer = NULL;
    vm->feedback.logging = false;
    Failure failure = {0};
    if (vm->record.has_failure) {
        const CallRecord *calls = vm->record.calls.items;
        failure.origin = suite_origin_of_failure(&vm->record);
        while (failure.origin && !bytes_equal(output_of(&keeper, failure.origin), outcome.output))
            failure.origin = calls[failure.origin].parent;
        failure.cause = tally_cause(runner->sandbox, &outcome).origin;
        failure.output = bytes_copy(arena, output_of(&keeper, failure.cause));
        failure.operands = operands_text(arena, runner->sandbox, operands_deciding(vm, &calls[failure.cause]));
    }
    map_free(&keeper.outputs);
    arena_free(&keeper.arena);
    return failure;
}

// The trace tier knows the user's line behind a revert, and follows what earlier calls stored.
void explain_calls(Arena *arena, Model *model, Replayer *replayer, Sequence calls, Explanation *explanations) {
    Explainer explainer = {arena, model, replayer->sandbox, &replayer->trace};
    Runner *runner = &replayer->runner;
    size_t before = runner->calls.count;
    Arena working = {0};
    Failure *failures = ARENA_ARRAY(&working, Failure, calls.count);
    for (size_t i = 0; i < calls.count; i++) failures[i] = run_for_failure(&working, runner, &calls.items[i]);
    runner_truncate(runner, before);
    trace_start(&replayer->trace, replayer->sandbox);
    for (size_t i = 0; i < calls.count; i++) {
        Outcome outcome = runner_push(runner, &calls.items[i]);
        explanations[i] = explain(&explainer, &calls.items[i], &outcome, &failures[i]);
    }
    trace_stop(&replayer->trace);
    trace_release(&replayer->trace);
    runner_truncate(runner, before);
    arena_free(&working);
}
