// A place in a contract's code.
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "project/contract.h"

// With source, the instruction is one of the user's own, never one of a compiler's helpers.
typedef struct Site {
    const Contract *contract; // null if the code is not the project's
    uint32_t pc;
    bool in_creation; // the pc is in the creation code
    uint32_t near_pc; // the latest instruction up to this one that maps to a line of the user's own; or 0
    const Span *call; // the failed assertion, where it was looked for: no instruction need map to it. Else null.
} Site;

static inline SourceMap site_map(Site site) {
    if (!site.contract) return NULL;
    return site.in_creation ? site.contract->creation_map : site.contract->runtime_map;
}

static inline bool span_is_contract(Span span) {
    Bytes text = span_text(span);
    size_t length = strlen("contract ");
    return text.size > length &&
           (!memcmp(text.data, "contract ", length) || !memcmp(text.data, "library ", length - 1));
}

// What the source map says of the instruction itself.
static inline Span site_own_span(Site site) {
    return source_map_at(site_map(site), site.pc);
}

// Where to show it. For a helper that is mapped to the whole contract, as via IR, or for code in a dependency, that is
// the user's line that led there.
static inline Span site_span(Site site) {
    if (site.call) return *site.call;
    Span own = site_own_span(site), near = source_map_at(site_map(site), site.near_pc);
    if (!site.near_pc || !own.source) return own;
    return span_is_contract(own) || (own.source->is_dependency && near.jump != 'o') ? near : own;
}

// Equal for two sites at one place. An assertion is one place, by whichever instruction it is reached.
static inline uint64_t site_key(Site site) {
    uint64_t place = site.call ? hash_mix(hash_string(site.call->source->name), site.call->offset) : site.pc;
    return hash_mix(hash_mix(site.contract ? site.contract->index + 1 : 0, site.in_creation), place);
}
