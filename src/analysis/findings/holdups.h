/* The ranges and calls that keep a thread from launching. They are few, so a gap finds its own by one search.
 */
#pragma once

#include "analysis/findings/inquiry.h"

typedef struct {
    IdlePieces overhead;  /* the profiler's and the driver's work, which interrupts anything else */
    IdlePieces own;       /* where these nest, the outermost */
    IdlePieces blocking;  /* the calls among them that wait for the GPU */
    IdArray stream_waits; /* calls that make one stream wait for another */
} Holdups;

/* By track. */
Holdups *find_holdups(Inquiry *inquiry);
void holdups_free(Holdups *holdups, size_t tracks);
