// Brings the sequences of format 1 up to date. They differ in two ways:
//
// - An audit's actors were at other addresses, to which nobody had keys.
// - A call's replies were one list, used in the order that anything was asked. Who was asking for each is known only
//   by running the call, so they are first given keys that say just their place, and get their real ones later.
#pragma once

#include <jansson.h>

#include "sandbox/runner.h"

extern const Actors FORMAT_1_ACTORS;

// Respells the replies in a stored sequence. One of today's is left as it is.
void migrate_json(json_t *calls);

// True if the sequence is from an audit with those actors, and cannot run as it is with the subject's.
bool migrate_is_needed(const Subject *subject, Sequence sequence);

// Gives replies that have only their place their keys, by trying the call in the sandbox's present state.
void migrate_replies(Arena *arena, Sandbox *sandbox, Call *call);
