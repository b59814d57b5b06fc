// A probe is a question asked of a copy of the state: a property, a balance, or what some calls would do.
//
// What runs between probe_begin() and probe_end() has a record of its own, and is then undone. The sandbox's latest
// transaction and the Vm's record are again what they were, except that slots and accounts no longer show as warm in
// it. Probes may nest.
#pragma once

#include "sandbox/sandbox.h"

typedef struct Probe {
    Sandbox *sandbox;
    Snapshot before;
    Observer *observer;
    bool was_stepping;
} Probe;

// What it runs counts as coverage, and the Vm's observer sees it.
Probe probe_begin(Sandbox *sandbox);

// It runs on the stepper, so that the fast tier's feedback still finds the code new. Only this observer sees it, which
// may be null.
Probe probe_begin_unseen(Sandbox *sandbox, Observer *observer);

// Goes back to the state that the probe began in, for another question.
static inline void probe_rewind(const Probe *probe) {
    sandbox_rollback(probe->sandbox, &probe->before);
}

void probe_end(const Probe *probe);
