// What call_trace.c records and call_trace_print.c shows.
#pragma once

#include "analysis/layout/variables.h"
#include "sandbox/sandbox.h"

typedef enum TraceEntryKind { ENTRY_CALL, ENTRY_EVENT, ENTRY_SELFDESTRUCT, ENTRY_BALANCE, ENTRY_SLOT } TraceEntryKind;

// One thing that happened. The entries that follow a call and are deeper than it happened inside it.
typedef struct TraceEntry {
    TraceEntryKind kind;
    uint32_t depth;
    size_t skipped;           // entries left out just before it
    Address address;          // whose code ran; the heir; whose balance or slot changed
    const Contract *contract; // of the code that ran; may be null
    Span site;                // where its caller's code made it
    Bytes input, output;      // owned. Calldata, a constructor's arguments, or an event's data
    union {
        struct {
            uint8_t opcode;
            uint32_t record;
            Status status; // STATUS_RUNNING until it ends
            Address sender;
            Word value;
            int64_t gas_used;
            Span end;                    // the last source that it ran
            const Contract *implementer; // behind a proxy: whose code was given the same calldata
            bool has_code;
        } call;
        struct {
            Word items[4];
            size_t count;
        } topics;
        Word amount; // that a self-destruct sent
        SlotChange change;
    };
} TraceEntry;

// A call under way.
typedef struct OpenCall {
    size_t entry;
    SourceMap map;
    Span latest;
} OpenCall;

typedef struct CallTrace {
    Observer observer;
    Sandbox *sandbox;
    Observer *previous_observer;
    bool was_stepping;

    VECTOR(TraceEntry) entries;
    VECTOR(Instance) created; // even by calls that failed, of which the sandbox keeps no note
    Preimages preimages;
    Map layouts; // by slot: the contract whose code wrote it in this transaction
    OpenCall open[DEPTH_LIMIT + 2];
} CallTrace;

void call_trace_print(CallTrace *trace, Text *text);
