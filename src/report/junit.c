#include "report/junit.h"

#include "sandbox/roles.h"

typedef struct Suite {
    const Report *report;
    const Attempt *attempt;
    Text cases;
    size_t tests, failures, errors, skipped;
} Suite;

// Only newlines stay as they are: XML cannot hold other control characters, even as references.
static void add_xml(Text *text, const char *string) {
    for (const char *at = string; *at;) {
        size_t length = strcspn(at, "<>&\"\n");
        text_add_escaped(text, (Bytes){(const uint8_t *)at, length}, "");
        at += length;
        if (!*at) return;
        text_printf(text, *at == '\n' ? "%c" : "&#%d;", *at);
        at++;
    }
}

static void add_attribute(Text *text, const char *name, const char *value) {
    text_printf(text, " %s=\"", name);
    add_xml(text, value);
    text_add(text, "\"");
}

static void begin_case(Suite *suite, const char *name) {
    suite->tests++;
    text_add(&suite->cases, "    <testcase");
    add_attribute(&suite->cases, "classname", suite->attempt->subject->name);
    add_attribute(&suite->cases, "name", name);
}

static void add_problem(Suite *suite, const char *element, const char *message, const char *details) {
    text_printf(&suite->cases, ">\n      <%s", element);
    add_attribute(&suite->cases, "message", message);
    text_add(&suite->cases, ">");
    add_xml(&suite->cases, details);
    text_printf(&suite->cases, "</%s>\n    </testcase>\n", element);
}

static void add_finding(Suite *suite, const ReportedFinding *reported, Arena *arena) {
    const Finding *finding = reported->finding;
    const char *signature = finding->function->abi->signature;
    begin_case(suite, finding->kind == BUG_PROPERTY
                          ? signature
                          : arena_printf(arena, "%s in %s.%s [%s]", kind_name(finding->kind),
                                         finding->function->contract->name, signature, reported->fingerprint.text));
    Location location = site_location(finding->site);
    Text details = {0};
    if (location.file) {
        const char *path = report_path_from_here(arena, location.file->absolute_path);
        add_attribute(&suite->cases, "file", path);
        text_printf(&suite->cases, " line=\"%u\"", location.line);
        text_printf(&details, "%s:%u\n", path, location.line);
    }
    FOR_EACH (step, &finding->steps) text_printf(&details, "%s\n", *step);
    text_printf(&details, "assay replay %s/%s\n", suite->report->out, reported->replay);
    bool fails = report_fails_on(suite->report, reported);
    *(fails ? &suite->failures : &suite->skipped) += 1;
    add_problem(suite, fails ? "failure" : "skipped",
                arena_printf(arena, "%s%s: %s", reported->is_accepted ? "accepted, " : "",
                             severity_name(finding->severity), finding->message),
                text_finish(&details, arena));
}

static void add_skipped(Suite *suite, const char *name, const char *why) {
    suite->skipped++;
    begin_case(suite, name);
    add_problem(suite, "skipped", why, "");
}

static bool has_succeeded(const Report *report, const Function *function) {
    FOR_EACH (row, &report->functions)
        if (row->function->abi == function->abi && row->tally.calls > row->tally.reverts) return true;
    return false;
}

// With a null function, through any.
static void add_pass_unless_found(Suite *suite, const char *name, Kind kind, const Function *function) {
    FOR_EACH (reported, &suite->report->findings) {
        const Finding *finding = reported->finding;
        if (finding->subject == suite->attempt->subject && finding->kind == kind &&
            report_lists(suite->report, reported) && (!function || finding->function == function))
            return;
    }
    if (function && suite->attempt->subject->scope == SCOPE_TESTS && !has_succeeded(suite->report, function)) {
        add_skipped(suite, name, "no call of it ran to its end");
    } else {
        begin_case(suite, name);
        text_add(&suite->cases, "/>\n");
    }
}

static void add_passes(Suite *suite) {
    const Subject *subject = suite->attempt->subject;
    Functions functions = subject_functions(subject, subject->contract);
    Role checked = subject->scope == SCOPE_TESTS ? ROLE_FUZZ_TEST : ROLE_PROPERTY;
    FOR_EACH (function, &functions)
        if (suite->attempt->kinds & 1u << BUG_PROPERTY && !function->opens &&
            role_of(&subject->settings, function->abi) == checked)
            add_pass_unless_found(suite, function->abi->signature, BUG_PROPERTY, function);
    for (Kind kind = 0; kind < BUG_KIND_COUNT; kind++)
        if (kind != BUG_PROPERTY && suite->attempt->kinds & 1u << kind)
            add_pass_unless_found(suite, kind_name(kind), kind, NULL);
}

static void print_suite(Text *text, const Report *report, const Attempt *attempt) {
    Suite suite = {.report = report, .attempt = attempt};
    Arena arena = {0};
    FOR_EACH (reported, &report->findings)
        if (reported->finding->subject == attempt->subject && report_lists(report, reported))
            add_finding(&suite, reported, &arena);
    if (attempt->failure) {
        suite.errors++;
        begin_case(&suite, "the run");
        add_problem(&suite, "error", "it could not be tested in full", attempt->failure);
    } else if (attempt->is_skipped) {
        add_skipped(&suite, "the run", "its setUp() calls vm.skip()");
    } else {
        add_passes(&suite);
    }
    text_add(text, "  <testsuite");
    add_attribute(text, "name", attempt->subject->name);
    text_printf(text,
                " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n%s  </testsuite>\n",
                suite.tests, suite.failures, suite.errors, suite.skipped, attempt->seconds, text_string(&suite.cases));
    text_free(&suite.cases);
    arena_free(&arena);
}

void junit_print(Text *text, const Report *report) {
    text_printf(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"assay\" time=\"%.3f\">\n",
                report->seconds);
    FOR_EACH (attempt, &report->attempts) print_suite(text, report, attempt);
    text_add(text, "</testsuites>\n");
}
