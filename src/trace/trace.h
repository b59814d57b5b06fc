// The trace tier. It watches the stepper, which runs the same opcode definitions as the fast tier, and carries a shadow
// for each word through stack, memory, calldata, return data and storage, across calls and transactions.
#pragma once

#include "trace/events.h"

// Traces whatever the sandbox runs, until trace_stop(). A zeroed Trace is ready; starting it again forgets all
// expressions. The sandbox must not be rolled back in between, except over a call that changed nothing.
void trace_start(Trace *trace, Sandbox *sandbox);
void trace_stop(Trace *trace);

// Frees the latest trace's expressions and events, if they take much memory.
void trace_release(Trace *trace);
void trace_free(Trace *trace);

// The start of the code that a frame runs.
Site site_of_frame(Sandbox *sandbox, const Frame *frame);
