// How a search is getting on, on standard error: a view that is redrawn in a terminal, and else a line now and then.
#pragma once

#include "report/report.h"

// A zeroed one is ready, apart from the first three.
typedef struct LiveView {
    const Report *report;
    const Attempt *attempt;
    double time_limit; // INFINITY for none
    double next_drawing, news_at;
    size_t news; // branches and findings, at that time

    SourceCounts lines;
    size_t counted_news;
    double next_count;
} LiveView;

// To be called often, with the seconds and calls of this attempt. The report's coverage must be up to date once
// live_is_due().
bool live_is_due(const LiveView *view, double seconds);
void live_update(LiveView *view, double seconds, uint64_t calls, CoverageCounts covered);
