// What `assay mutate` prints.
#pragma once

#include "mutation/fault.h"
#include "report/format.h"

// Of those that can change what the code does, in percent.
double mutants_score(const Faults *faults);

// The seconds are those of judging. `errors` are about suites that could not be run.
void mutants_print(const Faults *faults, double seconds, Strings errors, Format format);
