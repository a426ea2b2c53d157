/* Records ranges and marks. A domain is a handle from name_register, or NULL for the default one. */
#pragma once

#include "nvtx/open_ranges.h"

#include <stdbool.h>

/* Both return the range's depth in its thread and domain, from 0. A pop with nothing pushed gives -1. */
int range_push(const void *domain, Text name);
int range_pop(const void *domain);

/* Those of the calling thread. */
const OpenRanges *ranges_now_open(void);
/* Whether the calling thread has pushed an iteration, in a run with a capture window. */
bool ranges_have_iterations(void);

/* The id is never 0. */
uint64_t range_start(const void *domain, Text name);
void range_end(uint64_t id);
/* One that is over already. */
void range_add(const void *domain, Text name, int64_t start, int64_t end);

void range_mark(const void *domain, Text name);
