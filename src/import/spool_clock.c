#include "import/spool_clock.h"

/* The kernel slews a clock by at most 1 part in 2000; a faster change is a step. */
enum { SMALLEST_STEP_NS = 10000, FASTEST_DRIFT = 1000 };

static bool is_time(int64_t time) {
    return time > 0 && time < SPOOL_TIME_LIMIT;
}

static int64_t offset_of(const SpoolClockPair *pair) {
    return pair->time - pair->cupti_time;
}

static int by_time(const void *left, const void *right) {
    return COMPARE(((const SpoolClockPair *)left)->time, ((const SpoolClockPair *)right)->time);
}

void spool_clock_add(SpoolClock *clock, const SpoolClockPair *pair) {
    if (is_time(pair->time) && is_time(pair->cupti_time) && pair->uncertainty >= 0 &&
        pair->uncertainty < INT32_MAX)
        array_push(&clock->pairs, *pair);
}

int64_t spool_clock_finish(SpoolClock *clock) {
    array_sort(&clock->pairs, by_time);
    for (size_t i = 0; i < clock->pairs.count; i++) {
        SpoolClockPair *pair = &clock->pairs.items[i];
        int64_t change = i ? offset_of(pair) - offset_of(pair - 1) : 0;
        if (i && llabs(change) <= 2 * pair->uncertainty)
            pair->time -= change; /* only noise: one offset keeps durations exact */
        else if (!i || llabs(change) > SMALLEST_STEP_NS + (pair->time - pair[-1].time) / FASTEST_DRIFT)
            array_push(&clock->stretches, (uint32_t)i);
    }
    return clock->stretches.count ? (int64_t)clock->stretches.count - 1 : 0;
}

static size_t stretch_end(const SpoolClock *clock, size_t stretch) {
    return stretch + 1 < clock->stretches.count ? clock->stretches.items[stretch + 1] : clock->pairs.count;
}

static int64_t convert_in(const SpoolClock *clock, size_t stretch, int64_t cupti_time) {
    const SpoolClockPair *before = &clock->pairs.items[clock->stretches.items[stretch]];
    const SpoolClockPair *after = &clock->pairs.items[stretch_end(clock, stretch) - 1];
    if (cupti_time <= before->cupti_time)
        return cupti_time + offset_of(before);
    if (cupti_time >= after->cupti_time)
        return cupti_time + offset_of(after);
    while (after - before > 1) {
        const SpoolClockPair *middle = before + (after - before) / 2;
        *(middle->cupti_time <= cupti_time ? &before : &after) = middle;
    }
    __int128 drift = (__int128)(offset_of(after) - offset_of(before)) * (cupti_time - before->cupti_time);
    return cupti_time + offset_of(before) + (int64_t)(drift / (after->cupti_time - before->cupti_time));
}

/* How far a time lies outside the period in which the stretch may have held: from the pair before it to the
 * pair after it. The first reaches back, and the last on, only as far as no other fits. */
static int64_t misfit(const SpoolClock *clock, size_t stretch, int64_t time) {
    size_t first = clock->stretches.items[stretch], end = stretch_end(clock, stretch);
    int64_t from = clock->pairs.items[first ? first - 1 : 0].time;
    int64_t to = clock->pairs.items[MIN(end, clock->pairs.count - 1)].time;
    return time < from ? from - time : MAX(time - to, 0);
}

bool spool_clock_convert(SpoolClock *clock, int64_t cupti_time, int64_t *time) {
    if (!clock->stretches.count || !is_time(cupti_time))
        return false;
    /* Records come roughly in order, so the search starts at the stretch that served last. */
    int64_t least = INT64_MAX;
    for (size_t i = 0, from = clock->last_stretch; i < clock->stretches.count && least; i++) {
        size_t stretch = (from + i) % clock->stretches.count;
        int64_t converted = convert_in(clock, stretch, cupti_time);
        int64_t distance = misfit(clock, stretch, CLAMP(converted, 0, SPOOL_TIME_LIMIT));
        if (distance < least) {
            least = distance;
            *time = converted;
            clock->last_stretch = stretch;
        }
    }
    return true;
}

void spool_clock_free(SpoolClock *clock) {
    array_free(&clock->pairs);
    array_free(&clock->stretches);
}
