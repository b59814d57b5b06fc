// The run as JUnit XML: a suite for each subject, with a case for each property and for each kind of bug.
#pragma once

#include "report/report.h"

void junit_print(Text *text, const Report *report);
