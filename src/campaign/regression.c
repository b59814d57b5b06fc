#include "campaign/regression.h"

#include "analysis/silence.h"
#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "campaign/finding_file.h"
#include "oracle/lab.h"
#include "sandbox/call_json.h"

typedef struct Regression {
    Report *report;
    const Subject *subject;
    Kinds kinds;
    Exchange *exchange;
    Lab *lab; // made for the first finding
    Error *error;
    bool is_saved;
} Regression;

static Finding *reproduce(Regression *r, const FindingFile *file, Sequence sequence) {
    const Function *function = finding_file_entry(file, r->subject);
    Finding *finding = function ? lab_reproduce(r->lab, sequence, file->kind, function) : NULL;
    if (!finding || !silence_covers(site_span(finding->site), kind_name(finding->kind))) return finding;
    finding_free(finding);
    return NULL;
}

static void replay(Regression *r, FindingFile *file, const char *name) {
    Report *report = r->report;
    Error ignored = {0}; // the search reports a set-up that fails, and calls that no longer fit show nothing
    Sequence sequence;
    bool fits = sequence_from_json(&file->arena, &sequence, r->subject, file->calls, &ignored) == FIT_WHOLE;
    if (fits) exchange_add(r->exchange, (Shared){.sequence = sequence});
    if (!r->lab && r->kinds & 1u << file->kind) r->lab = lab_new(r->subject, r->kinds, &ignored);
    error_free(&ignored);
    if (!r->lab || !(r->kinds & 1u << file->kind)) return;
    Finding *finding = fits ? reproduce(r, file, sequence) : NULL;
    if (file->severity > SEVERITY_INFO) *(finding ? &report->saved.showing : &report->saved.gone) += 1;
    if (!finding) return;
    finding->seconds = report->seconds;
    ReportedFinding *reported = report_add_finding(report, finding);
    if (!reported) return;
    if (!reported->replay) reported->replay = path_join(&report->arena, "findings", name);
    r->is_saved &= finding_file_save(report, reported, r->error);
}

static void *replay_all(void *context) {
    Regression *r = context;
    Arena arena = {0};
    const char *folder = path_join(&arena, r->report->out, "findings");
    Strings names = file_list(&arena, folder);
    FOR_EACH (name, &names) {
        if (!string_ends_with(*name, ".json")) continue;
        FindingFile file = {0};
        Error error = {0};
        if (!finding_file_read(&file, path_join(&arena, folder, *name), &error))
            log_warning("%s", error_message(&error));
        else if (finding_file_is_about(&file, r->subject))
            replay(r, &file, *name);
        error_free(&error);
        finding_file_free(&file);
    }
    lab_free(r->lab);
    arena_free(&arena);
    return NULL;
}

bool regression_run(Report *report, const Subject *subject, Kinds kinds, Exchange *exchange, Error *error) {
    Regression regression = {report, subject, kinds, exchange, NULL, error, true};
    return thread_run(VM_THREAD_STACK_SIZE, replay_all, &regression, error) && regression.is_saved;
}
