#include "dlperf/noise.h"

#include <math.h>

enum { BLOCKS_IN_A_RUN = 20 };

const char *const verdict_names[] = {"not distinguishable", "faster", "slower"};

void samples_end_run(Samples *samples) {
    if (samples->times.count > (samples->run_ends.count ? *array_last(&samples->run_ends) : 0))
        array_push(&samples->run_ends, samples->times.count);
}

void samples_free(Samples *samples) {
    array_free(&samples->times);
    array_free(&samples->run_ends);
}

/* P(|T| < sqrt(freedom) * tan(angle)), which is a finite series for whole degrees of freedom. */
static double t_within(double angle, int64_t freedom) {
    double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;
    for (int64_t power = freedom % 2; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double critical_t(int64_t freedom) {
    double low = 0, high = M_PI_2;
    for (int step = 0; step < 50; step++) {
        double middle = (low + high) / 2;
        *(t_within(middle, freedom) * 100 < CONFIDENCE_PERCENT ? &low : &high) = middle;
    }
    return sqrt((double)freedom) * tan(low);
}

Estimate estimate_mean(const Samples *samples) {
    size_t count = samples->times.count, runs = samples->run_ends.count;
    Estimate estimate = {.count = (int64_t)count, .runs = (int64_t)runs};
    __int128 total = 0;
    array_each (time, &samples->times)
        total += *time;
    estimate.mean = count ? (double)total / (double)count : 0;
    if (count < 2)
        return estimate;

    /* Each group counts by its size, so runs may differ in length. */
    size_t groups = runs > 1 ? runs : MIN(count, BLOCKS_IN_A_RUN);
    double squares = 0, group_squares = 0;
    for (size_t group = 0, i = 0; group < groups; group++) {
        size_t end = runs > 1 ? samples->run_ends.items[group] : count * (group + 1) / groups;
        double excess = 0;
        for (; i < end; i++) {
            double distance = (double)samples->times.items[i] - estimate.mean;
            excess += distance;
            squares += distance * distance;
        }
        group_squares += excess * excess;
    }
    estimate.deviation = sqrt(squares / (double)(count - 1));
    estimate.error = sqrt(group_squares * (double)groups / (double)(groups - 1)) / (double)count;
    estimate.freedom = (int64_t)groups - 1;
    return estimate;
}

double estimate_margin(const Estimate *estimate) {
    return critical_t(estimate->freedom) * estimate->error;
}

/* One run cannot show how much runs differ, so it is taken to vary as those of the other side do. */
static Estimate with_run_noise(Estimate own, const Estimate *other) {
    double between_runs = other->error * sqrt((double)other->runs);
    if (own.runs == 1 && other->runs > 1 && (between_runs > own.error || !own.freedom)) {
        own.error = between_runs;
        own.freedom = other->freedom;
    }
    return own;
}

Change estimate_change(const Estimate *before, const Estimate *after) {
    Estimate a = with_run_noise(*before, after), b = with_run_noise(*after, before);
    Change change = {.ratio = (b.mean - a.mean) / a.mean, .noise_known = a.freedom && b.freedom};
    if (!change.noise_known)
        return change;
    double u = a.error * a.error, v = b.error * b.error;
    if (u + v > 0) {
        double freedom = (u + v) * (u + v) / (u * u / (double)a.freedom + v * v / (double)b.freedom);
        /* A borrowed error is no new evidence. */
        if (a.error != before->error || b.error != after->error)
            freedom = (double)MIN(a.freedom, b.freedom);
        change.margin = critical_t((int64_t)(freedom + 1e-9)) * sqrt(u + v) / a.mean;
    }
    if (fabs(change.ratio) > change.margin)
        change.verdict = change.ratio > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
    return change;
}
