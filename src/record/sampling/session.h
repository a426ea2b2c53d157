/* Follows the kernel's records of a workload, and logs its samples and its use of the machine. */
#pragma once

#include "record/sampling/perf_ring.h"
#include "record/sampling/stack.h"

typedef struct {
    SampleLog *log;
    Modules modules;
    Workload workload;
    StackBuilder stacks;
} Session;

/* Nothing from before `first_time` is logged. The session must not move. */
void session_init(Session *session, SampleLog *log, const char *spool, size_t processors, int64_t first_time);
/* See perf_rings_drain. */
void session_drain(Session *session, const PerfRings *rings, int64_t until);
bool session_has_python(const Session *session);
void session_finish(Session *session);
