/* A seeded trace that is as awkward as real ones: overlapping kernels and ranges, empty events, bursts,
 * graph launches, missing launches and two devices. It is analysed, stored and opened again. */
#pragma once

#include "analysis/analysis.h"
#include "dlperf/profile.h"

typedef struct {
    uint64_t random;
    Trace trace;
    Analysis analysis;
    Profile *profile;
} RandomProfile;

/* `launches` sets its size. */
void random_profile_init(RandomProfile *subject, uint64_t seed, int launches);
/* Finishes, analyses and stores a trace that the caller filled instead. */
void random_profile_store(RandomProfile *subject);
void random_profile_free(RandomProfile *subject);
