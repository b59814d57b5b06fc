// A place in a contract's code.
#pragma once

#include "project/contract.h"

// With source, the instruction is one of the user's own, never one of a compiler's helpers.
typedef struct Site {
    const Contract *contract; // null if the code is not the project's
    uint32_t pc;
    bool in_creation; // the pc is in the creation code
} Site;

static inline SourceMap site_map(Site site) {
    if (!site.contract) return (SourceMap){0};
    return site.in_creation ? site.contract->creation_map : site.contract->runtime_map;
}

static inline Span site_span(Site site) {
    return source_map_at(site_map(site), site.pc);
}
