/* Uses a fixed amount of the thread's CPU time, however loaded the machine is. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t thread_cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline __attribute__((always_inline)) void burn(int64_t ms) {
    volatile uint64_t state = 1;
    for (int64_t left = ms * 1000000, before = thread_cpu_ns(), now; left > 0; before = now) {
        for (int i = 0; i < 100000; i++)
            state = state * 3 + 1; /* the hot line */
        now = thread_cpu_ns();
        /* A virtual machine that stalls may charge the stall to the thread, with no samples to match. */
        left -= now - before < 2000000 ? now - before : 2000000;
    }
}
