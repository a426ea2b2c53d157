#include "core/window.h"

#include "core/collector.h"
#include "core/process_file.h"
#include "core/run_file.h"

Window capture_window = {.end = SPOOL_NEVER};

static int64_t delay_over;
static _Atomic bool profiler_started;
static _Atomic int64_t iterations_ended;

static void move_earlier(int64_t *time, int64_t to) {
    int64_t known = __atomic_load_n(time, __ATOMIC_RELAXED);
    while (to < known &&
           !__atomic_compare_exchange_n(time, &known, to, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
}

void window_note_in(SpoolProcess *header) {
    if (!header)
        return;
    move_earlier(&header->window_end, window_end());
    move_earlier(&header->window_start, window_start());
}

static void open_at(int64_t time) {
    if (run_file()->plan.duration_ns)
        move_earlier(&capture_window.end, time + run_file()->plan.duration_ns);
    move_earlier(&capture_window.start, time);
}

static void open_now(void) {
    if (window_start() != SPOOL_NEVER)
        return;
    open_at(now_ns());
    window_note_in(process_file_header());
}

static void close_now(void) {
    move_earlier(&capture_window.end, now_ns() + 1);
    window_note_in(process_file_header());
}

void window_follow_plan(void) {
    const SpoolRun *run = run_file();
    capture_window.limited = spool_plan_has_window(&run->plan);
    if (!capture_window.limited)
        return;
    /* Through the wall clock, as the launcher may be on another machine. */
    int64_t run_start = run->header.wall_ns - read_clock(CLOCK_REALTIME) + now_ns();
    delay_over = run_start + run->plan.delay_ns;
    capture_window.start = SPOOL_NEVER;
    if (!run->plan.profiler_api && !run->plan.iterations)
        open_at(delay_over);
}

void window_profiler_started(void) {
    if (now_ns() < delay_over)
        return;
    profiler_started = true;
    if (!run_file()->plan.iterations)
        open_now();
}

void window_profiler_stopped(void) {
    if (profiler_started)
        close_now();
}

bool window_iteration_begins(void) {
    const SpoolPlan *plan = &run_file()->plan;
    int64_t now = now_ns();
    if (!plan->iterations || now < delay_over || now >= window_end() ||
        (plan->profiler_api && !profiler_started))
        return false;
    open_now();
    return true;
}

void window_iteration_ended(void) {
    if (++iterations_ended == run_file()->plan.iterations)
        close_now();
}
