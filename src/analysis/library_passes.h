/* A program with no annotations has no iterations to count positions in. But its library calls repeat, and
 * each repetition is one pass through its network. A zeroed one is ready. */
#pragma once

#include "analysis/meaning.h"

typedef struct {
    uint32_t track_end; /* the event after the last of the thread that was searched */
    IdArray starts;     /* the first call of each pass */
    size_t begun;       /* how many of them have been reached */
} LibraryPasses;

/* The first call of the pass that an event is in; NO_ID if none. Events must be asked for in order. */
uint32_t library_pass_of(LibraryPasses *passes, Meanings *meanings, uint32_t event);
void library_passes_free(LibraryPasses *passes);
