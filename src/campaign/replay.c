// Runs a saved finding against today's code.
#include <stdio.h>

#include "base/log.h"
#include "base/thread.h"
#include "campaign/campaign.h"
#include "config/configured.h"
#include "config/suites.h"
#include "project/solidity/compiler.h"
#include "proof/replayer.h"
#include "report/terminal.h"
#include "sandbox/print/call_trace.h"
#include "sandbox/print/names.h"
#include "sandbox/setup/residents.h"
#include "sandbox/start/start.h"
#include "sandbox/transact.h"
#include "store/call_json.h"
#include "store/refit.h"

typedef struct Replay {
    FindingFile file;
    Project *project;
    Subject *subject;
    Replayer *replayer;
    ExitStatus status;
    Error error;
} Replay;

static void print_indented(const char *lines) {
    for (size_t length; *lines; lines += length + (lines[length] != 0)) {
        length = strcspn(lines, "\n");
        printf("%.*s\n%s", (int)length, lines, lines[length] && lines[length + 1] ? "      " : "");
    }
}

static void print_outcomes(Replay *replay, Sequence sequence) {
    Sandbox *sandbox = replay->replayer->sandbox;
    runner_restart(&replay->replayer->runner, (Sequence){0});
    for (size_t i = 0; i < sequence.count; i++) {
        CallTrace *trace = call_trace_start(sandbox);
        runner_push(&replay->replayer->runner, &sequence.items[i]);
        Text line = {0};
        names_print_step(&line, sandbox, &sequence.items[i]);
        text_add(&line, "\n");
        call_trace_finish(trace, &line);
        printf("%s%4zu. ", i ? "\n" : "", i + 1);
        print_indented(text_string(&line));
        text_free(&line);
    }
}

// Traces the check itself, if the function is a property.
static void print_check(Sandbox *sandbox, const Function *function) {
    FOR_EACH (property, &sandbox->catalog.properties) {
        if (property->function != function) continue;
        Text lines = {0};
        CallTrace *trace = call_trace_start(sandbox);
        sandbox_check(sandbox, property->address, function->abi->prefix);
        call_trace_finish(trace, &lines);
        printf("\nThen: ");
        print_indented(text_string(&lines));
        text_free(&lines);
    }
}

static ExitStatus say_gone(Replay *replay, const char *reason) {
    printf("\nThe %s finding no longer shows%s%s.\n", kind_name(replay->file.kind), *reason ? ": " : "", reason);
    error_free(&replay->error);
    return EXIT_CLEAN;
}

static ExitStatus run_sequence(Replay *replay) {
    Sequence sequence;
    const Function *function;
    Refit fit = refit(&replay->file, &replay->replayer->runner, &sequence, &function, &replay->error);
    if (fit == REFIT_GONE) return say_gone(replay, error_message(&replay->error));
    Finding *finding = NULL;
    if (fit == REFIT_RUNS) {
        print_outcomes(replay, sequence);
        print_check(replay->replayer->sandbox, function);
        finding = refit_reproduce(&replay->file, replay->replayer, sequence, function, &replay->error);
    }
    if (replay->error.text.length) {
        error_prefix(&replay->error, "the finding cannot be run");
        return EXIT_ERROR;
    }
    if (!finding) return say_gone(replay, "");
    terminal_print_finding(finding);
    finding_free(finding);
    return EXIT_FINDING;
}

// Gives the project the deployed contracts that the finding's run had.
static bool add_residents(Replay *replay) {
    FindingFile *file = &replay->file;
    Project *project = replay->project;
    Chain *chain = file->met.count ? chains_open(project->chains, file->request.chain.request, &replay->error) : NULL;
    FOR_EACH (address, &file->met)
        if (!chain || !residents_add(project, chain, *address, &replay->error)) return false;
    const json_t *created = json_at(file->document, "fork.created");
    for (size_t i = 0; i < json_array_size(created); i++) {
        const char *hex = json_string_value(json_array_get(created, i));
        Bytes code;
        if (hex && bytes_from_hex(&file->arena, &code, hex)) residents_add_created(project, code);
    }
    return true;
}

// The suite of today's that the finding fits best.
static Subject *suite_subject(Replay *replay) {
    FindingFile *file = &replay->file;
    Error *error = &replay->error;
    const Contract *contract = stored_contract(replay->project, file->subject, NULL);
    if (!contract) contract = project_find(replay->project, json_string_at(file->document, "subject"), error);
    Suites suites = {0};
    const Suite *best = NULL;
    unsigned best_fit = 0;
    bool is_read = contract && suites_find(&file->arena, &suites, replay->project, contract, error);
    FOR_EACH (suite, &suites.list) {
        unsigned fit = finding_file_fit(file, replay->project, &suite->rules);
        if (fit <= best_fit) continue;
        best = suite;
        best_fit = fit;
    }
    if (is_read && !best)
        error_format(error, "the finding cannot be run: %s is no longer such a suite", contract->name);
    Subject *subject = is_read && best ? subject_of_suite(replay->project, best, error) : NULL;
    suites_free(&suites);
    return subject;
}

static Subject *subject_for(Replay *replay) {
    FindingFile *file = &replay->file;
    if (finding_file_is_from_audit(file)) return finding_file_audit(file, replay->project, &replay->error);
    if (file->scope != SCOPE_SET_UP) return suite_subject(replay);
    const Contract *contract = stored_contract(replay->project, file->subject, NULL)
                                   ?: project_find(replay->project, file->subject, &replay->error);
    return contract ? start_subject(&file->arena, replay->project, contract, file->attacker, &replay->error) : NULL;
}

static void *run(void *context) {
    Replay *replay = context;
    Error *error = &replay->error;
    replay->project = configured_project_load(&replay->file.request, error);
    if (replay->project && add_residents(replay)) replay->subject = subject_for(replay);
    replay->replayer = replay->subject ? replayer_new(replay->subject, kinds_all(), error) : NULL;
    if (replay->replayer) replay->status = run_sequence(replay);
    replayer_free(replay->replayer);
    subject_free(replay->subject);
    if (replay->project) project_free(replay->project);
    return NULL;
}

// The file may have come with a project.
static bool check_compiler(const char *solc, Trust trust, const char *path, Error *error) {
    return !solc || compiler_request_is_range(solc) || trust_check(trust, solc, "solc", path, error);
}

ExitStatus campaign_replay(const char *path, const ReplayOptions *options) {
    Replay replay = {.status = EXIT_ERROR};
    if (finding_file_read(&replay.file, path, &replay.error) &&
        check_compiler(replay.file.request.solc, options->trust, path, &replay.error)) {
        ProjectRequest *request = &replay.file.request;
        request->trust = options->trust;
        if (options->target) request->target = options->target;
        if (replay.file.scope != SCOPE_PROJECT) request->contract = replay.file.subject;
        if (options->chain.block) request->chain = (ChainOptions){0}; // it is no longer pinned
        request->chain.request = options->chain;
        request->grants = options->grants;
        if (!thread_run(VM_THREAD_STACK_SIZE, run, &replay, &replay.error)) replay.status = EXIT_ERROR;
    }
    fflush(stdout);
    if (replay.status == EXIT_ERROR) log_error("%s", error_message(&replay.error));
    error_free(&replay.error);
    finding_file_free(&replay.file);
    return replay.status;
}
