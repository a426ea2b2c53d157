#pragma once

#include "bench/cases.h"
#include "dlperf/profile.h"

/* Adds the samples, phases and GPU figures of one recorded process, or fails the case. */
void case_read_profile(Case *own, const Plan *plan, Profile *profile);
