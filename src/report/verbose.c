#include "report/verbose.h"

#include <stdio.h>

#include "report/terminal.h"

static void print_row(const char *name, const Yield *yield, double seconds) {
    printf("  %-22s %14s", name, count_text(yield->calls).text);
    if (seconds) printf(" %6.1f%%", 100 * yield->seconds / seconds);
    printf(" %9llu %13llu %10llu %9llu\n", (unsigned long long)yield->branches, (unsigned long long)yield->instructions,
           (unsigned long long)yield->sequences, (unsigned long long)yield->findings);
}

void verbose_print(const Effort *effort) {
    double seconds = effort_seconds(effort);
    printf("\n  %-22s %14s %7s %9s %13s %10s %9s\n", "Stage", "calls", "time", "branches", "instructions", "sequences",
           "findings");
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) print_row(stage_name(stage), &effort->stages[stage], seconds);
    printf("\n  %-22s %14s %9s %13s %10s %9s\n", "Mutator", "uses", "branches", "instructions", "sequences",
           "findings");
    for (size_t i = 0; mutator_name(i); i++) print_row(mutator_name(i), &effort->mutators[i], 0);
    printf("\n  Solver:");
    for (Answer answer = 0; answer < ANSWER_COUNT; answer++)
        printf("%s %s %s", answer ? "," : "", count_text(effort->answers[answer]).text, answer_name(answer));
    printf("\n  The oracles' replays on the trace tier took %.1f%% of the time.\n",
           seconds ? 100 * effort->trace_seconds / seconds : 0);
}
