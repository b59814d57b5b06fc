// Coverage in LCOV's tracefile format. A count is 1 or 0, since assay does not count repeats.
#pragma once

#include "report/report.h"

void lcov_print(Text *text, const Report *report);
