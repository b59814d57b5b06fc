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

const char *dry_run_quote(Arena *arena, Span span) {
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
    Sequence copy = {ARENA_COPY_ITEMS(arena, sequence), sequence.count};
    FOR_EACH (call, &copy)
        if (!call->gas && !call->function->opens) call->gas = GAS_LIMIT;
    return copy;
}

// Leaves the runner after the deployments, and gives their number.
static size_t run_deployments(DryRunner *dry_runner, Sequence sequence) {
    Runner *runner = &dry_runner->replayer->runner;
    size_t count = dry_runner->deployments.count;
    for (size_t i = runner_restart(runner, (Sequence){sequence.items, count}); i < count; i++)
        runner_push(runner, &sequence.items[i]);
    feedback_clear(&dry_runner->replayer->sandbox->vm->feedback);
    return count;
}

// Runs the latest call again, on the trace tier, which knows the user's line behind a revert.
static const char *explain_failure(Replayer *replayer, Arena *arena, const Call *call) {
    runner_truncate(&replayer->runner, replayer->runner.calls.count - 1);
    trace_start(&replayer->trace, replayer->sandbox);
    Outcome outcome = runner_push(&replayer->runner, call);
    size_t origin = suite_origin_of_failure(&replayer->sandbox->vm->record);
    const char *place = origin < replayer->trace.visits.count
                            ? dry_run_quote(arena, site_span(replayer->trace.visits.items[origin].end))
                            : NULL;
    trace_stop(&replayer->trace);
    Text reason = {0};
    names_print_failure(&reason, replayer->sandbox, outcome.status, outcome.output);
    const char *text = arena_printf(arena, "%s%s%s", string_clip(arena, text_string(&reason), QUOTE_LIMIT),
                                    place ? ", at " : "", place ? place : "");
    text_free(&reason);
    return text;
}

static void run_for_feedback(DryRunner *dry_runner, Arena *arena, DryRun *dry_run, Sequence sequence,
                             Hearings *hearings) {
    Replayer *replayer = dry_runner->replayer;
    size_t done = run_deployments(dry_runner, sequence);
    replayer->watch.kinds = dry_runner->kinds;
    for (size_t i = 0; i < dry_run->count; i++) {
        if (!dry_run->checks[i].can_run) continue;
        const Call *call = &sequence.items[done++];
        Outcome outcome = runner_push(&replayer->runner, call);
        watch_screen(&replayer->watch, call, outcome);
        FOR_EACH (suspicion, &replayer->watch.suspicions)
            if (hearings->count < SUSPICION_LIMIT) hearings->items[hearings->count++] = (Hearing){*suspicion, done};
        // The search undoes a call that changes nothing, and its wait with it.
        if (!outcome.changed_state && done < sequence.count)
            call_inherit_delays(&dry_run->sequence.items[done], &dry_run->sequence.items[done - 1]);
        if (outcome.status == STATUS_SUCCESS) continue;
        dry_run->has_exception = true;
        dry_run->failures[i] = explain_failure(replayer, arena, call);
    }
}

static Kinds judge(DryRunner *dry_runner, Sequence sequence, const Hearings *hearings) {
    Kinds found = {0};
    FOR_EACH (hearing, hearings) {
        Case opened;
        Kind kind = hearing->suspicion.kind;
        if (found.has[kind] || dry_runner->known[hearing->suspicion.function->id].has[kind]) continue;
        if (!replayer_open(dry_runner->replayer, &opened, (Sequence){sequence.items, hearing->length},
                           hearing->suspicion))
            continue;
        Finding *finding = replayer_conclude(dry_runner->replayer, &opened);
        if (finding && finding->severity > SEVERITY_INFO) found.has[kind] = true;
        finding_free(finding);
    }
    return found;
}

static size_t measure_coverage(DryRunner *dry_runner, Sequence sequence) {
    Replayer *replayer = dry_runner->replayer;
    coverage_free(&dry_runner->coverage);
    dry_runner->coverage = coverage_new(replayer->sandbox->subject->project);
    size_t done = run_deployments(dry_runner, sequence);
    CoverageObserver watcher;
    coverage_start(&watcher, &dry_runner->coverage, replayer->sandbox);
    for (; done < sequence.count; done++) runner_push(&replayer->runner, &sequence.items[done]);
    coverage_stop(&watcher);
    return watcher.new_instructions;
}

DryRun dry_run_script(DryRunner *dry_runner, Arena *arena, Script *script) {
    Sequence deployments = dry_runner->deployments;
    script->count = MIN(script->count, dry_runner->replayer->sandbox->subject->rules.depth);
    DryRun dry_run = {.count = script->count, .is_valid = script->count};
    Sequence *sequence = &dry_run.sequence;
    sequence->items = ARENA_ARRAY(arena, Call, deployments.count + script->count);
    FOR_EACH (call, &deployments) sequence->items[sequence->count++] = *call;
    for (size_t i = 0; i < script->count; i++) {
        Check check = dry_run.checks[i] = script_check_line(arena, dry_runner->menu, &script->items[i]);
        dry_run.is_valid &= !check.signal;
        if (check.can_run) sequence->items[sequence->count++] = check.call;
    }
    Sequence tried = bounded(arena, *sequence);
    Hearings hearings = {0};
    dry_run.instructions = measure_coverage(dry_runner, tried);
    run_for_feedback(dry_runner, arena, &dry_run, tried, &hearings);
    dry_run.found = judge(dry_runner, tried, &hearings);
    return dry_run;
}

const char *dry_run_feedback(Arena *arena, const DryRun *dry_run) {
    Text text = {0};
    for (size_t i = 0; i < dry_run->count; i++) {
        const Check *check = &dry_run->checks[i];
        text_printf(&text, "%zu. ", i + 1);
        if (check->signal)
            text_printf(&text, "%s. %s", check->complaint, check->can_run ? "That was mended. " : "It was not run.");
        if (check->can_run)
            text_printf(&text, "%s%s", dry_run->failures[i] ? "Reverted: " : "Succeeded.",
                        dry_run->failures[i] ? dry_run->failures[i] : "");
        text_add(&text, "\n");
    }
    if (kinds_any(dry_run->found))
        text_printf(&text, "VulnerabilityFound(%s)", kind_name(kinds_first(dry_run->found)));
    else
        text_add(&text, "VulnerabilityNotFound");
    return text_finish(&text, arena);
}

void dry_run_observe(DryRunner *dry_runner, Sequence sequence, Behaviour *behaviour) {
    Arena arena = {0};
    Replayer *replayer = dry_runner->replayer;
    const Record *record = &replayer->sandbox->vm->record;
    sequence = bounded(&arena, sequence);
    for (size_t done = run_deployments(dry_runner, sequence); done < sequence.count; done++) {
        feedback_clear(&replayer->sandbox->vm->feedback);
        Outcome outcome = runner_push(&replayer->runner, &sequence.items[done]);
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
