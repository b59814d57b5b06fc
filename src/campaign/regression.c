#include "campaign/regression.h"

#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "campaign/refit.h"
#include "oracle/lab.h"

typedef struct Regression {
    Report *report;
    const Subject *subject;
    Kinds kinds;
    Exchange *exchange;
    Lab *lab; // made for the first finding
    Error *error;
    bool is_sound;
} Regression;

static void replay(Regression *r, FindingFile *file, const char *name, Error *why) {
    Report *report = r->report;
    if (!r->lab) r->lab = lab_new(r->subject, r->kinds, why);
    if (!r->lab) return; // the search says why
    Sequence sequence;
    const Function *entry;
    Refit fit = refit(file, &r->lab->runner, &sequence, &entry, why);
    if (fit == REFIT_FAILS) {
        if (file->severity > SEVERITY_INFO)
            log_warning("the saved finding %s cannot be run: %s", name, error_message(why));
        return;
    }
    Finding *finding = NULL;
    if (fit == REFIT_RUNS) {
        exchange_add(r->exchange, (Shared){.sequence = sequence});
        finding = finding_unless_silenced(lab_reproduce(r->lab, sequence, file->kind, entry, file->pc));
    }
    if (file->severity > SEVERITY_INFO) *(finding ? &report->saved.showing : &report->saved.gone) += 1;
    if (!finding) return;
    finding->seconds = report->seconds;
    ReportedFinding *reported = report_add_finding(report, finding);
    if (!reported) return;
    if (!reported->replay) reported->replay = path_join(&report->arena, "findings", name);
    r->is_sound &= finding_file_save(report, reported, r->error);
}

static void *replay_all(void *context) {
    Regression *r = context;
    Arena arena = {0};
    const char *folder = path_join(&arena, r->report->out, "findings");
    Strings names = file_list(&arena, folder);
    FOR_EACH (name, &names) {
        if (!r->is_sound || !string_ends_with(*name, ".json")) continue;
        FindingFile file = {0};
        Error error = {0};
        bool is_read = finding_file_read(&file, path_join(&arena, folder, *name), &error);
        if (file.is_newer) // going on could write over it
            r->is_sound = FAIL(r->error, "%s", error_message(&error));
        else if (!is_read)
            log_warning("a saved finding is left as it is, and not replayed: %s", error_message(&error));
        else if (finding_file_is_about(&file, r->subject) && r->kinds & 1u << file.kind)
            replay(r, &file, *name, &error);
        error_free(&error);
        finding_file_free(&file);
    }
    lab_free(r->lab);
    arena_free(&arena);
    return NULL;
}

bool regression_run(Report *report, const Subject *subject, Kinds kinds, Exchange *exchange, Error *error) {
    Regression regression = {report, subject, kinds, exchange, NULL, error, true};
    return thread_run(VM_THREAD_STACK_SIZE, replay_all, &regression, error) && regression.is_sound;
}
