/* CPU samples, as they pass from import through the store. They refer to nothing else in a profile but its
 * strings: a thread is matched to its track by host, pid and thread id. Enum values are stored. */
#pragma once

#include "dlperf/model.h"

enum { MOST_PROCESSORS = 1 << 13 };

/* A marker stands for code that has no name: "[kernel]", "[unknown callers]". */
typedef enum { FUNCTION_NATIVE, FUNCTION_PYTHON, FUNCTION_MARKER, FUNCTION_KIND_COUNT } FunctionKind;

/* Interned by its bytes. */
typedef struct {
    StringId name;
    StringId file, library; /* paths, or 0 */
    uint32_t kind;
} Function;

/* A stack is its innermost frame. A caller's id is below its callee's. Interned by its bytes. */
typedef struct {
    uint32_t caller; /* NO_ID for the outermost */
    uint32_t function;
    uint32_t line; /* in the function's file; 0 if unknown */
    uint32_t inlined;
} StackFrame;

typedef struct {
    StackFrame frame;
    int64_t samples; /* of the whole profile, in which it is the innermost */
} CountedFrame;

typedef struct {
    int64_t pid, number;
    StringId name, host;
    int64_t samples;
} SampledThread;

typedef struct {
    int64_t time;
    uint32_t thread, frame;
} StackSample;

typedef enum {
    HARDWARE_CYCLES,
    HARDWARE_INSTRUCTIONS,
    HARDWARE_CACHE_REFERENCES,
    HARDWARE_CACHE_MISSES,
    HARDWARE_BRANCHES,
    HARDWARE_BRANCH_MISSES,
    HARDWARE_COUNT
} HardwareEvent;

typedef struct {
    int64_t period_ns; /* the CPU time that a sample stands for; 0 if nothing was sampled */
    int64_t samples, lost;
    int64_t hardware[HARDWARE_COUNT]; /* over the whole run; 0 where the machine does not count it */
    uint32_t has_kernel_time;
} Sampling;

/* The time for which exactly this many threads were on a CPU. */
typedef struct {
    int64_t threads, ns;
} Concurrency;

/* Negative where either event was not counted. */
static inline double hardware_ratio(const Sampling *sampling, HardwareEvent part, HardwareEvent whole) {
    const int64_t *counts = sampling->hardware;
    return counts[part] > 0 && counts[whole] > 0 ? (double)counts[part] / (double)counts[whole] : -1;
}

static inline bool thread_is_of(const SampledThread *thread, const Process *process) {
    return thread->pid == process->pid && thread->host == process->host;
}
