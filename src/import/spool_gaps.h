/* Says what a recording lacks, why, and what to do about it. A zeroed one is ready. */
#pragma once

#include "dlperf/spool.h"
#include "trace/trace.h"

typedef struct {
    int64_t gpu_operations;
    int64_t tracing, failed; /* processes in which CUPTI did and did not start */
    SpoolCupti first_failure;
    bool lost_records, no_driver;
} SpoolGaps;

/* Adds the anomalies that a process's header reports. Its texts must be terminated. */
void gaps_add_process(SpoolGaps *gaps, Trace *trace, const SpoolProcess *process);
/* Explains a lack of GPU operations, in the whole recording or in some of its processes. */
void gaps_finish(const SpoolGaps *gaps, Trace *trace);
