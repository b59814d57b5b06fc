// A row for each property: an invariant, a test, or a harness's function whose assertions are the checks.
#pragma once

#include "report/report.h"

typedef enum PropertyState { PROPERTY_PASSED, PROPERTY_FAILED, PROPERTY_UNTESTED } PropertyState;

typedef struct PropertyRow {
    const Function *function;
    PropertyState state;
    const char *why;                // it was not tested
    const ReportedFinding *finding; // the first by which it failed
} PropertyRow;

typedef struct PropertyRows {
    PropertyRow *items;
    size_t count;
} PropertyRows;

// The attempt may still be under way.
PropertyRows properties_of(Arena *arena, const Report *report, const Attempt *attempt);

const char *property_state_name(PropertyState state);

// Its name, with its parameters if another of the rows has that too.
const char *property_name(PropertyRows rows, const PropertyRow *row);
