// The call graph of a contract's source. It grows as each entry function is followed through it.
#pragma once

#include "analysis/facts/names.h"
#include "analysis/facts/routine.h"
#include "analysis/facts/summary.h"
#include "analysis/flow/flow.h"

typedef struct CallNode {
    Routine routine;
    const Definition *definition; // null if only the source map shows it; the summary is then empty
    Summary summary;
    bool is_reached; // by the latest function
} CallNode;

typedef struct CallGraph {
    Arena *arena; // for the routines' names
    const Flow *flow;
    SourceMap map; // of the flow's code
    Layout layout;
    NameScope scope;
    VECTOR(CallNode) nodes;
    VECTOR(CallEdge) edges;
    Map nodes_by_place, known_edges;

    // Of the latest function.
    VECTOR(uint32_t) reached; // its own definition first; empty if that was not found
    bool is_partial;          // the trees do not show all that it does
} CallGraph;

CallGraph call_graph_new(Arena *arena, const Project *project, const Contract *contract, const Flow *flow);
void call_graph_free(CallGraph *graph);

// Finds all that a function reaches. Where the trees end, it goes on by the source map of the entry's code, if any.
void call_graph_follow(CallGraph *graph, const AbiFunction *function, const FlowEntry *entry);

// Adds the variables that the trees of the latest function read and write, also through pointers.
void call_graph_add_variables(const CallGraph *graph, NameSet *reads, NameSet *writes);

// True if the span lies in a routine that the latest function reaches, and that has a tree.
bool call_graph_has_tree_at(const CallGraph *graph, Span span);
