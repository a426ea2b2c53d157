/* A limit on one figure of a result, such as "p90 < 5ms". */
#pragma once

#include "base/error.h"
#include "base/units.h"

/* Samples a second, nanoseconds, bytes and ratios. */
typedef enum {
    METRIC_THROUGHPUT,
    METRIC_MEAN,
    METRIC_MIN,
    METRIC_MAX,
    METRIC_P50,
    METRIC_P90,
    METRIC_P99,
    METRIC_SPEEDUP,
    METRIC_HOST_MEMORY,
    METRIC_DEVICE_MEMORY,
    METRIC_UTILIZATION,
    METRIC_COUNT
} Metric;

typedef struct {
    const char *text;
    Metric metric;
    bool below, or_equal;
    double limit;
    size_t line; /* of the plan */
} Budget;

/* Keeps a pointer to `text`. */
bool budget_parse(Budget *budget, const char *text, Error *error);
/* An unknown value, which is NaN, meets no budget. */
bool budget_is_met(const Budget *budget, double value);
Figure format_metric(Metric metric, double value);
