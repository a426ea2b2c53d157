/* Which CPU samples were taken while the GPU was idle. */
#pragma once

#include "analysis/analysis.h"

/* One for each sample, to be freed. For a process that uses GPUs, all of its own were idle; for any other,
 * such as a data loader's worker, at least one of the profile's was. */
bool *find_idle_samples(const Analysis *analysis);
