// What `assay harness` says of the suite that it wrote.
#pragma once

#include "harness/harness.h"
#include "harness/results.h"
#include "llm/model.h"
#include "report/format.h"

typedef struct HarnessReport {
    const Harness *harness;
    const char *path;
    HandlerResults handlers;
    uint64_t calls; // of the search that tried it
    struct {
        Finding *const *items;
        size_t count;
    } failures;              // of its properties
    const ModelUsage *model; // null without one
} HarnessReport;

void harness_report_print(const HarnessReport *report, Format format);
