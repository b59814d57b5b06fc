#include "campaign/outputs.h"

#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "report/foundry/test.h"
#include "report/html/html.h"
#include "report/json_report.h"
#include "report/junit.h"
#include "report/lcov.h"
#include "report/markdown.h"
#include "report/sarif.h"
#include "sandbox/print/call_trace.h"
#include "sandbox/setup/genesis.h"
#include "store/stored.h"

static const struct {
    const char *name;
    void (*print)(Text *text, const Report *report);
} FILES[] = {
    {"report.json", json_report_print}, {"report.html", html_print}, {"report.sarif", sarif_print},
    {"junit.xml", junit_print},         {"lcov.info", lcov_print},   {"report.md", markdown_print},
};

bool outputs_remove(const char *out, Error *error) {
    const char *names[COUNT_OF(FILES)];
    for (size_t i = 0; i < COUNT_OF(FILES); i++) names[i] = FILES[i].name;
    return stored_remove_reports(out, (Strings){names, COUNT_OF(names)}, error);
}

static bool write_text(Findings *findings, const char *name, Text *text, Error *error) {
    bool written = file_write(path_join(&findings->arena, findings->out, name), text_bytes(text), error);
    text_free(text);
    return written;
}

static bool write_test(Findings *findings, ReportedFinding *reported, Sandbox *sandbox, Error *error) {
    const char *saved = path_name(reported->replay);
    const char *name = arena_printf(&findings->arena, "%.*s.t.sol", (int)strcspn(saved, "."), saved);
    Text text = {0};
    foundry_test_print(&text, reported->finding, sandbox);
    reported->test = path_join(&findings->arena, "tests", name);
    return write_text(findings, reported->test, &text, error);
}

// The last calls matter most, so it is the first that a long trace loses.
static void add_traces(Findings *findings, ReportedFinding *reported, Sandbox *sandbox) {
    enum { SIZE_LIMIT = 100000 };
    const Finding *finding = reported->finding;
    Arena arena = {0};
    Runner runner = {.sandbox = sandbox};
    Strings traces =
        call_traces_of(&arena, &runner, sequence_join(&arena, finding->sequence, finding->sequel), finding->function);
    const char **kept = ARENA_ARRAY(&findings->arena, const char *, traces.count);
    for (size_t i = traces.count, size = 0; i--; size += strlen(traces.items[i]))
        kept[i] = size < SIZE_LIMIT ? arena_string(&findings->arena, traces.items[i])
                                    : "… a call left out; `assay replay` shows it\n";
    reported->traces = (Strings){kept, traces.count};
    runner_restart(&runner, (Sequence){0});
    runner_free(&runner);
    arena_free(&arena);
}

static bool write_tests_of(Findings *findings, const Subject *subject, bool is_timed, Error *error) {
    Sandbox *sandbox = NULL;
    bool written = true;
    FOR_EACH (reported, &findings->list) {
        if (!written || reported->finding->subject != subject || reported->finding->severity == SEVERITY_INFO) continue;
        if (is_timed && reported->finding->is_long) {
            log_warning(
                "%s takes long to replay, so it has no Foundry test yet: --calls 1 in place of --time writes it",
                reported->replay);
            continue;
        }
        if (!sandbox) sandbox = sandbox_new(subject, error);
        written = sandbox && write_test(findings, reported, sandbox, error);
        if (written && !reported->finding->is_unrolled) add_traces(findings, reported, sandbox);
    }
    sandbox_free(sandbox);
    return written;
}

typedef struct Job {
    Report *report;
    Error *error;
    bool is_timed, written;
} Job;

static void *write_tests(void *context) {
    Job *job = context;
    const SubjectList *lists[] = {&job->report->checklist.subjects, &job->report->checklist.former_subjects};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        FOR_EACH (subject, lists[i])
            job->written = job->written && write_tests_of(&job->report->findings, *subject, job->is_timed, job->error);
    return NULL;
}

bool outputs_write(Report *report, bool is_timed, Error *error) {
    Job tests = {report, error, is_timed, true};
    bool written = thread_run(VM_THREAD_STACK_SIZE, write_tests, &tests, error) && tests.written;
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        Text text = {0};
        FILES[i].print(&text, report);
        written &= write_text(&report->findings, FILES[i].name, &text, error);
    }
    return written;
}
