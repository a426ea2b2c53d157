/* The steps of a comparison. */
#pragma once

#include "dlperf/compare.h"
#include "store/scope_times.h"

/* What the runs of one side add up to. */
typedef struct {
    Samples host_times, network_times; /* the second also waits for the GPU work */
    int64_t units, left_out;           /* units count each process; samples are means over processes */
    double host_ns, gpu_ns, account[GPU_PART_COUNT];
} Measured;

/* As trtexec's profile has: the layers' times over many inferences, and no events for them. */
static inline bool has_only_totals(const Profile *profile) {
    return profile_catalog(profile)->run.stated_layers == STATED_WITH_TIMES;
}

/* Adds one run, and returns the totals of what it measured. `owner` is the loop or the network. */
Totals measure_run(Measured *measured, Profile *profile, Unit unit, uint32_t owner, bool by_gpu_time);

/* The layers and operations of some scopes of one owner, and of those nested in them. With
 * `by_gpu_time` it can be much quicker, but the layers' CPU times are not to be used. */
Totals totals_of_scopes(Profile *profile, ScopeKind kind, const ScopeTimes *scopes, size_t id_count,
                        bool by_gpu_time);
Totals stored_totals(Profile *profile, const Focus *focus);

/* Gathers rows by name in a comparison's levels. Amounts are sums until they are finished. */
typedef struct {
    Comparison *comparison;
    Pool keys[LEVEL_COUNT];
} Matcher;

void matcher_add(Matcher *matcher, int side, Profile *profile, const Totals *totals, bool whole_run);
/* Divides the sums, joins names that differ by a counter, ranks the rows, and frees the matcher. */
void matcher_finish(Matcher *matcher, const int64_t units[SIDE_COUNT], const int64_t runs[SIDE_COUNT]);
/* The least, over the two sides, of the share of time in rows that both have. */
double matched_share(const Differences *rows);
