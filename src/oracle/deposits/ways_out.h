// The calls by which a user might get a position back, made up from the ABI and from how it entered.
#pragma once

#include "oracle/deposits/position.h"

typedef VECTOR(Call) WaysOut;

// Adds those for the present state. One whose amount is a view's answer has that as its recipe too, and comes early.
void ways_out_list(WaysOut *ways, Arena *arena, Sandbox *sandbox, const Position *position);
