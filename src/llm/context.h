// What every prompt starts with: the code, the functions with their static facts, the actors and the deployment.
#pragma once

#include "llm/excerpt.h"
#include "llm/model.h"

// At most about `room` bytes, most of them about the focus. Without source, it is made from the ABI and the bytecode.
// It says what it had no room for.
const char *context_of(Arena *arena, Model *model, const Archive *archive, Sequence deployments, Choices focus,
                       size_t room);
