/* The workload's own pauses. They save the cost of ranges here; all else is left out at import. */
#pragma once

#include <stdbool.h>

extern _Atomic bool collection_is_paused;

/* They do not nest: the first resume ends any number of pauses. It also starts --profiler-api. */
void collection_pause(void);
void collection_resume(void);
/* A pause that no resume ends. */
void collection_detach(void);
/* For a forked child, which may never call resume. */
void pause_forget(void);
