/* The launcher's file, which all the processes of a run share. */
#pragma once

#include "dlperf/spool.h"

#include <stdbool.h>
#include <stddef.h>

/* If the file cannot be mapped, the run has no limits. */
void run_file_map(const char *folder);
const SpoolRun *run_file(void);
/* False once the run's spool would exceed its size limit. */
bool run_file_claim(size_t bytes);
