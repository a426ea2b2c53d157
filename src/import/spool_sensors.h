/* Reads the launcher's NVML readings into counters, and into spans where a GPU was throttled. */
#pragma once

#include "trace/trace.h"

typedef struct {
    int64_t to_wall_clock;
    int64_t start, end; /* of the recording's events; readings outside them are left out */
} SensorPeriod;

/* Only for the GPUs that the trace already has streams of. The file may be absent, cut or damaged. */
void sensors_read(const char *folder, Trace *trace, SensorPeriod period);
