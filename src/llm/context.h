// What every prompt starts with: the code, the functions with their static facts, the actors and the deployment.
#pragma once

#include "llm/excerpt.h"

// At most about `room` bytes, most of them about the focus. Without source, it is made from the ABI and the bytecode.
const char *context_of(Arena *arena, const Archive *archive, Sequence deployments, Choices focus, size_t room);
