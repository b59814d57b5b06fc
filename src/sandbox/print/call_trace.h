// A transaction as a person reads it: its calls, nested, with their arguments, results, events and console output.
#pragma once

#include "sandbox/runner.h"

typedef struct CallTrace CallTrace;

// Records what the sandbox runs, on the stepper, until call_trace_finish().
CallTrace *call_trace_start(Sandbox *sandbox);

// Adds what was recorded as lines of safe text, and frees the trace. With no text, it only frees it.
// Of a long trace, the start, the end and the failures are kept. Call it before the sandbox is freed.
void call_trace_finish(CallTrace *trace, Text *text);

// Keeps only the calls on the way to the one with this record in the latest transaction.
void call_trace_narrow(CallTrace *trace, size_t record);

// Runs the sequence from its start, and gives the trace of each call. The last is that of the function, if it is a
// property.
Strings call_traces_of(Arena *arena, Runner *runner, Sequence sequence, const Function *function);
