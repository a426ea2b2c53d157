/* Converts CUPTI's times to the monotonic clock, piece by piece between the pairs that the collector
 * logged. CUPTI's clock is usually the wall clock, which can be set while a job runs. A zeroed one is empty.
 */
#pragma once

#include "base/array.h"
#include "dlperf/spool.h"

#include <stdbool.h>

/* Times from here up are damage. Below it, no sum of three overflows. */
#define SPOOL_TIME_LIMIT ((int64_t)3 << 60)

typedef struct {
    ARRAY(SpoolClockPair) pairs;
    IdArray stretches; /* the first pair of each run of pairs with no step in between */
    size_t last_stretch;
} SpoolClock;

void spool_clock_add(SpoolClock *clock, const SpoolClockPair *pair);
/* Call once, after the last pair. Returns how many times CUPTI's clock jumped. */
int64_t spool_clock_finish(SpoolClock *clock);
/* False if there are no pairs or the time is no time at all. */
bool spool_clock_convert(SpoolClock *clock, int64_t cupti_time, int64_t *time);
void spool_clock_free(SpoolClock *clock);
