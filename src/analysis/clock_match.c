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
        match = (ClockMatch){.offset_ns = percentile(&gaps, 50), .pairs = gaps.count, .lag = lag};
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

static bool fits_about_as_well(ClockMatch match, ClockMatch best) {
    return match.pairs && match.spread_ns / 4 <= best.spread_ns;
}

/* The steps of a job repeat, so a wrong lag can fit too. It must fit far better to beat a nearer one. */
static bool fits_better(ClockMatch match, ClockMatch best) {
    if (!match.pairs || !best.pairs)
        return match.pairs;
    return llabs(match.offset_ns) < llabs(best.offset_ns) ? fits_about_as_well(match, best)
                                                          : !fits_about_as_well(best, match);
}

/* Different steps fit one lag about as well as the next. That leaves only the clocks to choose between two
 * such lags, and they cannot if the offset is over half the distance between them. */
static bool is_arbitrary(const ClockMatch *matches, size_t count, ClockMatch best) {
    for (size_t i = 0; i < count; i++)
        if (matches[i].lag != best.lag && fits_about_as_well(matches[i], best) &&
            llabs(matches[i].offset_ns - best.offset_ns) / 2 < llabs(best.offset_ns) - best.spread_ns)
            return true;
    return false;
}

ClockMatch match_clocks(const Collectives *reference, const Collectives *other, StepsRecorded steps) {
    ClockMatch best = {0}, matches[2 * (2 * FURTHEST_LAG + 1)];
    if (!reference->count || !other->count || steps == STEPS_APART)
        return best;
    const int64_t centres[] = {lag_by_time(reference, other), 0};
    size_t count = 0;
    for (size_t i = 0; i < LENGTH(centres); i++) {
        for (int64_t lag = centres[i] - FURTHEST_LAG; lag <= centres[i] + FURTHEST_LAG; lag++, count++) {
            matches[count] = match_at(reference, other, lag, TRIAL_PAIRS);
            if (fits_better(matches[count], best))
                best = matches[count];
        }
    }
    if (steps == STEPS_SAME && reference->count == other->count) {
        ClockMatch in_order = match_at(reference, other, 0, INT64_MAX);
        if (fits_about_as_well(in_order, best))
            return in_order;
    }
    if (!best.pairs || is_arbitrary(matches, count, best))
        return (ClockMatch){0};
    return match_at(reference, other, best.lag, INT64_MAX);
}
