/* The capture window: the one stretch of time that this process records. Each process finds its own, so
 * that one rank cannot cut another short. Times are on the monotonic clock. */
#pragma once

#include "dlperf/spool.h"

#include <stdbool.h>

typedef struct {
    bool limited;       /* false if everything is recorded */
    int64_t start, end; /* SPOOL_NEVER until known; they only ever move earlier */
} Window;

extern Window capture_window;

static inline int64_t window_start(void) {
    return __atomic_load_n(&capture_window.start, __ATOMIC_ACQUIRE);
}

static inline int64_t window_end(void) {
    return __atomic_load_n(&capture_window.end, __ATOMIC_ACQUIRE);
}

static inline bool window_holds(int64_t time) {
    return time >= window_start() && time < window_end();
}

void window_follow_plan(void);
void window_note_in(SpoolProcess *header);

void window_profiler_started(void);
void window_profiler_stopped(void);
/* For outermost iterations. If the first returns true, call the second when that iteration has ended. */
bool window_iteration_begins(void);
void window_iteration_ended(void);
