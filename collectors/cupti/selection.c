#include "cupti/selection.h"

#include "core/collector.h"
#include "core/process_file.h"
#include "core/run_file.h"
#include "core/window.h"

#define CLOCK_ERROR_NS INT64_C(1000000)
#define LONGEST_QUEUE_NS INT64_C(60000000000)
#define NO_CALL (-1)

static _Atomic uint64_t to_monotonic;
static _Atomic int64_t late_call = NO_CALL; /* the correlation id of some call made after the window */

void selection_note_clocks(const SpoolClockPair *pair) {
    to_monotonic = (uint64_t)pair->time - (uint64_t)pair->cupti_time;
}

/* A record with no time is judged by when it arrives. */
static int64_t monotonic(uint64_t time) {
    return time ? (int64_t)((time + to_monotonic) & INT64_MAX >> 1) : now_ns();
}

bool selection_is_near(uint64_t time) {
    return !capture_window.limited || (monotonic(time) + CLOCK_ERROR_NS >= window_start() &&
                                       monotonic(time) - LONGEST_QUEUE_NS < window_end());
}

static bool selection_is_not_past(uint64_t time) {
    return !capture_window.limited || monotonic(time) - CLOCK_ERROR_NS < window_end();
}

bool selection_keeps_allocation(uint64_t time) {
    if (!selection_is_not_past(time))
        return false;
    SpoolProcess *process = selection_is_near(time) ? NULL : process_file_header();
    return !process || spool_early_memory_fits(&run_file()->plan,
                                               __atomic_add_fetch(&process->cupti.early_memory_bytes,
                                                                  sizeof(SpoolMemory), __ATOMIC_RELAXED));
}

bool selection_keeps_call(uint64_t start, uint32_t correlation) {
    if (selection_is_not_past(start))
        return selection_is_near(start);
    if (start && correlation && late_call == NO_CALL)
        late_call = correlation;
    return false;
}

/* Ids rise with time, and wrap. */
bool selection_keeps_operation(uint64_t end, uint32_t correlation) {
    int64_t late = late_call;
    return selection_is_near(end) && (late == NO_CALL || (int32_t)(correlation - (uint32_t)late) < 0);
}
