// The results of a run of tests, for people and for programs.
#pragma once

#include "testing/plan.h"

typedef struct TestTotals {
    size_t counts[TEST_STATUS_COUNT];
    uint64_t seed;
    double seconds;
} TestTotals;

// These write to standard output: a line for each of a contract's tests, and at the end, the totals.
void tests_show_contract(const TestedContract *tested);
void tests_show_totals(const TestPlan *plan, const TestTotals *totals);

void tests_print_json(Text *text, const TestPlan *plan, const TestTotals *totals);
void tests_print_junit(Text *text, const TestPlan *plan, const TestTotals *totals);
