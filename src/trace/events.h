// What a trace has seen: its events, and the calls of its latest transaction.
#pragma once

#include "analysis/layout/preimages.h"
#include "sandbox/sandbox.h"
#include "trace/expr.h"

// What the trace knows of one CallRecord.
typedef struct Visit {
    Site from;                          // the instruction that made the call
    Site end;                           // the one that ended it, or that led to the compiler's code for failing
    const Expr *target, *value, *input; // null if not tainted; `input` is the most tainted word of the calldata
    const Expr *flag, *reply;           // its success, and the first word that it returned
    size_t first_event, last_event;     // those from the first up to, not including, the last happened inside it
} Visit;

typedef enum EventKind {
    EVENT_BRANCH, // on a tainted `value`, or any of the watched branch
    EVENT_LOAD,
    EVENT_STORE,
    EVENT_INDEX,  // memory is addressed by a `key` that has wrapped
    EVENT_OUTPUT, // a `value` that another contract gave is logged, returned or passed on
} EventKind;

typedef struct Event {
    EventKind kind;
    uint32_t transaction, record; // of the frame
    Site site;
    const Expr *key, *value;
    const Slot *slot;
    Word word;       // that a store wrote
    uint64_t family; // of a branch's code
    uint32_t pc;     // the branch's own
    uint32_t undone; // how many events there were when a store's call failed; 0 if it stands
} Event;

enum { TRACE_STEPS_PER_WORK = 12 }; // that take as long as the cheapest call does on the fast tier

typedef struct Trace {
    Observer observer;
    Sandbox *sandbox;
    uint32_t transaction; // the latest; the first after trace_start() is 1

    const Branch *watched; // for the solver: has events even where its condition has no shadow; else null
    size_t first_change;   // in the state's journal, at trace_start()

    VECTOR(Event) events; // since trace_start()
    size_t first_event;   // of the latest transaction
    Preimages preimages;  // since the trace was made
    uint64_t steps;       // likewise

    // Of the latest transaction.
    VECTOR(Visit) visits;   // as the record's calls
    VECTOR(Site) log_sites; // as the record's logs

    struct Shadow *shadow;
} Trace;

typedef struct Events {
    const Event *items;
    size_t count;
} Events;

static inline Events trace_events_up_to(const Trace *trace, size_t end) {
    size_t first = trace->first_event;
    return end > first ? (Events){trace->events.items + first, end - first} : (Events){0};
}

// Those of the latest transaction.
static inline Events trace_events(const Trace *trace) {
    return trace_events_up_to(trace, trace->events.count);
}

// Those of the latest transaction before a call began.
static inline Events trace_events_before(const Trace *trace, size_t record) {
    return trace_events_up_to(trace, trace->visits.items[record].first_event);
}

// True if the event's frame, in the latest transaction, was not undone.
static inline bool trace_event_stands(const Trace *trace, const Event *event) {
    return !trace->sandbox->vm->record.calls.items[event->record].undone;
}
