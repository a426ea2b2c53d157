/* Puts the machines of one job on one clock. */
#pragma once

#include "analysis/rules.h"
#include "trace/trace.h"

/* Takes a trace that is not yet finished. Compares each machine's clock with the lowest rank's, moves its
 * events if the two plainly differ, and notes the outcome in its processes. */
void align_clocks(Trace *trace, const Rules *rules);
