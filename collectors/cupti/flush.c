#include "cupti/flush.h"

#include "core/collector.h"
#include "core/writer.h"
#include "cupti/selection.h"
#include "cupti/takeover.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { PERIOD_NS = 100000000, PATIENCE_AT_EXIT_S = 10, CLOCK_READS = 16 };

static const Cupti *cupti;
static SpoolCupti *status;
static _Atomic pid_t owner; /* in a forked child CUPTI's locks may be held for ever */

static pthread_t timer_thread;
static bool has_timer, stopping;
static pthread_mutex_t timer_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t timer_wake;

static void count_failure(void) {
    __atomic_fetch_add(&status->flush_failures, 1, __ATOMIC_RELAXED);
}

/* Launches are joined to ranges by time, so keep the tightest of several bracketed reads. Handing CUPTI our
 * own clock would be simpler, but zeroes kernel times in CUDA 12.6 to 13.0. */
static void log_clock_pair(void) {
    SpoolClockPair best = {.uncertainty = INT64_MAX};
    for (int i = 0; i < CLOCK_READS; i++) {
        uint64_t cupti_time = 0;
        int64_t before = now_ns();
        CUptiResult result = cupti->GetTimestamp(&cupti_time);
        int64_t half = (now_ns() - before + 1) / 2;
        if (result == CUPTI_SUCCESS && half < best.uncertainty)
            best = (SpoolClockPair){
                .time = before + half, .cupti_time = (int64_t)cupti_time, .uncertainty = half};
    }
    if (!best.time)
        return;
    static _Atomic bool has_logged;
    selection_note_clocks(&best);
    if (!atomic_exchange(&has_logged, true) || selection_is_near((uint64_t)best.cupti_time))
        writer_append(SPOOL_CLOCK_PAIR, &best, sizeof best, NULL);
}

static void flush(uint32_t flags) {
    log_clock_pair();
    if (cupti->ActivityFlushAll(flags) != CUPTI_SUCCESS)
        count_failure();
}

void flush_now(void) {
    if (getpid() == owner)
        flush(0);
}

/* False once the process is exiting. */
static bool wait_for_tick(void) {
    int64_t due = now_ns() + PERIOD_NS;
    struct timespec deadline = {due / 1000000000, due % 1000000000};
    pthread_mutex_lock(&timer_lock);
    while (!stopping && !pthread_cond_timedwait(&timer_wake, &timer_lock, &deadline))
        continue;
    bool go_on = !stopping;
    pthread_mutex_unlock(&timer_lock);
    return go_on;
}

/* CUPTI's own periodic flush leaves part-filled buffers behind. */
static void *flush_periodically(void *unused) {
    pthread_setname_np(pthread_self(), "dlperf-flush");
    while (wait_for_tick())
        flush(0);
    return unused;
}

static bool start_timer(void) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&timer_wake, &attributes);
    pthread_condattr_destroy(&attributes);

    sigset_t all, previous; /* the workload's signals must go to its own threads */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int failure = pthread_create(&timer_thread, NULL, flush_periodically, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return !failure;
}

/* False if the thread is stuck inside CUPTI, where another flush would join it. */
static bool stop_timer(void) {
    pthread_mutex_lock(&timer_lock);
    stopping = true;
    pthread_cond_signal(&timer_wake);
    pthread_mutex_unlock(&timer_lock);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_AT_EXIT_S;
    return !pthread_timedjoin_np(timer_thread, NULL, &deadline);
}

/* Calls neither CUDA, whose context may be gone, nor CUPTI's disable and finalise, which can deadlock. */
static void flush_at_exit(void) {
    if (getpid() != owner)
        return;
    int saved_errno = errno;
    if (!has_timer || stop_timer()) {
        bool was_due = takeover_record_is_due(); /* other threads may still be making calls */
        flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
        status->taken_over = was_due && takeover_record_is_due() && !status->refusal &&
                             !__atomic_load_n(&status->flush_failures, __ATOMIC_RELAXED);
    } else {
        count_failure();
    }
    errno = saved_errno;
}

void flush_start(const Cupti *library, SpoolCupti *spool_status) {
    cupti = library;
    status = spool_status;
    owner = getpid();
    log_clock_pair();
    has_timer = start_timer();
    if (atexit(flush_at_exit) || !has_timer)
        count_failure();
}
