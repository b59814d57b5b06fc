// report.json, which programs read. docs/reference/formats.md describes it; fields are only ever added.
#pragma once

#include "report/json_parts.h"
#include "report/report.h"

json_t *report_to_json(const Report *report);
void json_report_print(Text *text, const Report *report);

// A finding's own fields, as the report and its saved file both have them.
json_t *finding_to_json(const ReportedFinding *reported);

// Which block of which chain it is.
json_t *chain_to_json(const Chain *chain);
