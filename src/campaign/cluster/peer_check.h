// Where what other members say about a subject is executed before it is believed. It needs the VM's stack.
#pragma once

#include "campaign/cluster/replica.h"
#include "proof/replayer.h"
#include "search/exchange.h"

// Fill in the first four fields, and zero the rest.
typedef struct Customs {
    Replica *replica;
    size_t subject; // its index
    Kinds kinds;
    const atomic_bool *stop; // may be null

    size_t cursor;  // in the replica
    Lab *lab;       // made for the first message
    bool is_broken; // the subject cannot be set up, which its search reports
    size_t refused; // messages that a replay did not bear out
} Customs;

// Goes on through the replica. Sequences that keep to the subject's rules go to the exchange, with the customs as their
// origin. Returns at each finding that shows here, handing it over, and with null when there is no more for now.
Finding *customs_clear(Customs *customs, Exchange *exchange);

// Warns of what was refused.
void customs_close(Customs *customs);
