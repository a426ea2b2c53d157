/* Samples the workload into its spool folder. It is a thread of the launcher and not a process like the
 * sensors' poller, because many systems let only an ancestor read an interpreter's memory. */
#pragma once

#include "record/spool_folder.h"

enum { DEFAULT_SAMPLE_HZ = 249, HIGHEST_SAMPLE_HZ = 10000 };

typedef struct Sampler Sampler;

/* The workload must be the next process that this thread starts: the kernel may hand the first child to call
 * exec the caller's own events, which later children then inherit switched off. NULL if `hz` is 0, or after
 * telling the user why nothing can be sampled. The other calls accept NULL. */
Sampler *sampler_prepare(const SpoolFolder *folder, int64_t hz);
void sampler_start(Sampler *sampler);
/* Takes the last records, and frees the sampler. */
void sampler_stop(Sampler *sampler);
