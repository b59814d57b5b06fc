// Random walks: fresh calls, one after another, from wherever the runner is.
#pragma once

#include "search/searcher.h"

// Makes up to this many calls, and stops early at the subject's depth.
void walk(Search *search, size_t steps);
