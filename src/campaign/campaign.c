#include "campaign/campaign.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "campaign/choice.h"
#include "campaign/cluster/merge.h"
#include "campaign/outputs.h"
#include "campaign/regression.h"
#include "campaign/supervise.h"
#include "campaign/tested.h"
#include "campaign/unchecked.h"
#include "config/configured.h"
#include "report/json_blocked.h"
#include "report/json_report.h"
#include "report/markdown.h"
#include "report/terminal.h"
#include "report/verbose.h"
#include "sandbox/setup/harness.h"
#include "store/baseline_file.h"
#include "store/stored.h"

static const double DEFAULT_SECONDS = 60;

// Tests without sequences are soon exhausted, so together they count for no more than one other subject.
static double weight_of(const Checklist *checklist, const Subject *subject) {
    size_t tests = 0;
    FOR_EACH (other, &checklist->subjects) tests += (*other)->scope == SCOPE_TESTS;
    return subject->scope == SCOPE_TESTS ? 1.0 / (double)MAX(tests, 4) : 1;
}

// The subjects that are left share what is left. One that overran takes at most half of another's time.
static Budget budget_for(const Checklist *checklist, const Statistics *spent, size_t index,
                         const CampaignOptions *options) {
    const Rules *rules = &checklist->subjects.items[index]->rules;
    size_t left = checklist->subjects.count - index;
    size_t timed = 0;
    FOR_EACH (subject, &checklist->subjects) timed += !(*subject)->rules.timeout && !(*subject)->rules.call_limit;
    double all = 0, rest = 0;
    for (size_t i = 0; i < checklist->subjects.count; i++) {
        all += weight_of(checklist, checklist->subjects.items[i]);
        if (i >= index) rest += weight_of(checklist, checklist->subjects.items[i]);
    }
    Budget budget = {.seconds = INFINITY, .calls = UINT64_MAX};
    if (options->seconds)
        budget.seconds = MAX((options->seconds - spent->seconds) / rest, options->seconds / all / 2) *
                         weight_of(checklist, checklist->subjects.items[index]);
    if (options->calls) budget.calls = MAX((options->calls - MIN(spent->searching_calls, options->calls)) / left, 1);
    if (options->seconds || options->calls || options->only_takes_advice) return budget;
    if (rules->timeout) budget.seconds = rules->timeout;
    if (rules->call_limit) budget.calls = rules->call_limit;
    budget.spare_calls = rules->reject_limit;
    budget.awaits_harness = true;
    if (!rules->timeout && !rules->call_limit) budget.seconds = DEFAULT_SECONDS / (double)timed;
    return budget;
}

static void announce(const Subject *subject, Budget budget, bool is_first, const CampaignOptions *options) {
    Text line = {0};
    text_add_printable(&line, subject->name);
    if (isfinite(budget.seconds)) text_printf(&line, " for %.10g s", ceil(budget.seconds * 100) / 100);
    if (budget.calls != UINT64_MAX)
        text_printf(&line, " %s %s call%s", isfinite(budget.seconds) ? "or" : "for", count_text(budget.calls).text,
                    plural(budget.calls));
    text_printf(&line, " on %llu thread%s", (unsigned long long)options->jobs, plural(options->jobs));
    const Rules *rules = &subject->rules;
    if (rules->tool) text_printf(&line, ", by %s's rules", rules->tool);
    if (rules->file) {
        text_add(&line, " in ");
        text_add_printable(&line, rules->file);
    }
    text_printf(&line, "%s%s", rules->tool ? ": " : ", with the built-in oracles", subject->reason ?: "");
    log_progress("Fuzzing %s.%s", text_string(&line), is_first ? " Ctrl-C stops early." : "");
    text_free(&line);
}

static void search_subjects(Report *report, Model *model, Cluster *cluster, const CampaignOptions *options) {
    Checklist *checklist = &report->checklist;
    Ending ending = ENDED_IN_FULL;
    for (size_t i = 0; i < checklist->subjects.count; i++) {
        const Subject *subject = checklist->subjects.items[i];
        Attempt attempt = {.subject = subject, .kinds = choose_kinds(subject, options)};
        Error error = {0};
        if (options->stops_on_finding && findings_count_at_least(&report->findings, report->findings.fail_on)) {
            attempt.is_skipped = attempt.is_stopped = true;
            checklist_omit(checklist, subject->name, "--stop-on-finding", true);
        } else if (ending == ENDED_BY_SIGNAL || ending == ENDED_BY_FAULT) {
            attempt.failure = arena_printf(&checklist->arena, "the run stopped with %s untested", subject->name);
        } else if (!tested_for_something(subject, attempt.kinds, &error)) {
            attempt.failure = arena_string(&checklist->arena, error_message(&error));
        } else {
            Budget budget = budget_for(checklist, &report->statistics, i, options);
            announce(subject, budget, !i, options);
            if (model) model_share(model, checklist->subjects.count - i);
            ending = supervise(report, &attempt, budget, model, cluster, options, &error);
            if (ending >= ENDED_UNTESTED) attempt.failure = arena_string(&checklist->arena, error_message(&error));
        }
        vector_push(&checklist->attempts, attempt);
        error_free(&error);
    }
}

static size_t count_failed_attempts(const Checklist *checklist) {
    size_t count = 0;
    FOR_EACH (attempt, &checklist->attempts) count += attempt->failure != NULL;
    return count;
}

// A suite that skips itself is no failure, as long as another was tested.
static void excuse_skipped(Checklist *checklist) {
    if (count_failed_attempts(checklist) == checklist->attempts.count) return;
    FOR_EACH (attempt, &checklist->attempts) {
        if (!attempt->failure || !harness_is_skip(attempt->failure)) continue;
        checklist_omit(checklist, attempt->subject->name, "its setUp() calls vm.skip()", true);
        attempt->failure = NULL;
        attempt->is_skipped = true;
    }
}

