// What a person reads on standard output. It is written in terminal/.
#pragma once

#include "report/report.h"

// The finding in full: what happened, where, and the calls that do it.
void terminal_print_finding(const Finding *finding);

// Prints those that have not been shown, have this severity or more, and were found by this time.
// One that shares its site with another that was shown gets a line only.
void terminal_show_findings(Findings *findings, Severity least, double found_by);

// The totals, a row for each property, what was not reached, a line for each site at fault, and what to do next.
void terminal_print_summary(const Report *report);

// All that is known of what was not reached, with at most so many places of each kind.
void terminal_print_blocked(const Report *report, size_t limit);

// Each step with its trace. A trace past the last step is that of a property.
void terminal_print_traces(Strings steps, Strings traces);

// "1,234,567"
WordText count_text(uint64_t count);
