// What each part of the search cost and found, for --verbose.
#pragma once

#include "search/search.h"

void verbose_print(const Effort *effort);
