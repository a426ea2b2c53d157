#pragma once

#include "dlperf/model.h"

typedef ARRAY(const Scope *) ScopeList;

/* sorted[floor(n * percent / 100)], as in MLPerf LoadGen; UNKNOWN for no values. Sorts them. */
int64_t percentile(TimeArray *values, int percent);

/* These recompute every figure from the given calls or iterations, which are in id order. */
void network_sum_up(Network *network, const ScopeList *calls);
void loop_sum_up(Loop *loop, const ScopeList *iterations);
