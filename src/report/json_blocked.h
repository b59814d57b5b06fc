// The `functions` and `blocked` of report.json, which `assay blocked` also prints.
#pragma once

#include "report/statistics.h"

json_t *functions_to_json(const Statistics *statistics);
json_t *blocked_to_json(const Blocked *blocked);
