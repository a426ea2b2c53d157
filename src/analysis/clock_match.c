#include "analysis/clock_match.h"

#include "analysis/statistics.h"

enum { FEWEST_PAIRS = 3, TRIAL_PAIRS = 256, FURTHEST_LAG = 64 };

int collective_by_end(const void *left, const void *right) {
    const Collective *a = left, *b = right;
    return a->end != b->end ? COMPARE(a->end, b->end) : COMPARE(a->name, b->name);
}

/* Pairs reference[i] with other[i + lag], taking at most about `most` pairs, evenly spread. */
static ClockMatch match_at(const Collectives *reference, const Collectives *other, int64_t lag,
                           int64_t most) {
    int64_t first = MAX(0, -lag), end = MIN((int64_t)reference->count, (int64_t)other->count - lag),
            tried = 0;
    ClockMatch match = {0};
    if (2 * (end - first) <= (int64_t)MIN(reference->count, other->count))
        return match;
    TimeArray gaps = {0};
    for (int64_t i = first; i < end; i += 1 + (end - first) / most, tried++) {
        const Collective *ours = &reference->items[i], *theirs = &other->items[i + lag];
        int64_t gap;
        if (ours->name == theirs->name && !__builtin_sub_overflow(theirs->end, ours->end, &gap) &&
            gap > INT64_MIN / 2 && gap < INT64_MAX / 2)
            array_push(&gaps, gap);
    }
    if (gaps.count >= FEWEST_PAIRS && 4 * (int64_t)gaps.count >= 3 * tried) {
        match = (ClockMatch){.offset_ns = percentile(&gaps, 50), .pairs = gaps.count};
        array_each (gap, &gaps)
            *gap = llabs(*gap - match.offset_ns);
        match.spread_ns = percentile(&gaps, 90);
    }
    array_free(&gaps);
    return match;
}

/* The lag at which the two lists meet if both clocks are right. */
static int64_t lag_by_time(const Collectives *reference, const Collectives *other) {
    return (int64_t)array_count_before(other, reference->items, collective_by_end) -
           (int64_t)array_count_before(reference, other->items, collective_by_end);
}

/* The steps of a job repeat, so a wrong lag can fit too. It must fit far better to beat a nearer one. */
static bool fits_better(ClockMatch match, ClockMatch best) {
    if (!match.pairs || !best.pairs)
        return match.pairs;
    return llabs(match.offset_ns) < llabs(best.offset_ns) ? match.spread_ns / 4 <= best.spread_ns
                                                          : match.spread_ns < best.spread_ns / 4;
}

ClockMatch match_clocks(const Collectives *reference, const Collectives *other) {
    ClockMatch best = {0};
    if (!reference->count || !other->count)
        return best;
    const int64_t centres[] = {lag_by_time(reference, other), 0};
    int64_t best_lag = 0;
    for (size_t i = 0; i < LENGTH(centres); i++) {
        for (int64_t lag = centres[i] - FURTHEST_LAG; lag <= centres[i] + FURTHEST_LAG; lag++) {
            ClockMatch match = match_at(reference, other, lag, TRIAL_PAIRS);
            if (fits_better(match, best)) {
                best = match;
                best_lag = lag;
            }
        }
    }
    return best.pairs ? match_at(reference, other, best_lag, INT64_MAX) : best;
}
