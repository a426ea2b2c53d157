/* What a parallel launcher (mpirun, srun, torchrun) tells a `run` that it starts once for each rank. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* The rank of a process of the workload, by the environment that it was started with; or -1. */
int64_t launcher_rank_of(uint32_t pid);
/* Fills in %h (the host), %r (the rank, or 0 without one) and %%. NULL for any other use of %. */
char *launcher_expand(const char *pattern, Error *error);
/* Whether other ranks would save under the same name, and replace each other's profile. */
bool launcher_name_collides(const char *pattern);
