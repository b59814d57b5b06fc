// A JSON-RPC client over HTTP. Any number of threads may send at once, each on a connection of its own.
#pragma once

#include "base/http.h"
#include "base/json.h"

typedef struct Rpc Rpc;

// At most `rate` calls go out each second; 0 for no limit. The error does not repeat the URL, which may hold a key.
MUST_USE Rpc *rpc_new(const char *url, double rate, Error *error);
void rpc_free(Rpc *rpc);

// The server's scheme, host and port, which may be shown.
const char *rpc_origin(const Rpc *rpc);

// Makes the calls, an array of [method, parameters], in batches of a size that the server takes, and releases that
// array. Gives an array of their results. When the server asks for a pause, every thread waits, and the calls are made
// again. Null if any call failed, or `stop`, which may be null, was set. No error holds a secret part of the URL.
MUST_USE json_t *rpc_send(Rpc *rpc, json_t *calls, const atomic_bool *stop, Error *error);
