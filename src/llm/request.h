// A request for an answer, and how it is put to a server that refuses some of it. What a server refuses is learnt from
// its own complaints, so no provider is known by name.
#pragma once

#include "base/json.h"
#include "base/map.h"

typedef struct ChatRequest {
    const char *system, *user;
    const json_t *schema; // may be null; some servers ignore it, so the prompt must give the answer's shape too
    double temperature;
    size_t token_limit; // of the answer
} ChatRequest;

// What a server has turned out to need. Zeroed, it needs nothing.
typedef struct Quirks {
    unsigned refused;    // a set of options and of the schema's keywords
    size_t output_limit; // the highest token limit that it takes; 0 for any
    Map formats;         // by the hash of a schema, how much of that one is sent
    unsigned taken;      // the set of those formats that it has taken
} Quirks;

void quirks_free(Quirks *quirks);

// The JSON to post, which the caller frees. Null if the request is not valid UTF-8.
char *request_body(const Quirks *quirks, const char *model, const ChatRequest *request);

// Each of these is true if the request, put again, would differ. The first leaves out from all requests what the
// complaint names. The second is for one that names nothing: it sends less of this schema, and when nothing is left to
// give up, the schema was not to blame and is restored.
MUST_USE bool quirks_learn(Quirks *quirks, const ChatRequest *request, const char *complaint);
MUST_USE bool quirks_loosen(Quirks *quirks, const ChatRequest *request);

// True if the complaint names a lower token limit, which is then `output_limit`.
MUST_USE bool quirks_learn_limit(Quirks *quirks, const ChatRequest *request, const char *complaint);

// Notes that the server took the request.
void quirks_confirm(Quirks *quirks, const ChatRequest *request);
