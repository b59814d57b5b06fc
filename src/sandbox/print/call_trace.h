// A transaction as a person reads it: its calls, nested, with their arguments, results, events and console output.
#pragma once

#include "sandbox/sandbox.h"

typedef struct CallTrace CallTrace;

// Records what the sandbox runs, on the stepper, until call_trace_finish().
CallTrace *call_trace_start(Sandbox *sandbox);

// Adds what was recorded as lines of safe text, and frees the trace. With no text, it only frees it.
// Of a long trace, the start, the end and the failures are kept. Call it before the sandbox is freed.
void call_trace_finish(CallTrace *trace, Text *text);
