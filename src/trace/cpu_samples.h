/* The CPU samples of a trace. */
#pragma once

#include "dlperf/samples.h"

typedef struct {
    Sampling sampling;
    Pool functions, frames;
    ARRAY(SampledThread) threads;
    ARRAY(StackSample) samples; /* once finished: by thread, then time */
    ARRAY(Concurrency) concurrency;
} CpuSamples;

void cpu_samples_free(CpuSamples *cpu);
/* Finds or adds. */
uint32_t cpu_samples_frame(CpuSamples *cpu, uint32_t caller, Function function, uint32_t line, bool inlined);
void cpu_samples_add_concurrency(CpuSamples *cpu, Concurrency level);
/* Widens a period to hold every sample. */
void cpu_samples_extent(const CpuSamples *cpu, int64_t *first, int64_t *last);
void cpu_samples_finish(CpuSamples *cpu, int64_t origin);
