#include "record/sampling/workload.h"

#include <stdio.h>
#include <string.h>

void workload_init(Workload *workload, SampleLog *log, size_t processors) {
    *workload = (Workload){.log = log};
    while (workload->processors.count < processors)
        array_push(&workload->processors, (Processor){0});
    while (workload->concurrency.count <= processors)
        array_push(&workload->concurrency, 0);
}

void workload_free(Workload *workload) {
    while (workload->threads.count)
        workload_end_thread(workload, *array_last(&workload->threads));
    array_free(&workload->threads);
    array_free(&workload->processes);
    array_free(&workload->processors);
    array_free(&workload->concurrency);
}

static int thread_against_tid(const void *thread, const void *tid) {
    return COMPARE((*(LiveThread *const *)thread)->tid, *(const uint32_t *)tid);
}

LiveThread *workload_find(const Workload *workload, uint32_t tid) {
    size_t place = array_count_before(&workload->threads, &tid, thread_against_tid);
    LiveThread *const *threads = workload->threads.items;
    return place < workload->threads.count && threads[place]->tid == tid ? threads[place] : NULL;
}

static LiveProcess *find_or_add_process(Workload *workload, uint32_t pid, const LiveThread *parent) {
    array_each (process, &workload->processes)
        if ((*process)->pid == pid)
            return *process;
    LiveProcess *process = memory_new(1, sizeof *process);
    *process = (LiveProcess){.pid = pid, .main_thread = workload->thread_count, .may_lack_mappings = true};
    if (parent) {
        array_each (mapping, &parent->process->space)
            array_push(&process->space, *mapping);
        process->interpreter = parent->process->interpreter;
        process->may_lack_mappings = parent->process->may_lack_mappings;
    }
    array_push(&workload->processes, process);
    return process;
}

LiveThread *workload_thread(Workload *workload, uint32_t pid, uint32_t tid, const LiveThread *parent) {
    LiveThread *thread = workload_find(workload, tid);
    if (thread)
        return thread;
    thread = memory_new(1, sizeof *thread);
    thread->process = find_or_add_process(workload, pid, parent);
    thread->process->threads++;
    thread->tid = tid;
    thread->id = workload->thread_count++;
    size_t place = array_count_before(&workload->threads, &tid, thread_against_tid);
    array_push(&workload->threads, thread);
    LiveThread **slot = &workload->threads.items[place];
    memmove(slot + 1, slot, (workload->threads.count - 1 - place) * sizeof *slot);
    *slot = thread;
    workload_rename(workload, thread, parent ? parent->name : "");
    return thread;
}

void workload_rename(Workload *workload, LiveThread *thread, const char *name) {
    snprintf(thread->name, sizeof thread->name, "%.15s", name);
    sample_log_add(
        workload->log,
        (SpoolEntry){
            .kind = ENTRY_THREAD, .thread = thread->id, .pid = thread->process->pid, .number = thread->tid},
        thread->name);
}

void workload_end_thread(Workload *workload, LiveThread *thread) {
    LiveProcess *process = thread->process;
    process->threads--;
    workload_settle(workload, thread);
    size_t place = array_count_before(&workload->threads, &thread->tid, thread_against_tid);
    LiveThread **slot = &workload->threads.items[place];
    memmove(slot, slot + 1, (--workload->threads.count - place) * sizeof *slot);
    free(thread);
    if (process->threads)
        return;
    for (size_t i = 0; i < workload->processes.count; i++)
        if (workload->processes.items[i] == process)
            workload->processes.items[i] = workload->processes.items[--workload->processes.count];
    array_free(&process->space);
    free(process);
}
