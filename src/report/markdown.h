// Findings as Markdown, to go into an audit report. Whatever comes from a contract stays text there.
#pragma once

#include "report/report.h"

void markdown_print_finding(Text *text, const ReportedFinding *reported);

// Those that are listed, after a table of them.
void markdown_print(Text *text, const Report *report);
