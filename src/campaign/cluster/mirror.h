// Keeps a replica and a stream on a Redis server equal. One thread uses it at a time.
//
// The stream's first message is its head, which names the code under test and is different for each founding. After a
// new head or a new connection nothing is assumed: the stream is read from its start, and what it lacks is published.
#pragma once

#include "campaign/cluster/link.h"
#include "campaign/cluster/replica.h"

// Fill in the first four fields, and zero the rest.
typedef struct Mirror {
    Link link;
    Replica *replica;
    uint64_t code; // the identity of what is tested
    bool only_reads;

    Text script;       // the digest by which the server knows trade.lua
    Text head, read;   // the stream's head, and the id of the last entry that was read
    uint64_t mark;     // on the entries that it has published since it last started over
    bool has_read_all; // at some time since the head was new
    Map on_server;     // the hashes of the messages that were read
    size_t published;  // a cursor in the replica
} Mirror;

typedef enum TradeResult {
    TRADE_LEVEL,   // each has all that the other had
    TRADE_MORE,    // there is more to do at once
    TRADE_FAILED,  // the server could not be used
    TRADE_REFUSED, // its stream is not for this code, or not for this assay
} TradeResult;

// Makes one round trip, connecting first if need be, and following the keys to another node.
// The last two results fill the error.
MUST_USE TradeResult mirror_trade(Mirror *mirror, Error *error);

void mirror_free(Mirror *mirror);

// Differs between any two calls, on any machines.
uint64_t mirror_new_id(void);
