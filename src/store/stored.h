// What every stored file has in common.
#pragma once

#include "base/json.h"

// A name from the code under test, made safe as part of a file's name.
const char *stored_name(Arena *arena, const char *name);

// Makes the output folder and locks it, so that two runs cannot share it. Returns a descriptor to close, or -1.
MUST_USE int stored_lock(const char *out, Error *error);

// Removes the named reports of an earlier run, so that a run that fails does not leave them to pass for its own.
// It fails, and touches nothing, if another run has the folder.
MUST_USE bool stored_remove_reports(const char *out, Strings names, Error *error);
