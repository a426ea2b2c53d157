/* Code under collectors/ runs inside the workload. It uses only libc, keeps errno, prints nothing and
 * installs no signal handler. When something fails it notes that in the spool and lets the workload go on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define ENTRY_POINT __attribute__((visibility("default")))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The address of a thread-local variable. In a shared library finding it takes a call, which compilers
 * repeat at each use unless they cannot see where the address came from. */
#define THREAD_LOCAL_ADDRESS(variable) \
    __extension__({ \
        __typeof__(variable) *address = &(variable); \
        __asm__ volatile("" : "+r"(address)); \
        address; \
    })

/* Prepares for threads and forks, once. False if the process is not being recorded. */
bool collector_start(void);

static inline int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline int64_t now_ns(void) {
    return read_clock(CLOCK_MONOTONIC);
}
