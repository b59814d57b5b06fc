// A connection to a Redis server that may be slow, hung or hostile. Each wait has a time limit, and ends within a few
// milliseconds once the stop flag is set. No error holds the password. One thread uses it at a time.
// The program must ignore SIGPIPE.
#pragma once

#include <hiredis.h>
#include <openssl/bio.h>
#include <stdatomic.h>

#include "campaign/cluster/address.h"

enum { HOST_SIZE = 256 };

// A node of a Redis Cluster, to which another has pointed.
typedef struct Redirection {
    char host[HOST_SIZE]; // "" if there is none
    int port;
    bool is_importing; // the keys are there, but their slot is not yet
} Redirection;

// Fill in the first two fields, and zero the rest.
typedef struct Link {
    const ClusterAddress *address;
    const atomic_bool *stop;
    redisContext *context;  // null while it is closed
    BIO *stream;            // the context's socket, under TLS if the address says so
    Redirection node, next; // where it is open, if that is not the address; and where it was told to go
} Link;

// Connects and logs in: at the node that the last reply pointed to, or else at the address.
MUST_USE bool link_open(Link *link, Error *error);
void link_close(Link *link);

// True if the last command failed only because its keys are on another node.
static inline bool link_is_redirected(const Link *link) {
    return *link->next.host;
}

// Sends a command and gives its reply, for freeReplyObject(). After any failure, an error reply too, close the link.
MUST_USE redisReply *link_ask(Link *link, const Bytes *words, size_t count, Error *error);
