/* Opens perf events on the calling thread that start when a child of it calls exec. They follow every thread
 * and child of that program, and never count the caller. */
#pragma once

#include "base/error.h"
#include "dlperf/samples.h"
#include "record/sampling/perf_ring.h"

/* PERF_SAMPLE_TID and _TIME, which begin a sample and end every other record. */
typedef struct {
    uint32_t pid, tid;
    int64_t time;
} PerfOrigin;

/* The registers that each sample holds, in the kernel's order. */
#if defined(__aarch64__)
#define SAMPLED_REGISTERS ((UINT64_C(1) << 33) - 1)
#else
#define SAMPLED_REGISTERS UINT64_C(0xff01ff)
#endif

enum { SAMPLED_STACK_BYTES = 32 << 10 };

typedef struct {
    ARRAY(int) descriptors; /* one for each CPU, since an inherited event cannot share a ring */
    PerfRings rings;
    int hardware[HARDWARE_COUNT]; /* -1 where the machine has none */
    bool has_kernel_time;
} PerfEvents;

/* The error says how to allow them. Close them either way. */
bool perf_events_open(PerfEvents *events, int64_t period_ns, Error *error);
void perf_events_stop_sampling(const PerfEvents *events);
void perf_events_read_hardware(const PerfEvents *events, int64_t counts[HARDWARE_COUNT]);
void perf_events_close(PerfEvents *events);
