// What a server tells of its model: in the list of models, or else in an API of its own.
#pragma once

#include "llm/endpoint.h"

// In tokens. Each is 0 if the server does not tell.
typedef struct Listing {
    size_t window;
    size_t output_limit; // of one answer, with its reasoning
    bool is_ollama;      // which has a small window unless it is set up otherwise, and cuts a longer prompt silently
} Listing;

// Fails if the server cannot be reached, or says that it lacks the model. A server that is merely slow passes.
// It waits for one that says it is loading the model.
MUST_USE bool listing_read(Endpoint *endpoint, Listing *listing, Error *error);
