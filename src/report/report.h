// What a run did and found. Each kind of output is written from this.
#pragma once

#include "guide/model/model.h"
#include "search/search.h"

typedef struct FunctionReport {
    const Function *function;
    uint64_t calls, reverts;
    const char *failure; // why one of its calls failed; null if none did
} FunctionReport;

typedef struct ReportedFinding {
    Finding *finding;
    const char *replay; // its file, relative to the output folder
    bool is_shown;      // on the terminal
} ReportedFinding;

typedef struct Report {
    const Project *project;
    const char *out; // the output folder
    uint64_t seed, calls, reverts;
    double seconds;

    VECTOR(Subject *) subjects;
    VECTOR(FunctionReport) functions;
    VECTOR(ReportedFinding) findings;
    VECTOR(Optimum) optima; // without their sequences
    Coverage coverage;
    Effort effort;
    const ModelUsage *model;       // null without one
    VECTOR(const char *) failures; // what kept a subject from being tested
    Arena arena;
} Report;

void report_free(Report *report);

// Takes the finding over. Returns its entry if it is new, or a better witness than the one that it replaces.
ReportedFinding *report_add_finding(Report *report, Finding *finding);

// Adds one worker's counts.
void report_add_tallies(Report *report, const Subject *subject, const SearchResults *results);

// Puts the most severe findings first, and those that share a site together.
void report_sort(Report *report);

size_t report_count_at_least(const Report *report, Severity severity);

// The findings above `info` that one of the model's methods led to.
size_t report_count_led_by(const Report *report, Method method);

typedef struct Coverages {
    const ContractCoverage **items;
    size_t count;
} Coverages;

// The contracts whose code ran, the subjects' own first.
Coverages report_coverages(const Report *report, Arena *arena);

// Where a finding is in the user's source. The file is null if that is not known.
typedef struct Location {
    const Source *file;
    unsigned line;
} Location;

Location site_location(Site site);

// In decimal, as an int256.
WordText signed_text(Word value);

bool findings_share_site(const Finding *a, const Finding *b);
