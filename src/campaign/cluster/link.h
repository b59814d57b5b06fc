// A connection to a Redis server that may be slow, hung or hostile. Each wait has a time limit, and ends within a few
// milliseconds once the stop flag is set. No error holds the password. One thread uses it at a time.
#pragma once

#include <hiredis.h>
#include <stdatomic.h>

#include "campaign/cluster/address.h"

typedef struct Link {
    const ClusterAddress *address;
    const atomic_bool *stop;
    redisContext *context; // null while it is closed
} Link;

// Connects and logs in.
MUST_USE bool link_open(Link *link, Error *error);
void link_close(Link *link);

// Sends a command and gives its reply, for freeReplyObject(). After any failure, an error reply too, close the link.
MUST_USE redisReply *link_ask(Link *link, const Bytes *words, size_t count, Error *error);
