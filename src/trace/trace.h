// The trace tier: it watches the stepper replay a call, and keeps what the fast tier has no time for.
#pragma once

#include "sandbox/sandbox.h"

// An instruction of a contract. With source, it is one of the user's own, never one of a compiler's helpers.
typedef struct Site {
    const Contract *contract; // null if the code is not the project's
    uint32_t pc;
    bool in_creation; // the pc is in the creation code
} Site;

// What the trace knows of one CallRecord.
typedef struct Visit {
    Site from; // the instruction that made the call
    Site end;  // the one that ended it, or that led to the compiler's code for failing
} Visit;

typedef struct TraceFrame {
    SourceMap map;
    Site site;            // the latest instruction that has source; without source, the latest
    uint32_t last_branch; // the pc of the latest JUMPI
    uint32_t assert_pc, steps_since_assert;
} TraceFrame;

typedef struct Trace {
    Observer observer;
    Sandbox *sandbox;

    // Of the latest transaction.
    VECTOR(Visit) visits;   // as the record's calls
    VECTOR(Site) log_sites; // as the record's logs

    VECTOR(TraceFrame) frames;
} Trace;

// Traces whatever the sandbox runs, until trace_stop(). A zeroed Trace is ready; it may be started many times.
void trace_start(Trace *trace, Sandbox *sandbox);
void trace_stop(Trace *trace);
void trace_free(Trace *trace);

static inline Span site_span(Site site) {
    if (!site.contract) return (Span){0};
    return source_map_at(site.in_creation ? site.contract->creation_map : site.contract->runtime_map, site.pc);
}

bool span_is_assert(Span span);
