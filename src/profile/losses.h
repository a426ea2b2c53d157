#pragma once

#include "dlperf/profile.h"

/* The anomaly's message if GPU work ran that the profile lacks, so that its times may be too short; or NULL.
 */
const char *lost_gpu_work(Profile *profile);
