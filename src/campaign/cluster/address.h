// Where a cluster is: redis://[USER:PASSWORD@]HOST[:PORT]/NAME, or rediss:// for TLS.
#pragma once

#include "base/error.h"

typedef struct ClusterAddress {
    const char *url; // as it was given, so never to be shown; null if no cluster was named
    const char *host;
    int port;
    bool is_tls;
    const char *user, *password; // decoded; "" if not given
    const char *name;            // safe as part of a key and of a file's name
    const char *shown;           // the URL without the user and password
} ClusterAddress;

// Fills in the rest from its URL. The error repeats no part of that, which may hold a secret in any place if it is
// malformed.
MUST_USE bool cluster_address_parse(Arena *arena, ClusterAddress *address, Error *error);
