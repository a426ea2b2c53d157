/* A collective ends at nearly the same moment on all its ranks, whenever each of them joined it. So the
 * differences between the recorded ends show how far apart two clocks are. */
#pragma once

#include "dlperf/model.h"

typedef struct {
    int64_t end;
    StringId name;
} Collective;

typedef ARRAY(Collective) Collectives;

typedef struct {
    int64_t offset_ns; /* the median of how far the other clock is ahead */
    int64_t spread_ns; /* nine pairs in ten are this close to the median */
    size_t pairs;      /* 0 if the two have too little in common, or may be different steps */
    int64_t lag;       /* how many places later the other has a collective */
} ClockMatch;

/* What the two sides' step numbers say. */
typedef enum { STEPS_UNKNOWN, STEPS_SAME, STEPS_APART } StepsRecorded;

int collective_by_end(const void *left, const void *right);
/* Both are sorted by end. Either may have begun or stopped recording a few collectives before the other. */
ClockMatch match_clocks(const Collectives *reference, const Collectives *other, StepsRecorded steps);
