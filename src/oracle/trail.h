// The path of a tainted value from its source to where it does harm, for a person to follow.
#pragma once

#include "oracle/oracle.h"

// Adds the steps by which this taint reached the expression, starting at its source.
void trail_follow(Trial *trial, Verdict *verdict, const Expr *expr, unsigned taint);

// Adds a step, such as "is stored". Text must be safe, and last as long as the trial's arena.
void trail_add(Trial *trial, Verdict *verdict, Site site, const char *text);

// "block.timestamp", "the argument amount of deposit"
const char *trail_source_name(Trial *trial, const Expr *source);

// The expression at the far end of the path.
const Expr *trail_source(const Expr *expr, unsigned taint);
