#include "caps.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>

enum { MEMORY_CAP = 512 << 20, SECONDS_CAP = 10, SANITIZED_SECONDS_CAP = 60, EMULATED_SECONDS_CAP = 200 };

// Only the runtime of a sanitizer has this. Those need a vast address space.
void __sanitizer_print_stack_trace(void) __attribute__((weak)); // NOLINT

// The time is the processor's, so that waiting for a core does not count. The caps leave room for a slow one.
int caps_enter(void **state) {
    bool is_sanitized = __sanitizer_print_stack_trace;
    struct itimerval timer = {.it_value.tv_sec = is_sanitized ? SANITIZED_SECONDS_CAP : SECONDS_CAP};
    if (getenv("ASSAY_EMULATOR")) timer.it_value.tv_sec = EMULATED_SECONDS_CAP;
    if (!is_sanitized && setrlimit(RLIMIT_AS, &(struct rlimit){MEMORY_CAP, MEMORY_CAP})) return -1;
    return setitimer(ITIMER_PROF, &timer, NULL) ? -1 : workspace_enter(state);
}