static void print_report(Report *report, const CampaignOptions *options) {
    Findings *findings = &report->findings;
    if (options->format != FORMAT_TEXT) {
        Text text = {0};
        (options->format == FORMAT_JSON ? json_report_print : markdown_print)(&text, report);
        format_print_text(&text);
        return;
    }
    terminal_show_findings(findings, findings_least_listed(findings), INFINITY);
    if (options->is_verbose) verbose_print(&report->statistics.effort);
    if (findings->list.count || report->statistics.model ||
        count_failed_attempts(&report->checklist) < report->checklist.subjects.count)
        terminal_print_summary(report);
}

static void print_blocked(Report *report, const CampaignOptions *options) {
    if (options->format == FORMAT_TEXT) {
        terminal_print_blocked(report, options->blocked_limit);
        return;
    }
    const Statistics *statistics = &report->statistics;
    Strings errors = checklist_errors(&report->checklist, &report->checklist.arena);
    format_print_json(json_pack("{si so so so}", "format", 1, "functions", functions_to_json(statistics), "blocked",
                                blocked_to_json(&statistics->blocked), "errors", strings_to_json(errors)));
}

// Whatever has been printed, the run's errors still go to the log.
static ExitStatus conclude(Report *report, const CampaignOptions *options) {
    Checklist *checklist = &report->checklist;
    Findings *findings = &report->findings;
    Statistics *statistics = &report->statistics;
    excuse_skipped(checklist);
    if (!checklist->attempts.count || !vector_last(&checklist->attempts)->is_stopped) {
        unchecked_note(checklist, &statistics->coverage,
                       !options_name_subject(options) && !checklist->project->request.addresses.count);
        if (options->requires_success) tested_require_success(checklist, statistics);
    }
    findings_sort(findings);
    statistics->lines = line_coverage_new(checklist->project, &statistics->coverage);
    blocked_rank(&statistics->blocked, &statistics->coverage);
    Error error = {0};
    bool written = options->shows_blocked || outputs_write(report, options->seconds > 0, &error);
    (options->shows_blocked ? print_blocked : print_report)(report, options);
    Strings errors = checklist_errors(checklist, &checklist->arena);
    FOR_EACH (sentence, &errors) log_error("%s", *sentence);
    if (errors.count > count_failed_attempts(checklist) && checklist->project->is_folder &&
        !options_name_subject(options) && !options->requires_success)
        log_progress("To leave a contract out on purpose, give --exclude NAME, or for all that no suite deploys, "
                     "--suites-only.");
    if (!written) log_error("%s", error_message(&error));
    error_free(&error);
    if (!written) return EXIT_ERROR;
    if (!options->shows_blocked && findings_count_at_least(findings, findings->fail_on)) return EXIT_FINDING;
    return errors.count ? EXIT_ERROR : EXIT_CLEAN;
}

static bool check_paths(const CampaignOptions *options, Error *error) {
    if (options->import && !file_exists(options->import))
        return FAIL(error, "--import: no such file or folder: %s", options->import);
    return file_check_path(options->out, error);
}

static ExitStatus run_project(Report *report, Project *project, Model *model, const CampaignOptions *options,
                              Error *error) {
    report->statistics.model = model ? &model->usage : NULL;
    int lock = choose_subjects(&report->checklist, project, options, error) ? stored_lock(options->out, error) : -1;
    if (lock < 0) return EXIT_ERROR;
    report->statistics.coverage = coverage_new(project);
    Cluster *cluster =
        options->cluster.url ? cluster_join(&report->checklist, &report->statistics.seed, options, error) : NULL;
    ExitStatus status = EXIT_ERROR;
    if ((cluster || !options->cluster.url) && regression_run(&report->checklist, &report->findings, options, error)) {
        if (options->only_merges)
            merge_subjects(report, cluster, options);
        else
            search_subjects(report, model, cluster, options);
        status = conclude(report, options);
    }
    cluster_leave(cluster);
    close(lock);
    return status;
}

// For a signal outside a search, such as during the build.
static void end_at_once(int number UNUSED) {
    static const char message[] = "error: the run was cut short by a signal\n";
    ssize_t written UNUSED = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_ERROR);
}

ExitStatus campaign_run(const CampaignOptions *options) {
    Error error = {0};
    signal(SIGINT, end_at_once);
    signal(SIGTERM, end_at_once);
    // These come before the build, which may take minutes.
    bool is_ready = (options->shows_blocked || outputs_remove(options->out, &error)) && check_paths(options, &error);
    json_t *baseline = is_ready && options->baseline ? baseline_read(options->baseline, &error) : NULL;
    Model *model = options->model.url && !error.text.length ? model_open(&options->model, &error) : NULL;
    Project *project = error.text.length ? NULL : configured_project_load(&options->request, &error);
    Report report = {.checklist = {.project = project},
                     .statistics = {.seed = options->seed},
                     .findings = {.out = options->out, .fail_on = options->fail_on, .baseline = baseline}};
    ExitStatus status = project ? run_project(&report, project, model, options, &error) : EXIT_ERROR;
    if (error.text.length) format_print_error(options->format == FORMAT_JSON, &error);
    error_free(&error);
    report_free(&report);
    if (project) project_free(project);
    model_close(model);
    json_decref(baseline);
    return status;
}

ExitStatus campaign_abandon(const CampaignOptions *options) {
    Error lesser = {0};
    bool are_gone UNUSED = outputs_remove(options->out, &lesser);
    error_free(&lesser);
    return EXIT_ERROR;
}
