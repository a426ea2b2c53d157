/* The workload's live processes and threads, and the CPU time, memory and I/O that they use. */
#pragma once

#include "record/sampling/python_stack.h"

/* CPU use is added up over ticks, and memory and I/O are read every few. */
enum { USAGE_TICK_NS = 10000000, TICKS_BETWEEN_READINGS = 5 };

typedef struct {
    uint32_t pid;
    uint32_t main_thread; /* its number in the log */
    uint32_t threads;
    AddressSpace space;
    bool may_lack_mappings;
    bool rank_was_read; /* since its last exec */
    Interpreter interpreter;
    bool has_run;       /* since the last reading */
    int64_t moved[2];   /* bytes read and written since the last reading */
    int64_t written[3]; /* its counters, as last logged */
} LiveProcess;

/* The native callers of a thread's outermost Python frame, from its last whole stack. */
typedef struct {
    uint64_t anchor; /* of that Python frame; 0 until one is seen */
    uint32_t callers;
} PythonRoot;

typedef struct {
    uint32_t tid, id;
    LiveProcess *process;
    char name[16];
    uint64_t python_state;
    PythonRoot python_root;
    int64_t busy_ns, written_use;
    bool has_run;
    int64_t moved[2]; /* since it began, as last read */
} LiveThread;

typedef struct {
    LiveThread *thread; /* or NULL */
    int64_t since;
} Processor;

typedef struct {
    SampleLog *log;
    ARRAY(LiveThread *) threads; /* by tid */
    ARRAY(LiveProcess *) processes;
    uint32_t thread_count;
    ARRAY(Processor) processors;
    uint32_t running;
    TimeArray concurrency; /* in this tick, by the number running */
    int64_t now, tick_end, ticks;
    int64_t first_logged; /* ticks before this are not logged */
} Workload;

void workload_init(Workload *workload, SampleLog *log, size_t processors);
void workload_free(Workload *workload);

/* NULL if it is not alive. */
LiveThread *workload_find(const Workload *workload, uint32_t tid);
/* Finds or adds. A new one starts with its parent's name and mappings, if that is not NULL. */
LiveThread *workload_thread(Workload *workload, uint32_t pid, uint32_t tid, const LiveThread *parent);
void workload_rename(Workload *workload, LiveThread *thread, const char *name);
void workload_end_thread(Workload *workload, LiveThread *thread);

/* In usage.c. Logs the ticks that are over. Call it before any change. */
void workload_advance(Workload *workload, int64_t time);
/* From now on the processor runs this thread, or for NULL none of ours. */
void workload_switch(Workload *workload, uint32_t processor, LiveThread *thread);
/* Logs what a thread that is ending has used, and that it and perhaps its process use nothing more. */
void workload_settle(Workload *workload, LiveThread *thread);
