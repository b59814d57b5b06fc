#include "report/junit.h"

#include "base/file.h"
#include "report/properties.h"
#include "report/xml.h"

typedef struct JunitSuite {
    const Checklist *checklist;
    const Findings *findings;
    const char *name;
    const Attempt *attempt; // null for what was left out
    Text cases;
    size_t tests, failures, errors, skipped;
} JunitSuite;

static void begin_case(JunitSuite *suite, const char *name) {
    suite->tests++;
    text_add(&suite->cases, "    <testcase");
    xml_add_attribute(&suite->cases, "classname", suite->name);
    xml_add_attribute(&suite->cases, "name", name);
}

static void add_problem(JunitSuite *suite, const char *element, const char *message, const char *details) {
    text_printf(&suite->cases, ">\n      <%s", element);
    xml_add_attribute(&suite->cases, "message", message);
    text_add(&suite->cases, ">");
    xml_add_text(&suite->cases, details);
    text_printf(&suite->cases, "</%s>\n    </testcase>\n", element);
}

// A property's case has one name, whether it passes or fails.
static void add_finding(JunitSuite *suite, const ReportedFinding *reported, PropertyRows rows, Arena *arena) {
    const Finding *finding = reported->finding;
    const char *signature = finding->function->abi->signature;
    bool is_row = finding->kind == BUG_PROPERTY;
    FOR_EACH (row, &rows) is_row |= row->finding == reported;
    begin_case(suite, is_row ? signature
                             : arena_printf(arena, "%s in %s.%s [%s]", kind_name(finding->kind),
                                            finding->function->contract->name, signature, reported->fingerprint.text));
    Location location = site_location(finding->site);
    Text details = {0};
    if (location.file) {
        const char *path = path_from_here(arena, location.file->absolute_path);
        xml_add_attribute(&suite->cases, "file", path);
        text_printf(&suite->cases, " line=\"%u\"", location.line);
        text_printf(&details, "%s:%u\n", path, location.line);
    }
    FOR_EACH (step, &finding->steps) text_printf(&details, "%s\n", *step);
    text_printf(&details, "assay replay %s/%s\n", suite->findings->out, reported->replay);
    bool fails = findings_fails_on(suite->findings, reported);
    *(fails ? &suite->failures : &suite->skipped) += 1;
    add_problem(suite, fails ? "failure" : "skipped",
                arena_printf(arena, "%s%s: %s", reported->is_accepted ? "accepted, " : "",
                             severity_name(finding->severity), finding->message),
                text_finish(&details, arena));
}

static void add_skipped(JunitSuite *suite, const char *name, const char *why) {
    suite->skipped++;
    begin_case(suite, name);
    add_problem(suite, "skipped", why, "");
}

static bool is_omitted(const Checklist *checklist, const Function *function) {
    Arena arena = {0};
    const char *name = checklist_name_of(&arena, function);
    bool omitted = false;
    FOR_EACH (omission, &checklist->omissions) omitted |= string_equal(omission->what, name);
    arena_free(&arena);
    return omitted;
}

// A saved finding of an audit that is no longer run goes with the last subject.
static bool is_listed_under(const Checklist *checklist, const Finding *finding, const Attempt *attempt) {
    FOR_EACH (former, &checklist->former_subjects)
        if (finding->subject == *former) return attempt == vector_last(&checklist->attempts);
    return finding->subject == attempt->subject;
}

static void add_pass(JunitSuite *suite, const char *name) {
    begin_case(suite, name);
    text_add(&suite->cases, "/>\n");
}

static bool has_finding(const JunitSuite *suite, Kind kind) {
    FOR_EACH (reported, &suite->findings->list)
        if (is_listed_under(suite->checklist, reported->finding, suite->attempt) && reported->finding->kind == kind &&
            findings_is_listed(suite->findings, reported))
            return true;
    return false;
}

// What was left out has a case already.
static void add_passes(JunitSuite *suite, PropertyRows rows) {
    FOR_EACH (row, &rows) {
        if (row->state == PROPERTY_PASSED) add_pass(suite, row->function->abi->signature);
        if (row->state == PROPERTY_UNTESTED && !is_omitted(suite->checklist, row->function))
            add_skipped(suite, row->function->abi->signature, row->why);
    }
    for (Kind kind = 0; kind < BUG_KIND_COUNT && !suite->attempt->is_stopped; kind++)
        if (kind != BUG_PROPERTY && suite->attempt->kinds.has[kind] && !has_finding(suite, kind))
            add_pass(suite, kind_name(kind));
}

static void finish_suite(Text *text, JunitSuite *suite, double seconds) {
    text_add(text, "  <testsuite");
    xml_add_attribute(text, "name", suite->name);
    text_printf(text,
                " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n%s  </testsuite>\n",
                suite->tests, suite->failures, suite->errors, suite->skipped, seconds, text_string(&suite->cases));
    text_free(&suite->cases);
}

static void print_suite(Text *text, const Report *report, const Attempt *attempt) {
    JunitSuite suite = {.checklist = &report->checklist,
                        .findings = &report->findings,
                        .name = attempt->subject->name,
                        .attempt = attempt};
    Arena arena = {0};
    PropertyRows rows = properties_of(&arena, report, attempt);
    FOR_EACH (reported, &report->findings.list)
        if (is_listed_under(&report->checklist, reported->finding, attempt) &&
            findings_is_listed(&report->findings, reported))
            add_finding(&suite, reported, rows, &arena);
    if (attempt->failure || attempt->is_cut_short) {
        suite.errors++;
        begin_case(&suite, "the run");
        add_problem(&suite, "error", "it could not be tested in full", attempt->failure ?: CUT_SHORT);
    }
    if (!attempt->failure && !attempt->is_skipped) add_passes(&suite, rows);
    finish_suite(text, &suite, attempt->seconds);
    arena_free(&arena);
}

static void print_omissions(Text *text, const Checklist *checklist) {
    JunitSuite suite = {.name = "not tested"};
    FOR_EACH (omission, &checklist->omissions) {
        if (omission->is_chosen) {
            add_skipped(&suite, omission->what, omission->why);
        } else {
            suite.errors++;
            begin_case(&suite, omission->what);
            add_problem(&suite, "error", "it was not tested", omission->why);
        }
    }
    if (suite.tests) finish_suite(text, &suite, 0);
}

void junit_print(Text *text, const Report *report) {
    text_printf(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"assay\" time=\"%.3f\">\n",
                report->statistics.seconds);
    FOR_EACH (attempt, &report->checklist.attempts) print_suite(text, report, attempt);
    print_omissions(text, &report->checklist);
    text_add(text, "</testsuites>\n");
}
