// The start of each prompt about a harness: the code and docs, the set-up, and the harness as it stands.
#pragma once

#include "llm/harness/reading.h"

const char *briefing_text(Arena *arena, const Harness *harness, const Reading *reading);
