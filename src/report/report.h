// What a run did and found. Each kind of output is written from this.
#pragma once

#include "llm/model.h"
#include "search/search.h"

typedef struct FunctionReport {
    const Function *function;
    Tally tally;
} FunctionReport;

typedef struct ReportedFinding {
    Finding *finding;
    const char *replay; // its file, relative to the output folder
    const char *test;   // likewise its Foundry test; null until that is written, and for `info`
    WordText fingerprint;
    bool is_accepted; // by the baseline
    bool is_shown;    // on the terminal
} ReportedFinding;

// How it went with one subject.
typedef struct Attempt {
    const Subject *subject;
    Kinds kinds; // that were looked for
    double seconds;
    bool is_skipped;     // by its own set-up
    const char *failure; // what kept it from being tested; null if nothing did
} Attempt;

// A point on the curve of coverage over time.
typedef struct CoveragePoint {
    double seconds;
    size_t branches; // covered, in all contracts but Foundry's tests
} CoveragePoint;

typedef VECTOR(Subject *) SubjectList;

typedef struct SavedSequence {
    const Subject *subject;
    Sequence sequence;
} SavedSequence;

typedef struct Report {
    const Project *project;
    const char *out; // the output folder
    uint64_t seed, calls, reverts;
    double seconds;
    Severity fail_on;       // the least that fails the run; SEVERITY_COUNT for none
    const json_t *baseline; // null without one

    SubjectList subjects;
    SubjectList former_subjects; // that only saved findings were replayed in
    VECTOR(Attempt) attempts;
    Omissions omissions;
    VECTOR(FunctionReport) functions;
    VECTOR(ReportedFinding) findings;
    VECTOR(Optimum) optima; // without their sequences
    Coverage coverage;
    Effort effort;
    Chain *chain;            // the last that a subject ran on; null for none
    uint64_t dropped_calls;  // for want of its state
    const ModelUsage *model; // null without one
    VECTOR(CoveragePoint) timeline;
    struct {
        size_t showing, gone;
        VECTOR(SavedSequence) sequences; // of any severity
    } saved;                             // earlier runs' findings above `info`, as their replay went
    Arena arena;
} Report;

void report_free(Report *report);

// Takes the finding over. Returns its entry if it is new, or a better witness than the one that it replaces.
ReportedFinding *report_add_finding(Report *report, Finding *finding);

// Notes that something was not tested, unless that is noted already. The strings are copied.
void report_omit(Report *report, const char *what, const char *why, bool is_chosen);

// What an omission calls a function.
const char *report_name_of(Arena *arena, const Function *function);

// The sentence for each thing that kept the run from being whole: a subject's failure, or an omission that the user did
// not choose.
Strings report_errors(const Report *report, Arena *arena);

// Adds one worker's counts.
void report_add_tallies(Report *report, const Subject *subject, const SearchResults *results);

// Puts the most severe findings first, and those that share a site together.
void report_sort(Report *report);

// Notes the report's present coverage on the timeline.
void report_add_moment(Report *report, double seconds);

// A finding is worth a person's attention if it is above `info`, or fails the run.
static inline Severity report_least_listed(const Report *report) {
    return MIN(report->fail_on, SEVERITY_LOW);
}

static inline bool report_lists(const Report *report, const ReportedFinding *reported) {
    return reported->finding->severity >= report_least_listed(report);
}

static inline bool report_is_open(const Report *report, const ReportedFinding *reported) {
    return report_lists(report, reported) && !reported->is_accepted;
}

static inline bool report_fails_on(const Report *report, const ReportedFinding *reported) {
    return reported->finding->severity >= report->fail_on && !reported->is_accepted;
}

// Those that are not accepted.
size_t report_count_at_least(const Report *report, Severity severity);

// The subjects that could not be tested.
size_t report_count_failures(const Report *report);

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

// The way to a file from the working folder, if it is within that; else its absolute path.
const char *report_path_from_here(Arena *arena, const char *absolute);

bool findings_share_site(const Finding *a, const Finding *b);
