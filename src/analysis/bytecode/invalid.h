// Tells a user's assert from the compiler's own checks, where both end in INVALID.
#pragma once

#include "evm/code.h"
#include "project/source.h"

// The span is that instruction's, and may be empty. `start` is the pc of the block before it, or of any earlier one.
bool invalid_is_assert(const Code *code, uint32_t start, uint32_t invalid, Span span);
