// The outputs of `assay inspect`. docs/reference/inspect.md describes them.
#pragma once

#include "analysis/facts/facts.h"

typedef struct Inspection {
    const Project *project;
    const Facts *facts;
    const char *function; // the name or signature of the only one to show; null for all
} Inspection;

void inspect_table(Text *out, const Inspection *inspection);
json_t *inspect_json(const Inspection *inspection);

// Each adds one Graphviz graph.
void inspect_flow_graph(Text *out, const Inspection *inspection);
void inspect_call_graph(Text *out, const Inspection *inspection);

static inline bool inspect_shows(const Inspection *inspection, const AbiFunction *function) {
    const char *wanted = inspection->function;
    return !wanted || string_equal(wanted, function->name) || string_equal(wanted, function->signature);
}

// The signature that one of the project's contracts has for the selector, or null.
const char *inspect_signature(const Inspection *inspection, uint32_t selector);
