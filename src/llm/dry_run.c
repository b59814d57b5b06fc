#include "llm/dry_run.h"

#include "oracle/suite_rules.h"
#include "sandbox/print/names.h"

enum {
    GAS_LIMIT = 30000000, // a suite may allow so much that one endless loop would hold up the end of the run
    QUOTE_LIMIT = 160,
    SUSPICION_LIMIT = 32,
};

typedef struct Hearing {
    Suspicion suspicion;
    size_t length; // of the sequence that raised it
} Hearing;

typedef struct Hearings {
    Hearing items[SUSPICION_LIMIT];
    size_t count;
} Hearings;

const char *rehearsal_quote(Arena *arena, Span span) {
    if (!span.source) return NULL;
    unsigned number = source_line_at(span.source, span.offset);
    Bytes line = source_line_text(span.source, number);
    while (line.size && (*line.data == ' ' || *line.data == '\t')) line = bytes_after(line, 1);
    Text text = {0};
    text_printf(&text, "line %u: ", number);
    text_add_escaped(&text, (Bytes){line.data, MIN(line.size, QUOTE_LIMIT)}, "");
    return text_finish(&text, arena);
}

static Sequence bounded(Arena *arena, Sequence sequence) {
    Sequence copy = {arena_copy(arena, sequence.items, sequence.count * sizeof(Call)), sequence.count};
    FOR_EACH (call, &copy)
        if (!call->gas && !call->function->opens) call->gas = GAS_LIMIT;
    return copy;
}

// Leaves the runner after the deployments, and gives their number.
static size_t raise_curtain(Theatre *theatre, Sequence sequence) {
    Runner *runner = &theatre->lab->runner;
    size_t count = theatre->deployments.count;
    for (size_t i = runner_restart(runner, (Sequence){sequence.items, count}); i < count; i++)
        runner_push(runner, &sequence.items[i]);
    feedback_clear(&theatre->lab->sandbox->vm->feedback);
    return count;
}

// Runs the latest call again, on the trace tier, which knows the user's line behind a revert.
static const char *explain_failure(Lab *lab, Arena *arena, const Call *call) {
    runner_truncate(&lab->runner, lab->runner.calls.count - 1);
    trace_start(&lab->trace, lab->sandbox);
    Outcome outcome = runner_push(&lab->runner, call);
    size_t origin = suite_origin_of_failure(&lab->sandbox->vm->record);
    const char *place = origin < lab->trace.visits.count
                            ? rehearsal_quote(arena, site_span(lab->trace.visits.items[origin].end))
                            : NULL;
    trace_stop(&lab->trace);
    Text reason = {0};
    names_print_failure(&reason, lab->sandbox, outcome.status, outcome.output);
    const char *text = arena_printf(arena, "%s%s%s", string_clip(arena, text_string(&reason), QUOTE_LIMIT),
                                    place ? ", at " : "", place ? place : "");
    text_free(&reason);
    return text;
}

static void run_for_feedback(Theatre *theatre, Arena *arena, Rehearsal *rehearsal, Sequence sequence,
                             Hearings *hearings) {
    Lab *lab = theatre->lab;
    size_t done = raise_curtain(theatre, sequence);
    lab->watch.kinds = theatre->kinds;
    for (size_t i = 0; i < rehearsal->count; i++) {
        if (!rehearsal->checks[i].can_run) continue;
        const Call *call = &sequence.items[done++];
        Outcome outcome = runner_push(&lab->runner, call);
        watch_screen(&lab->watch, call, outcome);
        FOR_EACH (suspicion, &lab->watch.suspicions)
            if (hearings->count < SUSPICION_LIMIT) hearings->items[hearings->count++] = (Hearing){*suspicion, done};
        // The search undoes a call that changes nothing, and its wait with it.
        if (!outcome.changed_state && done < sequence.count)
            call_inherit_delays(&rehearsal->sequence.items[done], &rehearsal->sequence.items[done - 1]);
        if (outcome.status == STATUS_SUCCESS) continue;
        rehearsal->has_exception = true;
        rehearsal->failures[i] = explain_failure(lab, arena, call);
    }
}

