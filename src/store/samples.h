/* The stored CPU samples. */
#pragma once

#include "dlperf/hotspots.h"
#include "trace/trace.h"

typedef void SampleVisitor(void *context, int64_t time, uint32_t frame, bool gpu_idle);

/* Visits a thread's samples in [start, end), in time order. Their frames are below `frame_count`. */
void store_scan_samples(Profile *profile, uint32_t thread, int64_t start, int64_t end, size_t frame_count,
                        SampleVisitor *visit, void *context);
/* Appends the profile's sampled threads to the trace's, with their samples. */
void store_restore_samples(Profile *profile, Trace *trace);
