/* How the durations of each kernel, call, copy, range and layer are spread, and the call tree. */
#pragma once

#include "dlperf/query.h"

typedef enum {
    GROUP_KERNELS,
    GROUP_API_CALLS,
    GROUP_COPIES,
    GROUP_RANGES,
    GROUP_LAYERS, /* a call's GPU time, with the layers inside it; with no GPU, its duration */
    GROUP_TREE,
    GROUP_COUNT
} StatisticGroup;

/* A group keeps this many of its largest rows. The tree gathers further paths under no name. */
enum { HISTOGRAM_BINS = 32, MOST_STATISTICS = 20000, DEEPEST_PATH = 200, MOST_INSTANCES = 200000 };

typedef struct {
    uint32_t group;
    StringId name;
    uint32_t layer, backward; /* of a layer's row */
    uint32_t depth;           /* in the tree, whose rows come in pre-order */
    int64_t calls, total_ns, self_ns, gpu_ns, bytes;
    int64_t min_ns, median_ns, p90_ns, p99_ns, max_ns;
    Place longest;
    int64_t histogram[HISTOGRAM_BINS];
} Statistic;

typedef ARRAY(Statistic) StatisticArray;

/* Bins are even from min_ns to max_ns, or even in the logarithm if those are far apart. */
bool histogram_is_logarithmic(const Statistic *statistic);
int histogram_bin(const Statistic *statistic, int64_t ns);

/* Of the events that start in [start, end), largest first. The tree also has the ranges that reach into that
 * time, and clips them. The whole profile's are stored; any other range is scanned, and can be interrupted.
 */
StatisticArray profile_statistics(Profile *profile, StatisticGroup group, int64_t start, int64_t end);

typedef struct {
    Place place;
    int64_t ns;
    uint32_t iteration;
} Instance;

typedef ARRAY(Instance) InstanceArray;

/* What one row counted, in time order: at most the MOST_INSTANCES longest. Always a scan. */
InstanceArray profile_instances(Profile *profile, const StatisticArray *rows, size_t row, int64_t start,
                                int64_t end);
