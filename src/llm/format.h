// The sentences of a prompt that say how to write calls. They leave out the forms that no function here could take.
#pragma once

#include "llm/menu.h"
#include "llm/model.h"

// Of arguments, with their formulas.
const char *format_of_values(Arena *arena, Model *model, const Menu *menu);

// Of a whole sequence of at most that many calls, with its deployments.
const char *format_of_calls(Arena *arena, Model *model, const Menu *menu, size_t most);
