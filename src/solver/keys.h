// Storage keys in a graph: what a load finds at another key, which keys hold something, and how to get to one.
#pragma once

#include "solver/node.h"

// What the nodes within a key must become.
typedef struct KeyParts {
    struct {
        Node *node;
        Word value;
    } items[16];
    size_t count;
} KeyParts;

// True if the key, or any hash, could become the target. That takes a known preimage for each hash on the way.
bool key_match(const Graph *graph, const Node *key, Word target, KeyParts *parts);

// The node of the stored value that the load would read at this key. Null if no such store is among its operands.
Node *key_stored(const Node *load, Word key);

// What it would read, in any case.
Word key_load(const Graph *graph, const Node *load, Word key);

// The keys that the load's own could become, and at which it would not read zero.
Choices *key_choices(Graph *graph, Node *load);
