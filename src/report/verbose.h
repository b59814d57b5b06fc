// What each part of the search cost and found, for --verbose.
#pragma once

#include "report/report.h"

void verbose_print(const Report *report);
