/* Says what a recording lacks, why, and what to do about it. A zeroed one is ready. */
#pragma once

#include "base/buffer.h"
#include "dlperf/spool.h"
#include "trace/trace.h"

typedef struct {
    int64_t events, gpu_operations;
    int64_t tracing, failed; /* processes in which CUPTI did and did not start */
    SpoolCupti first_failure;
    bool lost_records, reached_size_limit;
} SpoolGaps;

/* Why CUPTI is not tracing, and what to do. */
void gaps_explain_cupti(Buffer *sentence, const SpoolCupti *cupti);
/* Adds the anomalies that a process's header reports. Its texts must be terminated. */
void gaps_add_process(SpoolGaps *gaps, Trace *trace, const SpoolProcess *process);
/* Names the limits that the run had, and explains a lack of GPU operations in all or some of its processes.
 * `run` may be NULL. */
void gaps_finish(const SpoolGaps *gaps, Trace *trace, const SpoolRun *run);
