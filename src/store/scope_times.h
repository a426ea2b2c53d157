/* Just the times of calls or iterations, for a question about millions of them. */
#pragma once

#include "dlperf/query.h"

/* The fields are those of Scope and its Measure. */
typedef struct {
    uint32_t id, owner, number, last, unclosed, warmup;
    int64_t start, cpu_ns, network_ns, operations, gpu_ns, gpu[GPU_PART_COUNT];
} ScopeTime;

typedef ARRAY(ScopeTime) ScopeTimes;

/* All of them, by id. */
ScopeTimes store_scope_times(Profile *profile, ScopeKind kind);
