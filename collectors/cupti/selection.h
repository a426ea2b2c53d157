/* Keeps CUPTI's records out of the spool while the capture window is shut. CUPTI itself stays on, since
 * turning it off can deadlock. This errs towards keeping: the importer, which has every record and clock
 * pair, makes the exact cut. Times are CUPTI's. */
#pragma once

#include "dlperf/spool.h"

#include <stdbool.h>

void selection_note_clocks(const SpoolClockPair *pair);
/* Whether the window is near enough for the records around this moment to matter. */
bool selection_is_near(uint64_t time);
/* The memory in use depends on allocations from however long before the window. */
bool selection_keeps_allocation(uint64_t time);
bool selection_keeps_call(uint64_t start, uint32_t correlation);
/* Work that was launched within the window is kept although it runs after it. */
bool selection_keeps_operation(uint64_t end, uint32_t correlation);
