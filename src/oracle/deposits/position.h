// What an ordinary user has paid into a contract, and might expect to get back.
#pragma once

#include "oracle/oracle.h"

enum { POSITION_CONTRACT_LIMIT = 4, POSITION_NUMBER_LIMIT = 10 };

typedef struct Position {
    const Call *entry;  // the latest call that paid it in
    size_t entry_count; // all are the same call; the user has made no other since the first, except approvals
    size_t first;       // the index of the first
    Address user;
    Asset asset;
    Word paid;
    struct {
        Address items[POSITION_CONTRACT_LIMIT];
        size_t count;
    } contracts; // that it called, paid, or got a receipt from
    struct {
        Word items[POSITION_NUMBER_LIMIT];
        size_t count;
    } numbers; // that the entries returned, counted or stored, as ids and shares are
} Position;

// True if the watch's sequence may hold one, and its latest call may matter to that.
bool position_is_likely(const Watch *watch);

// Runs the sequence, as an experiment does, and gives the position of the latest user to enter. False if there is
// none, or if the sequence takes over 50 years.
MUST_USE bool position_find(Position *position, Trial *trial, Sequence sequence);
