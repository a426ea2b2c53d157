#include "bench/figures.h"

#include "analysis/statistics.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Fractions of the mean. */
#define HIGH_DEVIATION 0.10
#define WIDE_MARGIN 0.05

void case_end_run(Case *own, const Plan *plan) {
    size_t inner = (size_t)plan->inner_iterations.value;
    for (size_t sample = (size_t)plan->warmup.value; sample < own->calls.count / inner; sample++) {
        __int128 sum = 0;
        for (size_t call = 0; call < inner; call++)
            sum += own->calls.items[sample * inner + call];
        array_push(&own->samples.times, (int64_t)((sum + inner / 2) / inner));
    }
    samples_end_run(&own->samples);
    own->calls.count = 0;
}

static TimeArray copy_of(const TimeArray *times) {
    TimeArray copy = {0};
    array_each (time, times)
        array_push(&copy, *time);
    return copy;
}

static void warn_of_doubts(Case *own, const Plan *plan) {
    const Estimate *time = &own->time;
    if (!time->freedom)
        case_warn(own, "noise is unknown with one sample; raise the iterations");
    else if (time->deviation > HIGH_DEVIATION * time->mean ||
             estimate_margin(time) > WIDE_MARGIN * time->mean)
        case_warn(own,
                  "noise is high: the standard deviation is %s of the mean, and the mean may be off by %s",
                  format_percent(time->deviation / time->mean, 0).text,
                  format_percent(estimate_margin(time) / time->mean, 0).text);
    /* Up to here, sorted[floor(n * p)] is the last sample. */
    if (time->count <= 100)
        case_warn(own, "too few samples for %s: with %" PRId64 ", %s the maximum",
                  time->count <= 10 ? "p90 and p99" : "p99", time->count,
                  time->count <= 10 ? "both are" : "it is");
    if (plan->mode == MODE_SINGLE_STREAM && plan->inner_iterations.value > 1)
        case_warn(own,
                  "each sample is a mean of %" PRId64 " calls, which hides slow ones from the percentiles",
                  plan->inner_iterations.value);
}

static void sum_up_case(Case *own, const Plan *plan) {
    if (case_has_failed(own)) {
        samples_free(&own->samples);
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            own->metrics[metric] = NAN;
        return;
    }
    own->time = estimate_mean(&own->samples);
    if (own->utilization_count)
        own->metrics[METRIC_UTILIZATION] = own->utilization_sum / (double)own->utilization_count;
    if (!own->time.count)
        return;
    TimeArray sorted = copy_of(&own->samples.times);
    own->metrics[METRIC_P50] = (double)percentile(&sorted, 50);
    own->metrics[METRIC_P90] = (double)percentile(&sorted, 90);
    own->metrics[METRIC_P99] = (double)percentile(&sorted, 99);
    own->metrics[METRIC_MIN] = (double)percentile(&sorted, 0);
    own->metrics[METRIC_MAX] = (double)percentile(&sorted, 100);
    array_free(&sorted);
    own->metrics[METRIC_MEAN] = own->time.mean;
    if (own->time.mean > 0)
        own->metrics[METRIC_THROUGHPUT] = (double)own->batch_size * 1e9 / own->time.mean;
    warn_of_doubts(own, plan);
}

void bench_sum_up(Bench *bench) {
    const Plan *plan = bench->plan;
    array_each (own, &bench->cases)
        sum_up_case(own, plan);
    Metric headline = plan->mode == MODE_OFFLINE ? METRIC_MEAN : METRIC_P90;
    for (size_t i = 0; i < bench->cases.count; i++) {
        Case *own = &bench->cases.items[i];
        const Case *baseline = own - i % plan->configurations.count + plan->baseline;
        if (!(own->metrics[headline] > 0 && baseline->metrics[headline] > 0))
            continue;
        own->metrics[METRIC_SPEEDUP] = baseline->metrics[headline] / own->metrics[headline];
        own->has_baseline = own != baseline;
        own->against_baseline = estimate_change(&baseline->time, &own->time);
        if (own->against_baseline.verdict != VERDICT_SAME && plan->repeats.value == 1 &&
            !case_times_processes(own))
            case_warn(own,
                      "the verdict rests on one process of each, and processes differ; raise the repeats");
    }
}

