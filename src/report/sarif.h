// The findings as SARIF 2.1.0, with all that GitHub's code scanning asks for. It shows every result as an alert, even a
// suppressed one, so accepted findings are left out.
#pragma once

#include "report/report.h"

void sarif_print(Text *text, const Report *report);
