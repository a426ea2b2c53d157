/* Runs a check in a child process, since loading a driver's library can crash or hang its caller. */
#pragma once

#include "base/error.h"

/* Either way, `finding` says what was found; on failure, also what to do. */
typedef bool Probe(const void *context, Error *finding);

typedef enum { PROBE_PASSED, PROBE_FAILED, PROBE_CRASHED, PROBE_HUNG } ProbeOutcome;

/* For a crash or a hang, `finding` says only that. */
ProbeOutcome probe_run(Probe *probe, const void *context, unsigned patience_s, Error *finding);
