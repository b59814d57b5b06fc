// Where what other members say about a subject is executed before it is believed. It needs the VM's stack.
#pragma once

#include "campaign/cluster/replica.h"
#include "proof/replayer.h"
#include "search/exchange.h"

// Fill in the first four fields, and zero the rest.
typedef struct PeerCheck {
    Replica *replica;
    size_t subject; // its index
    Kinds kinds;
    const atomic_bool *stop; // may be null

    size_t cursor;      // in the replica
    Replayer *replayer; // made for the first message
    bool is_broken;     // the subject cannot be set up, which its search reports
    size_t refused;     // messages that a replay did not bear out
} PeerCheck;

// Goes on through the replica. Sequences that keep to the subject's rules go to the exchange, with the peer check as
// their origin. Returns at each finding that shows here, handing it over, and with null when there is no more for now.
Finding *peer_check_clear(PeerCheck *peer_check, Exchange *exchange);

// Warns of what was refused.
void peer_check_close(PeerCheck *peer_check);
