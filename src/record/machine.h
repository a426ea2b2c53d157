/* The probes of `doctor`: what recording needs from this machine. Run each through probe_run. */
#pragma once

#include "dlperf/spool.h"
#include "record/probe.h"

Probe probe_collector, probe_shapes, probe_driver, probe_gpus, probe_cudnn, probe_nvml, probe_perf_events;

/* Starts the collector as a job would, in a child process, and gives what it noted of CUPTI. False if the
 * collector never got that far. */
bool try_cupti(SpoolCupti *status, unsigned patience_s, Error *error);