int64_t case_phase_ns(const Case *own, size_t phase) {
    TimeArray totals = copy_of(&own->phases[phase].totals);
    int64_t median = case_has_failed(own) ? UNKNOWN : percentile(&totals, 50);
    array_free(&totals);
    return median;
}

/* One direction of the grid of cases. */
typedef struct {
    const char *name;
    size_t stride, size;
    size_t parameter; /* of the matrix, if it is neither the configuration nor the batch size */
} Axis;

static const char *axis_value(const Bench *bench, const Axis *axis, size_t index, Arena *arena) {
    const Case *own = &bench->cases.items[index * axis->stride];
    if (!strcmp(axis->name, "config"))
        return own->configuration->name.text;
    if (strcmp(axis->name, "batch_size") != 0)
        return case_parameter(bench->plan, own, axis->parameter);
    Figure size = format_count(own->batch_size);
    return arena_copy(arena, size.text, strlen(size.text));
}

/* Only lines of the grid that have the phase at every value count, so the means are of the same things. */
static void add_contrast(Contrasts *contrasts, const Bench *bench, size_t phase, const Axis *axis,
                         Arena *arena) {
    double *sums = memory_new(axis->size, sizeof *sums);
    size_t lines = 0, slowest = 0, fastest = axis->size - 1;
    for (size_t first = 0; axis->size > 1 && axis->stride && first < bench->cases.count; first++) {
        bool whole = first / axis->stride % axis->size == 0;
        for (size_t i = 0; whole && i < axis->size; i++)
            whole = case_phase_ns(&bench->cases.items[first + i * axis->stride], phase) > 0;
        for (size_t i = 0; whole && i < axis->size; i++)
            sums[i] += log((double)case_phase_ns(&bench->cases.items[first + i * axis->stride], phase));
        lines += whole;
    }
    for (size_t i = 0; i < axis->size; i++) {
        slowest = sums[i] > sums[slowest] ? i : slowest;
        fastest = sums[i] < sums[fastest] ? i : fastest;
    }
    if (lines)
        array_push(contrasts, (Contrast){phase, axis->name, axis_value(bench, axis, slowest, arena),
                                         axis_value(bench, axis, fastest, arena),
                                         exp((sums[slowest] - sums[fastest]) / (double)lines), lines});
    free(sums);
}

static int largest_first(const void *left, const void *right) {
    const Contrast *a = left, *b = right;
    if (a->ratio != b->ratio)
        return COMPARE(b->ratio, a->ratio);
    return a->phase != b->phase ? COMPARE(a->phase, b->phase) : strcmp(a->parameter, b->parameter);
}

Contrasts bench_contrasts(const Bench *bench, Arena *arena) {
    const Plan *plan = bench->plan;
    Contrasts contrasts = {0};
    for (size_t phase = 0; phase < plan->phases.count; phase++) {
        Axis axis = {"config", 1, plan->configurations.count, 0};
        add_contrast(&contrasts, bench, phase, &axis, arena);
        axis = (Axis){"batch_size", axis.size, plan->batch_sizes.count, 0};
        add_contrast(&contrasts, bench, phase, &axis, arena);
        for (size_t i = plan->matrix.count; i--;) {
            const Parameter *parameter = &plan->matrix.items[i];
            axis = (Axis){parameter->name.text, axis.stride * axis.size, parameter->values.count, i};
            add_contrast(&contrasts, bench, phase, &axis, arena);
        }
    }
    array_sort(&contrasts, largest_first);
    return contrasts;
}
