// The expressions of a problem in a form that can be computed again for other inputs. Unlike Z3's terms, these have
// hashes and storage in them: a hash is worked out anew, and a load gives what its new key holds.
#pragma once

#include "solver/history.h"
#include "solver/unknowns.h"

// Other operations are as in an Expr, except that:
//   SLOAD      has its key, and then the key and the value of each store that it may read, the latest first
//   TIMESTAMP  has the delay before its own call, and moves with earlier ones too; so does NUMBER
enum {
    NODE_UNKNOWN = EXPR_ARGUMENT,
    NODE_MUL_DIV = EXPR_CHOSEN + 1, // a * b / c, with a product of full width
};

// Keys at which a load would find something.
typedef struct Choices {
    const Word *items;
    size_t count;
    size_t next;
} Choices;

typedef struct Node Node;
struct Node {
    Word value;
    const Expr *expr; // null for some constants

    // Each of these sets holds the next. A node without unknowns is a constant.
    UnknownSet unknowns;
    UnknownSet steering; // by which it can be brought to a wanted value: not those that it only has a hash of
    UnknownSet direct;   // not those that only pick its slot either

    uint16_t op, bits; // no more than this many low bits can be set
    bool is_curved;    // it has a quotient, or an unknown on both sides of a product, so working back is inexact
    bool is_location;  // a hash, or a hash plus an offset
    bool tests_width;  // of a product: it tells if that fits in a word
    uint32_t place;    // among the active nodes, plus 1; 0 if it is none of them
    Choices *choices;  // of a load, once they have been listed
    uint32_t count;
    Node *in[];
};

typedef struct Constraint {
    Node *node;
    bool is_nonzero;
} Constraint;

static inline bool constraint_fails(const Constraint *constraint) {
    return word_is_zero(constraint->node->value) == constraint->is_nonzero;
}

typedef struct Graph {
    Unknowns *unknowns;
    History history;
    bool is_wide;   // x * y / z has a product of full width, and the path's tests of that width are left out
    bool has_loads; // whose slot depends on an unknown

    Node *goal;
    UnknownSet free;
    Word values[UNKNOWN_LIMIT];
    VECTOR(Constraint) constraints; // the goal turned, and then the path to it, backwards
    VECTOR(Node *) active;          // what those are computed from, each after its operands
    uint64_t computed;              // how many nodes, as the measure of effort

    VECTOR(Node *) nodes, hashes;
    Map by_expr;
    unsigned depth;
    Arena arena;
} Graph;

static inline const Trace *graph_trace(const Graph *graph) {
    return graph->unknowns->problem->trace;
}

static inline const Event *graph_event_of(const Graph *graph, const Node *load) {
    return &graph_trace(graph)->events.items[load->expr->place - 1];
}
