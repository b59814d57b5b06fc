// Runs a sequence that a person wrote.
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "campaign/campaign.h"
#include "campaign/choice.h"
#include "config/configured.h"
#include "proof/replayer.h"
#include "report/json_report.h"
#include "report/terminal.h"
#include "sandbox/print/call_trace.h"
#include "sandbox/print/names.h"
#include "sandbox/rule_check.h"
#include "store/corpus_file.h"
#include "store/fitter.h"
#include "store/sequence_text.h"
#include "store/stored.h"

enum { FILE_LIMIT = 4 << 20 };

// A suspicion, and how many calls of the sequence raise it.
typedef struct Raised {
    Suspicion suspicion;
    size_t length;
} Raised;

typedef struct FileRun {
    const CampaignOptions *options;
    const char *path, *text;
    bool saves;
    Checklist checklist;
    Findings findings;

    // Of the subject that is being tried.
    Replayer *replayer;
    VECTOR(const char *) steps, traces, failures; // the last is null for a call that succeeds
    VECTOR(Raised) raised;
    unsigned line; // that it has got to

    ExitStatus status;
    Error error;
    Arena arena;
} FileRun;

static void note_step(FileRun *run, const Call *call, const Outcome *outcome, CallTrace *trace) {
    Sandbox *sandbox = run->replayer->sandbox;
    Text text = {0};
    call_trace_finish(trace, &text);
    vector_push(&run->traces, text_finish(&text, &run->arena));
    names_print_step(&text, sandbox, call);
    vector_push(&run->steps, text_finish(&text, &run->arena));
    if (outcome->status != STATUS_SUCCESS) names_print_failure(&text, sandbox, outcome->status, outcome->output);
    vector_push(&run->failures, text.length ? text_finish(&text, &run->arena) : NULL);
}

static void screen(FileRun *run, const Call *call, Outcome outcome) {
    Watch *watch = &run->replayer->watch;
    watch_screen(watch, call, outcome);
    FOR_EACH (suspicion, &watch->suspicions)
        vector_push(&run->raised, (Raised){*suspicion, run->replayer->runner.calls.count});
}

// A view that is no target is only a question, and no part of the sequence. `formulas` is null for a step that is not
// in the file.
static bool take_step(FileRun *run, const Call *call, Formulas *formulas, Error *error) {
    Runner *runner = &run->replayer->runner;
    const char *rule = rule_broken_by(runner, call);
    bool is_question = rule && function_only_reads(call->function) && !call_waits(call);
    if (rule && !is_question)
        return FAIL(error, "this call %s, by the rules of %s", rule, runner->sandbox->subject->name);
    size_t length = runner->calls.count;
    CallTrace *trace = call_trace_start(runner->sandbox);
    Outcome outcome = runner_push(runner, call);
    if (formulas) formulas_note_result(formulas, call, &outcome);
    note_step(run, call, &outcome, trace);
    if (outcome.status != STATUS_SUCCESS && subject_depends_on(runner->sandbox->subject, call->function))
        return FAIL(error, "%s could not be deployed: %s", call->function->contract->name,
                    *vector_last(&run->failures));
    if (status_is_abandoned(outcome.status) || outcome.status == STATUS_NO_STATE ||
        runner->sandbox->latest->cheats.met_unknown)
        return FAIL(error, "this call could not be run to its end: %s",
                    runner->sandbox->cheats.unknown ?: *vector_last(&run->failures));
    runner_truncate(runner, length);
    if (is_question) return true;
    outcome = runner_push(runner, call); // again, since the oracles screen a call as the fast tier records it
    screen(run, vector_last(&runner->calls), outcome);
    return true;
}

static const Function *next_deployment(const FileRun *run) {
    const Subject *subject = run->replayer->sandbox->subject;
    size_t count = run->replayer->runner.calls.count;
    return count < subject->deployed.count ? subject->deployed.items[count] : NULL;
}

// With zeros, apart from the contracts that it asks for.
static bool deploy_plainly(FileRun *run, Error *error) {
    Runner *runner = &run->replayer->runner;
    Fitter fitter = {.arena = &run->arena, .runner = runner};
    Call call = fitter_plain_deployment(&fitter);
    return take_step(run, &call, NULL, error) ||
           FAIL_WITHIN(error, "start the file with a line for each deployment, as in `new Vault(5)`");
}

// The deployments that the file leaves out are made for it.
static bool run_lines(FileRun *run, Error *error) {
    SequenceText reader = sequence_text_open(&run->arena, run->text, run->replayer->sandbox);
    if (!sequence_text_has_more(&reader)) return FAIL(error, "there is no call");
    if (!next_deployment(run)) screen(run, NULL, (Outcome){0});
    while (sequence_text_has_more(&reader) || next_deployment(run)) {
        SequenceText ahead = reader;
        const Function *due = next_deployment(run);
        Call call = {0};
        bool is_read = sequence_text_has_more(&reader) && sequence_text_read(&ahead, &call, error);
        bool is_bad_deployment = !is_read && call.function && function_is_constructor(call.function);
        run->line = ahead.line;
        if (due && is_read && call.function->abi == due->abi && call.function->contract == due->contract) {
            call.function = due;
        } else if (due && !is_bad_deployment) {
            error_free(error);
            if (!deploy_plainly(run, error)) return false;
            continue;
        }
        reader = ahead;
        if (!is_read || !take_step(run, &call, &reader.formulas, error)) return false;
    }
    return true;
}

