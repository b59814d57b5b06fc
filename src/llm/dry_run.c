#include "llm/dry_run.h"

#include "llm/deployments.h"
#include "llm/window.h"

enum { GAS_LIMIT = 30000000 }; // a suite may allow so much that one endless loop would hold up the end of the run

typedef struct Hearing {
    Suspicion suspicion;
    size_t length; // of the sequence that raised it
} Hearing;

typedef VECTOR(Hearing) Hearings;

static Call bounded_call(Call call) {
    if (!call.gas && !call.function->opens) call.gas = GAS_LIMIT;
    return call;
}

static Sequence bounded(Arena *arena, Sequence sequence) {
    Sequence copy = {ARENA_COPY_ITEMS(arena, sequence), sequence.count};
    FOR_EACH (call, &copy) *call = bounded_call(*call);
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

// A choice that is refused is dropped from the script.
static Sequence choose_deployments(DryRunner *dry_runner, Arena *arena, Script *script, const char **complaint) {
    json_t *list = script->deployments ? json_loads(script->deployments, 0, NULL) : NULL;
    Sequence chosen;
    Error error = {0};
    if (!deployments_read(arena, &dry_runner->replayer->runner, &chosen, dry_runner->deployments, list, &error)) {
        *complaint = window_clip(dry_runner->model, arena, text_finish(&error.text, arena));
        script->deployments = NULL;
    }
    error_free(&error);
    json_decref(list);
    return chosen;
}

static unsigned suspect_of(const Check *check) {
    static const unsigned parts[] = {[SIGNAL_FUNCTION_NOT_FOUND] = PART_FUNCTION,
                                     [SIGNAL_ARGUMENT_MISMATCH] = PART_ARGUMENTS,
                                     [SIGNAL_SENDER_ERROR] = PART_SENDER,
                                     [SIGNAL_INCORRECT_TRANSACTION_VALUE] = PART_VALUE,
                                     [SIGNAL_RULE_BROKEN] = PART_ARGUMENTS | PART_SENDER};
    return check->can_run ? 0 : parts[check->signal];
}

// Each line is read once those before it have run, since its formulas may depend on them. Gives the calls as they ran.
static Sequence run_lines(DryRunner *dry_runner, Arena *arena, DryRun *dry_run, Script *script, Hearings *hearings) {
    Replayer *replayer = dry_runner->replayer;
    const Rules *rules = &replayer->sandbox->subject->rules;
    Sequence *proposed = &dry_run->sequence;
    Arena working = {0};
    Formulas formulas = {.arena = &working, .sandbox = replayer->sandbox};
    Call idle = {0};
    run_deployments(dry_runner, *proposed);
    replayer->watch.kinds = dry_runner->kinds;
    for (size_t i = 0; i < script->count; i++) {
        Check *check = &dry_run->items[i];
        *check = script_check_line(arena, dry_runner->menu, &replayer->runner, &formulas, &script->items[i]);
        dry_run->is_valid &= !check->signal;
        dry_run->suspects |= suspect_of(check);
        if (!check->can_run) {
            formulas_note_result(&formulas, NULL, NULL);
            continue;
        }
        Call call = bounded_call(check->call), *kept = &proposed->items[proposed->count++];
        Outcome outcome = runner_push(&replayer->runner, &call);
        formulas_note_result(&formulas, &call, &outcome);
        watch_screen(&replayer->watch, vector_last(&replayer->runner.calls), outcome);
        FOR_EACH (suspicion, &replayer->watch.suspicions) vector_push(hearings, (Hearing){*suspicion, proposed->count});
        dry_run->has_exception |= outcome.status != STATUS_SUCCESS;
        // Where a call may wait for any time, the search undoes one that changes nothing, and its wait with it.
        *kept = check->call;
        call_inherit_delays(kept, &idle);
        idle = !outcome.changed_state && rules->waits_for_dates && !rules_count_idle_calls(rules) ? *kept : (Call){0};
    }
    arena_free(&working);
    return sequence_join(arena, runner_sequence(&replayer->runner), (Sequence){0});
}

static void explain_lines(DryRunner *dry_runner, Arena *arena, DryRun *dry_run, Sequence sequence) {
    size_t done = run_deployments(dry_runner, sequence), count = sequence.count - done;
    dry_run->explanations = ARENA_ARRAY(arena, Explanation, count);
    explain_calls(arena, dry_runner->model, dry_runner->replayer, (Sequence){sequence.items + done, count},
                  dry_run->explanations);
    for (size_t i = 0; i < count; i++) dry_run->suspects |= dry_run->explanations[i].suspects;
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
    DryRun dry_run = {ARENA_ARRAY(arena, Check, script->count), script->count, .left_out = script->left_out};
    Sequence deployments = choose_deployments(dry_runner, arena, script, &dry_run.complaint);
    dry_run.is_valid = script->count && !dry_run.complaint;
    dry_run.sequence.items = ARENA_ARRAY(arena, Call, deployments.count + script->count);
    FOR_EACH (call, &deployments) dry_run.sequence.items[dry_run.sequence.count++] = *call;
    Hearings hearings = {0};
    Sequence tried = run_lines(dry_runner, arena, &dry_run, script, &hearings);
    dry_run.instructions = measure_coverage(dry_runner, tried);
    explain_lines(dry_runner, arena, &dry_run, tried);
    dry_run.found = judge(dry_runner, tried, &hearings);
    vector_free(&hearings);
    return dry_run;
}

const char *dry_run_feedback(Arena *arena, const DryRun *dry_run) {
    Text text = {0};
    const Explanation *explanation = dry_run->explanations;
    if (dry_run->complaint) text_printf(&text, "The deployments were not changed. %s\n", dry_run->complaint);
    FOR_EACH (check, dry_run) {
        text_printf(&text, "%td. ", check - dry_run->items + 1);
        if (check->signal)
            text_printf(&text, "%s. %s", check->complaint, check->can_run ? "That was mended. " : "It was not run.");
        text_printf(&text, "%s\n", check->can_run ? explanation++->text : "");
    }
    if (dry_run->left_out)
        text_printf(&text, "%zu more calls were left out: there may be only %zu.\n", dry_run->left_out, dry_run->count);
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
