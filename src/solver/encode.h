// Expressions as Z3 terms. Each is only as wide as its value can be, which keeps the circuits small.
#pragma once

#include <z3.h>

#include "solver/unknowns.h"

typedef struct Encoder {
    Z3_context z3;
    Unknowns *unknowns;
    UnknownSet free;                 // the others keep their values
    Z3_ast variables[UNKNOWN_LIMIT]; // of the free ones that have been met
    VECTOR(Z3_ast) facts;            // that the terms rely on, such as a sender being one of the actors
    size_t gates;                    // about how many the terms will take
    size_t gate_limit; // a product or quotient that would pass it keeps its value, in the hope that it does not matter
    bool is_approximate; // one has
    Map terms;
} Encoder;

void encoder_free(Encoder *encoder);

// True if the expression depends on a free unknown.
bool encode_is_open(Encoder *encoder, const Expr *expr);

// The formula that the expression is not zero.
Z3_ast encode_truth(Encoder *encoder, const Expr *expr);

// The formula that a slot's key stays what it was. Null if that needs no more than the facts.
Z3_ast encode_unchanged(Encoder *encoder, const Expr *key);

// The word that the model gives a variable. False if it leaves it open.
bool encode_read(Encoder *encoder, Z3_model model, size_t unknown, Word *word);
