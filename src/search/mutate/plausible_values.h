// The single words of a plausible call.
#pragma once

#include "search/mutate/generator.h"

enum { SHARE_LIMIT = 8 };

// Until the call is encoded, each share stands in it as a marker.
typedef struct Shares {
    Recipe items[SHARE_LIMIT];
    size_t count;
} Shares;

typedef struct Filler {
    Generator *gen;
    const Call *call;
    Target target;  // the call's own, or that of the inner call that is being filled
    Shares *shares; // null where there can be no recipes
    Address holder; // whose tokens the amounts are about
    size_t length;  // of lists, which often have to be equally long
    unsigned depth; // of inner calls
    bool is_attack, wants_payloads;
} Filler;

Word plausible_scalar(Filler *f, const AbiType *type);
// One of unknown type.
Word plausible_word(Filler *f);
Word plausible_id(Filler *f);
// One that the caller holds, or if another is given, any but that.
Address plausible_token(Filler *f, const Address *other);
Word plausible_ether(Filler *f);

// Turns the markers in the call's data into its recipes.
void plausible_attach_shares(Filler *f, Call *call);
