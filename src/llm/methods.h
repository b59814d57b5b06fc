// The three ways to use a model, in seeds.c, scores.c and agents.c.
#pragma once

#include "llm/llm_session.h"

// A piece of each method's work. False once it has no more to do.
bool seeds_step(LlmSession *session);
bool scores_step(LlmSession *session);
bool agents_step(LlmSession *session);
