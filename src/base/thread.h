// Threads with a stack of a chosen size.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"

MUST_USE bool thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *context, Error *error);

// The same, and waits for it to end.
MUST_USE bool thread_run(size_t stack_size, void *(*run)(void *), void *context, Error *error);

// Sleeps. False, within a few milliseconds, once the flag, which may be null, is set.
bool thread_wait(double seconds, const atomic_bool *stop);
