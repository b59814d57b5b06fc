// Runs the search's calls: counts each, screens it, and keeps its sequence if it did something new.
#pragma once

#include "search/executor.h"

enum { USUAL_TURN_LIMIT = 2000 };

// Forgets what the last step left, in the runner and in the scratch arena, and makes ready to run this sequence.
void execute_afresh(Executor *ex, Sequence sequence);

// The same for an entry, from whose neighbourhood the generator then draws.
void execute_from(Executor *ex, const CorpusEntry *entry);

// Adds a call to the runner's sequence. One that changes nothing is undone again, and gives false, as does one that
// the rules refuse.
bool execute_call(Executor *ex, const Call *call);

// The same, leaving its comparisons in the Vm's feedback.
bool execute_call_logged(Executor *ex, const Call *call);

// Runs what the runner has not run of a sequence, and always its last call. False if it could not be deployed.
bool execute_sequence(Executor *ex, Sequence sequence);

// The same, leaving the last call's comparisons in the Vm's feedback.
bool execute_logged(Executor *ex, Sequence sequence);

// Calls what a suite wants called at the end of each run.
void execute_closing(Executor *ex);

// Screens the state as it is, without a call.
void execute_nothing(Executor *ex);
