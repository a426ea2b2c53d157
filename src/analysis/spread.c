/* Percentiles and histograms in linear time, since every event passes through here at import. */
#include "analysis/distributions.h"
#include "analysis/statistics.h"

#include <math.h>

bool histogram_is_logarithmic(const Statistic *statistic) {
    return statistic->max_ns / 8 > statistic->min_ns;
}

static double scaled(bool logarithmic, int64_t ns) {
    return logarithmic ? log2((double)MAX(ns, 1)) : (double)ns;
}

typedef struct {
    bool logarithmic;
    double low, bins_per_unit;
} Scale;

static Scale scale_of(const Statistic *statistic) {
    bool logarithmic = histogram_is_logarithmic(statistic);
    double low = scaled(logarithmic, statistic->min_ns), high = scaled(logarithmic, statistic->max_ns);
    return (Scale){logarithmic, low, high > low ? HISTOGRAM_BINS / (high - low) : 0};
}

static int bin_on(Scale scale, int64_t ns) {
    double bin = (scaled(scale.logarithmic, ns) - scale.low) * scale.bins_per_unit;
    return (int)CLAMP(bin, 0, HISTOGRAM_BINS - 1);
}

int histogram_bin(const Statistic *statistic, int64_t ns) {
    return bin_on(scale_of(statistic), ns);
}

/* Where there are many durations most come again, so their logarithms are remembered. */
static void fill_histogram(Statistic *statistic, const TimeArray *values) {
    enum { REMEMBERED = 256 };
    Scale scale = scale_of(statistic);
    int64_t known[REMEMBERED] = {0};
    uint8_t bins[REMEMBERED] = {(uint8_t)bin_on(scale, 0)};
    array_each (value, values) {
        size_t slot = (uint64_t)*value * 0x9e3779b97f4a7c15U >> 56;
        if (known[slot] != *value) {
            known[slot] = *value;
            bins[slot] = (uint8_t)bin_on(scale, *value);
        }
        statistic->histogram[bins[slot]]++;
    }
}

void describe_values(Statistic *statistic, TimeArray *values) {
    ptrdiff_t count = (ptrdiff_t)values->count, last = count - 1;
    statistic->calls = count;
    statistic->min_ns = statistic->max_ns = values->items[0];
    array_each (value, values) {
        statistic->min_ns = MIN(statistic->min_ns, *value);
        statistic->max_ns = MAX(statistic->max_ns, *value);
    }
    fill_histogram(statistic, values);
    statistic->median_ns = select_rank(values->items, 0, last, count / 2);
    statistic->p90_ns = select_rank(values->items, count / 2, last, count * 90 / 100);
    statistic->p99_ns = select_rank(values->items, count * 90 / 100, last, count * 99 / 100);
}
