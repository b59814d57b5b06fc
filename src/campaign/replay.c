// Runs a saved finding against today's code.
#include "base/thread.h"
#include "campaign/campaign.h"
#include "config/configured.h"
#include "config/suites.h"
#include "harness/plain_steps.h"
#include "project/solidity/compiler.h"
#include "proof/replayer.h"
#include "report/fingerprint.h"
#include "report/json_report.h"
#include "report/markdown.h"
#include "report/terminal.h"
#include "sandbox/print/call_trace.h"
#include "sandbox/print/names.h"
#include "sandbox/setup/residents.h"
#include "sandbox/start/start.h"
#include "store/call_json.h"
#include "store/origin.h"
#include "store/refit.h"

typedef struct Replay {
    FindingFile file;
    Format format;
    Strings steps, traces;
    Project *project;
    Subject *subject;
    Replayer *replayer;
    ExitStatus status;
    Error error;
} Replay;

static void print_json(const Replay *replay, const ReportedFinding *reported, const char *reason) {
    format_print_json(json_pack("{si sb ss? so so so?}", "format", 1, "showing", reported != NULL, "why", reason,
                                "steps", strings_to_json(replay->steps), "traces", strings_to_json(replay->traces),
                                "finding", reported ? finding_to_json(reported) : NULL));
}

// The reason may be null.
static ExitStatus say_gone(Replay *replay, const char *reason) {
    Text text = {0};
    text_printf(&text, "\nThe %s finding no longer shows%s%s.\n", kind_name(replay->file.kind), reason ? ": " : "",
                reason ?: "");
    if (replay->format == FORMAT_JSON) {
        print_json(replay, NULL, reason);
        text_clear(&text);
    }
    format_print_text(&text);
    error_free(&replay->error);
    return EXIT_CLEAN;
}

static void say_showing(const Replay *replay, Finding *finding) {
    ReportedFinding reported = {finding, .traces = finding->is_unrolled ? (Strings){0} : replay->traces,
                                .fingerprint = finding_fingerprint(finding)};
    Text text = {0};
    if (replay->format == FORMAT_TEXT) terminal_print_finding(finding);
    if (replay->format == FORMAT_JSON) print_json(replay, &reported, NULL);
    if (replay->format == FORMAT_MARKDOWN) markdown_print_finding(&text, &reported);
    format_print_text(&text);
}

static ExitStatus run_sequence(Replay *replay) {
    Sequence sequence;
    const Function *function;
    Replayer *replayer = replay->replayer;
    Refit fit = refit(&replay->file, &replayer->runner, &sequence, &function, &replay->error);
    if (fit == REFIT_GONE) return say_gone(replay, error_message(&replay->error));
    Finding *finding = NULL;
    if (fit == REFIT_RUNS) {
        Arena *arena = &replay->file.arena;
        finding = refit_reproduce(&replay->file, replayer, sequence, function, &replay->error);
        if (finding) sequence = sequence_join(arena, sequence, sequence_copy(arena, finding->sequel));
        replay->traces = call_traces_of(arena, &replayer->runner, sequence, function);
        replay->steps = names_of_steps(arena, replayer->sandbox, sequence);
        if (replay->format == FORMAT_TEXT) terminal_print_traces(replay->steps, replay->traces);
    }
    if (replay->error.text.length) {
        error_prefix(&replay->error, "the finding cannot be run");
        return EXIT_ERROR;
    }
    if (!finding) return say_gone(replay, NULL);
    if (replay->file.request.within) { // the suite is a model's
        plain_steps_find(finding, &replayer->runner);
        finding->severity = replay->file.severity;
    }
    say_showing(replay, finding);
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
        unsigned fit = origin_fit(file, replay->project, &suite->rules);
        if (fit <= best_fit) continue;
        best = suite;
        best_fit = fit;
    }
    if (is_read && !best)
        error_format(error, "the finding cannot be run: %s is no longer such a suite", contract->name);
    Subject *subject = is_read && best ? subject_of_suite(replay->project, best, error) : NULL;
    suites_free(&suites);
    if (subject) subject->rules.cheats.are_confined = file->request.within;
    return subject;
}

static Subject *subject_for(Replay *replay) {
    FindingFile *file = &replay->file;
    if (origin_is_audit(file)) return origin_audit(file, replay->project, &replay->error);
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
    Replay replay = {.format = options->format, .status = EXIT_ERROR};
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
    if (replay.status == EXIT_ERROR) format_print_error(options->format == FORMAT_JSON, &replay.error);
    error_free(&replay.error);
    finding_file_free(&replay.file);
    return replay.status;
}
