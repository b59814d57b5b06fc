// Builds the graph of a problem, and computes it for other inputs.
#pragma once

#include "solver/node.h"

enum { NODES_PER_EFFORT = 24 };

// It has only the goal so far. Senders are constants in it.
Graph graph_new(Unknowns *unknowns, bool is_wide);

// Frees these unknowns, and those that earlier branches tie to them, and lists the constraints on them. Lengths go only
// with lengths. All other unknowns become constants.
void graph_open(Graph *graph, UnknownSet wanted);

// Adds what it has cost to the solution's effort.
void graph_close(Graph *graph, Solution *solution);

// Brings the active nodes up to date with these unknowns' values.
void graph_compute(Graph *graph, UnknownSet changed);

// The same for those of the goal alone.
void graph_compute_goal(Graph *graph, UnknownSet changed);

// Takes a node to have this value, and computes those after it as far as another. graph_compute() undoes it.
void graph_suppose(Graph *graph, Node *node, Word value, const Node *last);

size_t graph_count_failing(Graph *graph);
