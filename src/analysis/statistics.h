#pragma once

#include "dlperf/model.h"

typedef ARRAY(const Scope *) ScopeList;

/* sorted[floor(n * percent / 100)], as in MLPerf LoadGen; UNKNOWN for no values. Sorts them. */
int64_t percentile(TimeArray *values, int percent);
/* Quickselect, from `low` to `high` inclusive: leaves nothing larger before `rank`, and nothing smaller
 * after. */
int64_t select_rank(int64_t *values, ptrdiff_t low, ptrdiff_t high, ptrdiff_t rank);

/* A list for each network or loop. Free the lists and the array. */
ScopeList *group_by_owner(const ScopeArray *scopes, size_t owners);
/* From the first scope's start to the end of the last one's GPU work, over those of one owner or, for
 * NO_ID, of all. False if there are none. */
bool find_working_window(const ScopeArray *scopes, uint32_t owner, int64_t *start, int64_t *end);

/* These recompute every figure from the given calls or iterations, which are in id order. */
void network_sum_up(Network *network, const ScopeList *calls);
void loop_sum_up(Loop *loop, const ScopeList *iterations);
