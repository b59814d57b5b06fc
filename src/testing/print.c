#include "testing/print.h"

#include <inttypes.h>

#include "base/json.h"
#include "report/format.h"
#include "report/style.h"
#include "report/terminal.h"
#include "report/xml.h"

enum { TESTS_FORMAT = 1 };

static const struct {
    const char *mark, *name, *junit_element;
} STATUSES[] = {
    [TEST_PASSED] = {"PASS", "passed", NULL},
    [TEST_FAILED] = {"FAIL", "failed", "failure"},
    [TEST_SKIPPED] = {"SKIP", "skipped", "skipped"},
    [TEST_UNDECIDED] = {"????", "undecided", "error"},
};

static const char *const TYPES[] = {
    [TEST_PLAIN] = "plain", [TEST_FUZZ] = "fuzz", [TEST_TABLE] = "table", [TEST_INVARIANT] = "invariant"};

static void add_place(Text *text, const Contract *contract) {
    text_add_printable(text, contract->source_name);
    text_add(text, ":");
    text_add_printable(text, contract->name);
}

static void add_line(Text *text, const TestCase *test, const Contract *contract) {
    const Style *style = style_of_output();
    const char *colour = test->status == TEST_PASSED ? style->good : test->status == TEST_SKIPPED ? "" : style->bad;
    text_printf(text, "  %s%s%s  ", colour, STATUSES[test->status].mark, style->plain);
    if (contract) {
        add_place(text, contract);
        text_add(text, ".");
    }
    text_add_printable(text, test->name);
    const char *unit = test->type == TEST_INVARIANT ? "call" : test->type == TEST_TABLE ? "row" : "run";
    if (test->type == TEST_PLAIN && test->status == TEST_PASSED)
        text_printf(text, " %s%s gas%s", style->dim, count_text((uint64_t)test->gas).text, style->plain);
    else if (test->type != TEST_PLAIN && test->runs && test->status != TEST_SKIPPED)
        text_printf(text, " %s%s %s%s%s", style->dim, count_text(test->runs).text, unit, plural(test->runs),
                    style->plain);
    text_printf(text, "%s%s\n", test->reason.length ? ": " : "", text_string(&test->reason));
}

void tests_show_contract(const TestedContract *tested) {
    const Style *style = style_of_output();
    Text text = {0};
    text_add(&text, style->bold);
    add_place(&text, tested->contract);
    text_printf(&text, "%s\n", style->plain);
    FOR_EACH (test, &tested->tests) {
        add_line(&text, test, NULL);
        for (Bytes rest = text_bytes(&test->details); rest.size;) {
            Bytes line = bytes_take_line(&rest);
            text_printf(&text, "        %.*s\n", (int)line.size, line.data);
        }
    }
    text_add(&text, "\n");
    format_print_text(&text);
}

void tests_show_totals(const TestPlan *plan, const TestTotals *totals) {
    Text text = {0};
    FOR_EACH (tested, &plan->contracts)
        FOR_EACH (test, &tested->tests)
            if (test->status == TEST_FAILED || test->status == TEST_UNDECIDED) add_line(&text, test, tested->contract);
    if (text.length) text_add(&text, "\n");
    for (TestStatus status = TEST_PASSED; status < TEST_STATUS_COUNT; status++)
        if (totals->counts[status] || status <= TEST_FAILED)
            text_printf(&text, "%s%s %s", status ? ", " : "", count_text(totals->counts[status]).text,
                        STATUSES[status].name);
    text_printf(&text, " in %.2f s, seed %" PRIu64 "\n", totals->seconds, totals->seed);
    format_print_text(&text);
}

static json_t *json_of_test(const Contract *contract, const TestCase *test) {
    json_t *object =
        json_pack("{ss ss ss ss ss sf}", "file", contract->source_name, "contract", contract->name, "name", test->name,
                  "type", TYPES[test->type], "status", STATUSES[test->status].name, "seconds", test->seconds);
    bool is_plain = test->type == TEST_PLAIN;
    json_object_set_new(object, is_plain ? "gas" : "runs", json_integer(is_plain ? test->gas : (json_int_t)test->runs));
    if (test->reason.length) json_object_set_new(object, "reason", json_string(test->reason.data));
    if (test->details.length) json_object_set_new(object, "trace", json_string(test->details.data));
    return object;
}

void tests_print_json(Text *text, const TestPlan *plan, const TestTotals *totals) {
    json_t *tests = json_array();
    FOR_EACH (tested, &plan->contracts)
        FOR_EACH (test, &tested->tests) json_array_append_new(tests, json_of_test(tested->contract, test));
    json_t *document =
        json_pack("{si sI sf}", "format", TESTS_FORMAT, "seed", (json_int_t)totals->seed, "seconds", totals->seconds);
    for (TestStatus status = TEST_PASSED; status < TEST_STATUS_COUNT; status++)
        json_object_set_new(document, STATUSES[status].name, json_integer((json_int_t)totals->counts[status]));
    json_object_set_new(document, "tests", tests);
    json_print_new(text, document);
}

static void add_junit_case(Text *text, const TestCase *test, const char *suite) {
    text_add(text, "    <testcase");
    xml_add_attribute(text, "classname", suite);
    xml_add_attribute(text, "name", test->name);
    const char *element = STATUSES[test->status].junit_element;
    text_printf(text, " time=\"%.3f\"%s>\n", test->seconds, element ? "" : "/");
    if (!element) return;
    text_printf(text, "      <%s", element);
    xml_add_attribute(text, "message", text_string(&test->reason));
    text_add(text, ">");
    xml_add_text(text, text_string(&test->details));
    text_printf(text, "</%s>\n    </testcase>\n", element);
}

static void add_junit_suite(Text *text, const TestedContract *tested) {
    size_t counts[TEST_STATUS_COUNT] = {0};
    double seconds = 0;
    FOR_EACH (test, &tested->tests) {
        counts[test->status]++;
        seconds += test->seconds;
    }
    Text name = {0};
    add_place(&name, tested->contract);
    text_add(text, "  <testsuite");
    xml_add_attribute(text, "name", name.data);
    text_printf(text, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
                tested->tests.count, counts[TEST_FAILED], counts[TEST_UNDECIDED], counts[TEST_SKIPPED], seconds);
    FOR_EACH (test, &tested->tests) add_junit_case(text, test, name.data);
    text_add(text, "  </testsuite>\n");
    text_free(&name);
}

void tests_print_junit(Text *text, const TestPlan *plan, const TestTotals *totals) {
    text_printf(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"assay\" time=\"%.3f\">\n",
                totals->seconds);
    FOR_EACH (tested, &plan->contracts)
        if (tested->tests.count) add_junit_suite(text, tested);
    text_add(text, "</testsuites>\n");
}
