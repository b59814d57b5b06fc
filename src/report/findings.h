// A run's findings, each bug once, and the policy that says which of them are shown and which fail the run.
#pragma once

#include "proof/finding.h"

typedef struct ReportedFinding {
    Finding *finding;
    const char *replay; // its file, relative to the output folder
    const char *test;   // likewise its Foundry test; null until that is written, and for `info`
    Strings traces;     // of its steps, and then of its property; none until the reports are written
    WordText fingerprint;
    bool is_accepted; // by the baseline
    bool is_shown;    // on the terminal
} ReportedFinding;

typedef struct SavedSequence {
    const Subject *subject;
    Sequence sequence;
} SavedSequence;

typedef struct Findings {
    VECTOR(ReportedFinding) list;
    const char *out;        // the output folder
    Severity fail_on;       // the least that fails the run; SEVERITY_COUNT for none
    const json_t *baseline; // null without one
    struct {
        size_t showing, gone;
        VECTOR(SavedSequence) sequences; // of any severity
    } saved;                             // earlier runs' findings above `info`, as their replay went
    Arena arena;
} Findings;

// Before their subjects are freed.
void findings_free(Findings *findings);

// Takes the finding over. Returns its entry if it is new, or a better witness than those that it replaces.
ReportedFinding *findings_add(Findings *findings, Finding *finding);

// Puts the most severe findings first, and those that share a site together.
void findings_sort(Findings *findings);

// A finding is worth a person's attention if it is above `info`, or fails the run.
static inline Severity findings_least_listed(const Findings *findings) {
    return MIN(findings->fail_on, SEVERITY_LOW);
}

static inline bool findings_is_listed(const Findings *findings, const ReportedFinding *reported) {
    return reported->finding->severity >= findings_least_listed(findings);
}

static inline bool findings_is_open(const Findings *findings, const ReportedFinding *reported) {
    return findings_is_listed(findings, reported) && !reported->is_accepted;
}

static inline bool findings_fails_on(const Findings *findings, const ReportedFinding *reported) {
    return reported->finding->severity >= findings->fail_on && !reported->is_accepted;
}

// Those that are not accepted.
size_t findings_count_at_least(const Findings *findings, Severity severity);

// The findings above `info` that one of the model's methods led to.
size_t findings_count_led_by(const Findings *findings, Method method);

// True for one fault that an audit reaches through two functions. A suite's failures each have a name of their own.
bool findings_share_site(const Finding *a, const Finding *b);

// Where a finding is in the user's source. The file is null if that is not known.
typedef struct Location {
    const Source *file;
    unsigned line;
} Location;

Location span_location(Span span);

static inline Location site_location(Site site) {
    return span_location(site_span(site));
}
