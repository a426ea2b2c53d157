/* Polls every GPU's power, clock, temperature and throttle reasons into the spool folder. It does so in a
 * process of its own, so that NVML can harm neither the workload nor the launcher. */
#pragma once

#include "record/spool_folder.h"

#include <sys/types.h>

/* The poller keeps the caller's blocked signals, and cannot outlive the caller. 0 if it did not start. */
pid_t sensors_start(const SpoolFolder *folder);
void sensors_stop(pid_t poller);
