// The bound on an unsigned argument: the range in which calls succeed, and the view that tells where it ends.
#pragma once

#include "harness/write/binder.h"
#include "harness/write/bounds.h"
#include "harness/write/sample.h"

// The samples' runner is left anywhere.
void numbers_infer(Bound *bound, const Binder *binder, Samples samples, size_t leaf);

// By the parameter's name alone.
void numbers_guess(Bound *bound);
