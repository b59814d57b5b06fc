// What any slot held at the time of one of a trace's loads. The trace's sandbox must be as the trace left it.
#pragma once

#include "trace/trace.h"

typedef struct History {
    const Trace *trace;
    Map latest;                  // by slot: its last store
    Map earlier;                 // by store: the one before it to the same slot
    Map first_changes;           // by slot, in the state's journal
    VECTOR(const Event *) keyed; // the stores whose key comes from an argument, in order
} History;

History history_new(const Trace *trace);
void history_free(History *history);

// True if the store had been made by the time of the load, and not undone.
bool history_shows(const History *history, const Event *load, const Event *store);

// The last store to the slot that the load could have seen, and with `after`, the last before that one. Null if none.
const Event *history_store(const History *history, const Event *load, const Slot *slot, const Event *after);

// Before the trace.
Word history_first_value(const History *history, const Slot *slot);
