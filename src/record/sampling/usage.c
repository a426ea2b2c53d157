/* CPU use and concurrency come from context switches, so they are exact. Memory and I/O come from /proc. */
#include "record/sampling/workload.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void log_counter(Workload *workload, uint32_t thread, CounterKind kind, int64_t time, int64_t value,
                        int64_t *written) {
    if (value == *written || workload->tick_end < workload->first_logged)
        return;
    *written = value;
    sample_log_add(
        workload->log,
        (SpoolEntry){
            .kind = ENTRY_COUNTER, .variety = kind, .thread = thread, .amount = value, .value = time},
        NULL);
}

static bool read_text(const char *path, char *text, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, size - 1);
    close(file);
    text[MAX(length, 0)] = '\0';
    return length > 0;
}

/* By thread, because a process's own figures jump by those of each child that it reaps. */
static void read_traffic(LiveThread *thread) {
    static const char *const fields[] = {"rchar:", "wchar:"};
    char path[64], text[256];
    snprintf(path, sizeof path, "/proc/%u/task/%u/io", thread->process->pid, thread->tid);
    if (!read_text(path, text, sizeof text))
        return;
    for (size_t i = 0; i < LENGTH(fields); i++) {
        const char *field = strstr(text, fields[i]);
        int64_t total = field ? strtoll(field + strlen(fields[i]), NULL, 10) : 0;
        thread->process->moved[i] += MAX(total - thread->moved[i], 0);
        thread->moved[i] = total;
    }
}

static void log_process(Workload *workload, LiveProcess *process) {
    enum { PERIOD_NS = TICKS_BETWEEN_READINGS * USAGE_TICK_NS };
    char path[64], text[256];
    snprintf(path, sizeof path, "/proc/%u/statm", process->pid);
    const char *resident = process->has_run && read_text(path, text, sizeof text) ? strchr(text, ' ') : NULL;
    if (resident)
        log_counter(workload, process->main_thread, COUNTER_RESIDENT, workload->now,
                    strtoll(resident, NULL, 10) * sysconf(_SC_PAGESIZE), &process->written[0]);
    for (int i = 0; i < 2; i++) {
        log_counter(workload, process->main_thread, COUNTER_READ_RATE + i, workload->now - PERIOD_NS,
                    process->moved[i] * (1000000000 / PERIOD_NS), &process->written[1 + i]);
        process->moved[i] = 0;
    }
    process->has_run = false;
}

static void take_readings(Workload *workload) {
    array_each (thread, &workload->threads) {
        if ((*thread)->has_run)
            read_traffic(*thread);
        (*thread)->process->has_run |= (*thread)->has_run;
        (*thread)->has_run = false;
    }
    array_each (process, &workload->processes)
        log_process(workload, *process);
}

static void charge(const Workload *workload, Processor *processor) {
    if (processor->thread) {
        processor->thread->busy_ns += workload->now - processor->since;
        processor->thread->has_run = true;
    }
    processor->since = workload->now;
}

static void log_use(Workload *workload, LiveThread *thread) {
    int64_t percent = (thread->busy_ns * 100 + USAGE_TICK_NS / 2) / USAGE_TICK_NS;
    log_counter(workload, thread->id, COUNTER_CPU_USE, workload->tick_end - USAGE_TICK_NS, MIN(percent, 100),
                &thread->written_use);
    thread->busy_ns = 0;
}

static void log_concurrency(Workload *workload) {
    for (uint32_t running = 0; running < workload->concurrency.count; running++) {
        int64_t *ns = &workload->concurrency.items[running];
        if (*ns && workload->tick_end >= workload->first_logged)
            sample_log_add(workload->log,
                           (SpoolEntry){.kind = ENTRY_CONCURRENCY,
                                        .threads_running = running,
                                        .amount = *ns,
                                        .value = workload->now},
                           NULL);
        *ns = 0;
    }
}

static void pass_time(Workload *workload, int64_t time) {
    if (workload->threads.count)
        workload->concurrency.items[workload->running] += time - workload->now;
    workload->now = time;
}

void workload_advance(Workload *workload, int64_t time) {
    if (!workload->tick_end) {
        workload->now = time;
        workload->tick_end = time + USAGE_TICK_NS;
    }
    for (; workload->tick_end <= time; workload->tick_end += USAGE_TICK_NS) {
        pass_time(workload, workload->tick_end);
        array_each (processor, &workload->processors)
            charge(workload, processor);
        array_each (thread, &workload->threads)
            log_use(workload, *thread);
        log_concurrency(workload);
        if (++workload->ticks % TICKS_BETWEEN_READINGS == 0)
            take_readings(workload);
    }
    pass_time(workload, MAX(time, workload->now));
}

static void take_off_processors(Workload *workload, const LiveThread *thread) {
    array_each (processor, &workload->processors) {
        if (processor->thread == thread) {
            charge(workload, processor);
            processor->thread = NULL;
            workload->running--;
        }
    }
}

void workload_switch(Workload *workload, uint32_t processor, LiveThread *thread) {
    Processor *own = &workload->processors.items[processor];
    if (own->thread == thread)
        return;
    if (thread)
        take_off_processors(workload, thread); /* in case its switch away was lost */
    charge(workload, own);
    workload->running += (thread != NULL) - (own->thread != NULL);
    own->thread = thread;
}

void workload_settle(Workload *workload, LiveThread *thread) {
    LiveProcess *process = thread->process;
    take_off_processors(workload, thread);
    log_use(workload, thread);
    log_counter(workload, thread->id, COUNTER_CPU_USE, workload->tick_end, 0, &thread->written_use);
    if (process->threads)
        return;
    log_concurrency(workload);
    for (int i = 0; i < (int)LENGTH(process->written); i++)
        log_counter(workload, process->main_thread, COUNTER_RESIDENT + i, workload->now, 0,
                    &process->written[i]);
}
