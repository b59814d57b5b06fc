// How much of a position its user can get back, from the state that a sequence has left.
#pragma once

#include "oracle/deposits/position.h"

typedef struct Exit {
    Sequence calls; // in the trial's arena
    Word returned;
    bool is_complete;      // no call would pay the user anything more
    bool has_other_assets; // the calls paid it something else too
    Call attempt;          // if nothing came back: one that failed as it paid; its function is null if none did
} Exit;

// Tries the ways out, greedily: each alone, after a call that prepares it, and after waits of up to some years. The
// attacker's contract refuses any ether. The state stays as it is.
Exit exit_find(Trial *trial, const Position *position);

// Runs the sequence. True if it leaves a position, and that comes back.
bool exit_is_whole(Trial *trial, Sequence sequence);

// Runs the sequence up to the position's first entry. True if nothing comes back there. Else the entry may have been
// for another, and what comes back is no part of it.
bool exit_is_first_claim(Trial *trial, Sequence sequence, const Position *position);

// True if the call gets as far as sending the user its due, whether or not the funds are there. The state stays as it
// is.
bool exit_starts_to_pay(Trial *trial, const Position *position, const Call *way);

// Nine tenths of what was paid in. Fees take no more than the rest.
static inline Word exit_least(const Position *position) {
    return word_sub(position->paid, word_div(position->paid, word_of(10)));
}

static inline bool exit_falls_short(const Exit *exit, const Position *position) {
    return word_less(exit->returned, exit_least(position));
}

static inline Symptom exit_symptom(const Position *position) {
    return (Symptom){SIGN_SHORTFALL, position->asset.token, position->user, .value = exit_least(position)};
}
