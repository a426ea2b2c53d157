/* Adds events up into Statistics. Import feeds it the whole trace and a query feeds it stored events. */
#pragma once

#include "analysis/analysis.h"
#include "dlperf/statistics.h"

typedef struct {
    int64_t start, end, children_ns;
    int64_t gpu_ns; /* what a layer range or a CUDA call launched */
    int64_t bytes;
    const Label *label;
    uint32_t label_id, track, lane, iteration;
    StringId name;     /* the label's, but an iteration has its loop's */
    bool is_own_layer; /* an operation with no layer range around its launch */
    int64_t launch_start;
} Measured;

typedef struct Distributions Distributions;

enum { ALL_GROUPS = (1 << GROUP_COUNT) - 1 };

/* `groups` has a bit for each. */
Distributions *distributions_new(unsigned groups, bool has_gpu, int64_t start, int64_t end);
/* From here on, gathers only the instances of one row of an earlier result. */
void distributions_watch(Distributions *all, const StatisticArray *rows, size_t row);
/* Track by track, in time order, outer before inner. */
void distributions_add(Distributions *all, const Measured *event);
/* Each frees the distributions. */
StatisticArray distributions_finish(Distributions *all);
InstanceArray distributions_finish_watching(Distributions *all);

/* Fills the figures that follow from the values, which it reorders. There must be some. */
void describe_values(Statistic *statistic, TimeArray *values);
StatisticArray analysis_statistics(const Analysis *analysis);