static void prove(FileRun *run, Sequence sequence) {
    Map proved = {0};
    FOR_EACH (raised, &run->raised) {
        const Suspicion *suspicion = &raised->suspicion;
        uint64_t key = hash_mix(hash_mix(suspicion->kind, suspicion->function->id), suspicion->site);
        Case opened;
        if (map_find(&proved, key) ||
            !replayer_open(run->replayer, &opened, (Sequence){sequence.items, raised->length}, *suspicion))
            continue;
        Finding *finding = finding_unless_silenced(replayer_conclude(run->replayer, &opened));
        if (finding && finding->severity == SEVERITY_INFO)
            finding_free(finding);
        else if (finding && map_add(&proved, key))
            findings_add(&run->findings, finding);
    }
    map_free(&proved);
    findings_sort(&run->findings);
}

static bool save(FileRun *run, Sequence sequence) {
    int lock = stored_lock(run->options->out, &run->error);
    if (lock < 0) return false;
    Exchange exchange;
    exchange_init(&exchange);
    CorpusFile corpus = {0};
    bool is_saved =
        corpus_file_load(&corpus, run->options->out, run->replayer->sandbox->subject, &exchange, &run->error);
    if (is_saved) exchange_add(&exchange, (Shared){.sequence = sequence});
    is_saved = is_saved && corpus_file_save(&corpus, &exchange, &run->error);
    if (is_saved) log_progress("The sequence is in %s.", corpus.path);
    corpus_file_free(&corpus);
    exchange_free(&exchange);
    close(lock);
    return is_saved;
}

static void print_json(const FileRun *run) {
    json_t *steps = json_array(), *findings = json_array();
    for (size_t i = 0; i < run->steps.count; i++)
        json_array_append_new(steps, json_pack("{ss ss? ss}", "step", run->steps.items[i], "failure",
                                               run->failures.items[i], "trace", run->traces.items[i]));
    FOR_EACH (reported, &run->findings.list) json_array_append_new(findings, finding_to_json(reported));
    format_print_json(json_pack("{si ss so so}", "format", 1, "subject", run->replayer->sandbox->subject->name, "steps",
                                steps, "findings", findings));
}

static void print_text(const FileRun *run) {
    terminal_print_traces((Strings){run->steps.items, run->steps.count},
                          (Strings){run->traces.items, run->traces.count});
    FOR_EACH (reported, &run->findings.list) terminal_print_finding(reported->finding);
    size_t failed = 0, found = run->findings.list.count;
    FOR_EACH (failure, &run->failures) failed += *failure != NULL;
    Text text = {0};
    text_printf(&text, "\n%zu of %zu calls succeeded. ", run->steps.count - failed, run->steps.count);
    if (found)
        text_printf(&text, "%zu finding%s.\n", found, plural(found));
    else
        text_add(&text, "No findings.\n");
    format_print_text(&text);
}

static bool try_subject(FileRun *run, const Subject *subject, Error *error) {
    replayer_free(run->replayer);
    run->steps.count = run->traces.count = run->failures.count = run->raised.count = run->line = 0;
    Kinds kinds = choose_kinds(subject, run->options);
    if (!(run->replayer = replayer_new(subject, kinds, error))) return false;
    run->replayer->watch.kinds = kinds;
    if (run_lines(run, error)) return true;
    return run->line ? FAIL_WITHIN(error, "%s:%u", run->path, run->line) : FAIL_WITHIN(error, "%s", run->path);
}

// The first in which the file runs. If there is none, the error is that of the one that got furthest.
static bool choose_subject(FileRun *run) {
    size_t furthest = 0;
    FOR_EACH (subject, &run->checklist.subjects) {
        Error error = {0};
        bool has_run = try_subject(run, *subject, &error);
        if (has_run || run->line > furthest || !run->error.text.length) {
            error_format(&run->error, "%s", error_message(&error));
            furthest = run->line;
        }
        error_free(&error);
        if (has_run && run->checklist.subjects.count > 1)
            log_progress("It runs in %s; --contract chooses another.", (*subject)->name);
        if (has_run) return true;
    }
    return false;
}

static void *run_file(void *context) {
    FileRun *run = context;
    if (choose_subject(run)) {
        Sequence sequence = sequence_copy(&run->arena, runner_sequence(&run->replayer->runner));
        prove(run, sequence);
        if (!run->saves || save(run, sequence)) {
            (run->options->format == FORMAT_JSON ? print_json : print_text)(run);
            run->status = run->findings.list.count ? EXIT_FINDING : EXIT_CLEAN;
        }
    }
    replayer_free(run->replayer);
    return NULL;
}

ExitStatus campaign_run_file(const char *path, bool saves, const CampaignOptions *options) {
    FileRun run = {options, path, .saves = saves, .status = EXIT_ERROR};
    run.text = file_read_text_within(&run.arena, path, FILE_LIMIT, &run.error);
    Project *project = run.text && file_check_utf8(run.text, path, &run.error)
                           ? configured_project_load(&options->request, &run.error)
                           : NULL;
    run.checklist.project = project;
    if (!project || !choose_subjects(&run.checklist, project, options, &run.error) ||
        !thread_run(VM_THREAD_STACK_SIZE, run_file, &run, &run.error) || run.status == EXIT_ERROR)
        format_print_error(options->format == FORMAT_JSON, &run.error);
    findings_free(&run.findings);
    checklist_free(&run.checklist);
    if (project) project_free(project);
    vector_free(&run.steps);
    vector_free(&run.traces);
    vector_free(&run.failures);
    vector_free(&run.raised);
    error_free(&run.error);
    arena_free(&run.arena);
    return run.status;
}