static Kinds judge(Theatre *theatre, Sequence sequence, const Hearings *hearings) {
    Kinds found = 0;
    FOR_EACH (hearing, hearings) {
        Case opened;
        Kinds kind = 1u << hearing->suspicion.kind;
        if ((found | theatre->known[hearing->suspicion.function->id]) & kind) continue;
        if (!lab_open(theatre->lab, &opened, (Sequence){sequence.items, hearing->length}, hearing->suspicion)) continue;
        Finding *finding = lab_conclude(theatre->lab, &opened);
        if (finding && finding->severity > SEVERITY_INFO) found |= kind;
        finding_free(finding);
    }
    return found;
}

static size_t measure_coverage(Theatre *theatre, Sequence sequence) {
    Lab *lab = theatre->lab;
    coverage_free(&theatre->coverage);
    theatre->coverage = coverage_new(lab->sandbox->subject->project);
    size_t done = raise_curtain(theatre, sequence);
    CoverageProbe probe;
    coverage_start(&probe, &theatre->coverage, lab->sandbox);
    for (; done < sequence.count; done++) runner_push(&lab->runner, &sequence.items[done]);
    coverage_stop(&probe);
    return probe.new_instructions;
}

Rehearsal rehearse(Theatre *theatre, Arena *arena, Script *script) {
    Sequence deployments = theatre->deployments;
    script->count = MIN(script->count, theatre->lab->sandbox->subject->rules.depth);
    Rehearsal rehearsal = {.count = script->count, .is_valid = script->count};
    Sequence *sequence = &rehearsal.sequence;
    sequence->items = ARENA_ARRAY(arena, Call, deployments.count + script->count);
    FOR_EACH (call, &deployments) sequence->items[sequence->count++] = *call;
    for (size_t i = 0; i < script->count; i++) {
        Check check = rehearsal.checks[i] = script_check_line(arena, theatre->menu, &script->items[i]);
        rehearsal.is_valid &= !check.signal;
        if (check.can_run) sequence->items[sequence->count++] = check.call;
    }
    Sequence rehearsed = bounded(arena, *sequence);
    Hearings hearings = {0};
    rehearsal.instructions = measure_coverage(theatre, rehearsed);
    run_for_feedback(theatre, arena, &rehearsal, rehearsed, &hearings);
    rehearsal.found = judge(theatre, rehearsed, &hearings);
    return rehearsal;
}

const char *rehearsal_feedback(Arena *arena, const Rehearsal *rehearsal) {
    Text text = {0};
    for (size_t i = 0; i < rehearsal->count; i++) {
        const Check *check = &rehearsal->checks[i];
        text_printf(&text, "%zu. ", i + 1);
        if (check->signal)
            text_printf(&text, "%s. %s", check->complaint, check->can_run ? "That was mended. " : "It was not run.");
        if (check->can_run)
            text_printf(&text, "%s%s", rehearsal->failures[i] ? "Reverted: " : "Succeeded.",
                        rehearsal->failures[i] ? rehearsal->failures[i] : "");
        text_add(&text, "\n");
    }
    if (rehearsal->found)
        text_printf(&text, "VulnerabilityFound(%s)", kind_name((Kind)__builtin_ctz(rehearsal->found)));
    else
        text_add(&text, "VulnerabilityNotFound");
    return text_finish(&text, arena);
}

void rehearsal_observe(Theatre *theatre, Sequence sequence, Behaviour *behaviour) {
    Arena arena = {0};
    Lab *lab = theatre->lab;
    const Record *record = &lab->sandbox->vm->record;
    sequence = bounded(&arena, sequence);
    for (size_t done = raise_curtain(theatre, sequence); done < sequence.count; done++) {
        feedback_clear(&lab->sandbox->vm->feedback);
        Outcome outcome = runner_push(&lab->runner, &sequence.items[done]);
        bool pays = false;
        FOR_EACH (call, &record->calls) {
            pays |= record_pays_ether(call) && !call->undone;
            behaviour->depth = MAX(behaviour->depth, call->depth);
        }
        behaviour->calls++;
        behaviour->reverts += outcome.status != STATUS_SUCCESS;
        behaviour->writing += outcome.changed_state;
        behaviour->calling_out += record->calls.count > 1;
        behaviour->paying += pays;
    }
    arena_free(&arena);
}
