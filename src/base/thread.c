#include "base/thread.h"

#include "base/clock.h"

bool thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *context, Error *error) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    int failure = pthread_create(thread, &attributes, run, context);
    pthread_attr_destroy(&attributes);
    return !failure || FAIL(error, "cannot start a thread: %s", strerror(failure));
}

bool thread_run(size_t stack_size, void *(*run)(void *), void *context, Error *error) {
    pthread_t thread;
    return thread_start(&thread, stack_size, run, context, error) && pthread_join(thread, NULL) == 0;
}

bool thread_wait(double seconds, const atomic_bool *stop) {
    const double nap = 0.005;
    double end = clock_seconds() + seconds;
    while (!(stop && *stop)) {
        double left = end - clock_seconds();
        if (left <= 0) return true;
        nanosleep(&(struct timespec){.tv_nsec = (long)(MIN(left, nap) * 1e9)}, NULL);
    }
    return false;
}
