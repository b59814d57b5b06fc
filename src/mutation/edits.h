// The source's side of each kind of fault. Every edit gives code that compiles, and that does what the patch does.
// It has no replacement if the phrase is not of the form for that fault.
#pragma once

#include "analysis/source/phrase.h"
#include "mutation/fault.h"

// The phrase's operation, if it is an expression; else one without a symbol.
Operation edit_operation(Phrase phrase);

// < and <=, > and >=, == and != change places, and so do + and -, and * and /.
SourceEdit edit_operator(Operation operation);

// True if that leaves what the code does as it was, as it does in `a < b ? a : b`.
bool edit_is_equivalent(Operation comparison);

// A division that rounds up.
SourceEdit edit_division(Arena *arena, Operation operation);

// Rounding.Floor and Rounding.Ceil change places, and so do Down and Up.
SourceEdit edit_rounding_mode(Phrase phrase);

// A call of mulDivDown becomes one of mulDivUp, and likewise for any such pair. `name` is the function's.
SourceEdit edit_rounding_call(Arena *arena, Phrase call, Token name);

// A `require` that always passes, or an `if` that never leads to its `revert`. The condition is still worked out.
SourceEdit edit_check(Arena *arena, Phrase phrase);

// The value is worked out, and not stored.
SourceEdit edit_write(Arena *arena, Phrase phrase);

// A statement that is one call goes, if its arguments have no effects.
SourceEdit edit_call(Phrase phrase);

// The modifier goes from the function's heading, if it is there once.
SourceEdit edit_modifier(const Body *function, const Body *modifier);

// How many statements of the modifier do more than declare a variable. 0 unless the function's body runs in any case.
size_t edit_count_statements(const Body *modifier);
