#include "record/sampling/sampler.h"

#include "base/progress.h"
#include "record/sampling/cut_files.h"
#include "record/sampling/perf_events.h"
#include "record/sampling/session.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SHARE_OF_SPOOL = 4, FLUSH_NS = 200000000 };

struct Sampler {
    SampleLog log;
    PerfEvents events;
    Session session;
    int64_t last_time;
    int stop_signal;
    pthread_t thread;
    bool has_thread;
    struct rlimit file_limit;
};

/* A window that waits for the program is known only at import, which trims to it. */
static int64_t last_time_wanted(const SpoolRun *run) {
    const SpoolPlan *plan = &run->plan;
    return plan->duration_ns && !plan->iterations && !plan->profiler_api
               ? run->header.start_ns + plan->delay_ns + plan->duration_ns
               : SPOOL_NEVER;
}

static void refuse(Sampler *sampler, const char *reason) {
    tell_user("the CPU is not sampled: %s", reason);
    snprintf(sampler->log.header.refusal, sizeof sampler->log.header.refusal, "%.511s", reason);
}

Sampler *sampler_prepare(const SpoolFolder *folder, int64_t hz) {
    if (!hz)
        return NULL;
    const SpoolRun *run = &folder->run;
    Sampler *sampler = memory_new(1, sizeof *sampler);
    if (!sample_log_open(&sampler->log, folder->path, run->plan.max_bytes / SHARE_OF_SPOOL)) {
        tell_user("the CPU is not sampled: %s: %s; point --spool-dir at a local folder with room",
                  folder->path, strerror(errno));
        free(sampler);
        return NULL;
    }
    int64_t period_ns = 1000000000 / hz;
    Error error;
    if (!perf_events_open(&sampler->events, period_ns, &error)) {
        refuse(sampler, error.message);
        perf_events_close(&sampler->events);
        sample_log_close(&sampler->log);
        free(sampler);
        return NULL;
    }
    sampler->log.header.period_ns = period_ns;
    sampler->log.header.has_kernel_time = sampler->events.has_kernel_time;
    sampler->last_time = last_time_wanted(run);
    session_init(&sampler->session, &sampler->log, folder->path, sampler->events.rings.count,
                 run->header.start_ns + run->plan.delay_ns);
    sample_log_flush(&sampler->log);
    getrlimit(RLIMIT_NOFILE, &sampler->file_limit);
    return sampler;
}

/* Native samples hold all that is needed, so they can wait until a ring is a quarter full. */
static struct timespec patience(const Sampler *sampler) {
    int64_t samples = (int64_t)(sampler->events.rings.items->size / SAMPLED_STACK_BYTES);
    return (struct timespec){.tv_nsec = MIN(samples * sampler->log.header.period_ns / 4, USAGE_TICK_NS)};
}

/* From Linux 6.12, a thread that asks for a short turn gets a busy CPU sooner. Earlier ones ignore it. */
static void ask_for_short_turns(void) {
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t turn_ns, deadline_ns, period_ns;
    } attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) || attributes.policy != SCHED_OTHER)
        return;
    attributes.turn_ns = 100000;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void *follow_workload(void *argument) {
    Sampler *sampler = argument;
    sigset_t all; /* SIGXFSZ among them, so that a write fails instead */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    cut_files_read_as_zeros();
    ask_for_short_turns();
    ARRAY(struct pollfd) watched = {0};
    array_push(&watched, (struct pollfd){sampler->stop_signal, POLLIN, 0});
    array_each (descriptor, &sampler->events.descriptors)
        array_push(&watched, (struct pollfd){*descriptor, POLLIN, 0});
    const struct timespec timeout = patience(sampler);
    int64_t now = 0;
    for (int64_t flushed = 0;
         !watched.items->revents && now < sampler->last_time && !sampler->log.header.stop_errno;) {
        ppoll(watched.items, session_has_python(&sampler->session) ? watched.count : 1, &timeout, NULL);
        now = monotonic_ns();
        session_drain(&sampler->session, &sampler->events.rings, MIN(now, sampler->last_time));
        if (now - flushed > FLUSH_NS) {
            sample_log_flush(&sampler->log);
            flushed = now;
        }
    }
    perf_events_stop_sampling(&sampler->events);
    session_finish(&sampler->session);
    cut_files_restore();
    sample_log_flush(&sampler->log);
    array_free(&watched);
    return NULL;
}

void sampler_start(Sampler *sampler) {
    if (!sampler)
        return;
    /* Each library of the workload stays open. It has its own limit by now. */
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){sampler->file_limit.rlim_max, sampler->file_limit.rlim_max});
    sampler->stop_signal = eventfd(0, EFD_CLOEXEC);
    sampler->has_thread =
        sampler->stop_signal >= 0 && !pthread_create(&sampler->thread, NULL, follow_workload, sampler);
    if (sampler->has_thread)
        return;
    refuse(sampler, "its thread could not be started; check the limits with ulimit -a");
    if (sampler->stop_signal >= 0)
        close(sampler->stop_signal);
}

void sampler_stop(Sampler *sampler) {
    if (!sampler)
        return;
    if (sampler->has_thread) {
        eventfd_write(sampler->stop_signal, 1);
        pthread_join(sampler->thread, NULL);
        close(sampler->stop_signal);
    } else {
        session_finish(&sampler->session);
    }
    perf_events_read_hardware(&sampler->events, sampler->log.header.hardware);
    perf_events_close(&sampler->events);
    sample_log_close(&sampler->log);
    setrlimit(RLIMIT_NOFILE, &sampler->file_limit);
    free(sampler);
}
