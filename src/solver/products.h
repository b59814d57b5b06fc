// Recognises x * y / z, however a library spells it.
#pragma once

#include "trace/expr.h"

// True for the result of a division of a product that does not fit in a word, as `mulDiv` works it out from the two
// halves. It gives x, y and z.
bool product_is_long_division(const Expr *expr, const Expr *parts[3]);

// The same for a plain quotient of a product that did not wrap, unless the compiler's own checks guard them.
bool product_is_divided(const Expr *expr, const Expr *parts[3]);

// True for a step that only serves to tell if a product fits in a word: its remainder by WORD_MAX, from which the high
// half follows, or `x * y / x == y` outside the compiler's own checks.
bool product_tests_width(const Expr *expr);
