// A function's bounds, found by varying calls of it that succeeded.
#pragma once

#include "harness/write/binder.h"
#include "harness/write/bounds.h"
#include "harness/write/examples.h"

// From the first of the examples, with the help of those like it. It removes all that the result covers. The runner is
// left after the harness's opening, and the result is in the harness's arena.
CallBounds inference_run(Binder *binder, Runner *runner, Examples *examples);
