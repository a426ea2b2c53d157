/* Adds up the allocations of all processes into each device's memory in use. Times are the trace's. */
#pragma once

#include "trace/trace.h"

typedef struct {
    int64_t time;
    uint64_t address;
    int64_t bytes; /* as recorded, 0 for a release; once settled, the change */
    uint32_t device;
} MemoryChange;

typedef ARRAY(MemoryChange) MemoryChanges;

/* Moves one process's records to `all`. What it still holds at `end` is released then. */
void memory_changes_settle(MemoryChanges *process, int64_t end, MemoryChanges *all);
/* Only the level reached by `start` is kept of what came before, so the peak is that of the profile. */
void memory_changes_sample(MemoryChanges *all, Trace *trace, int64_t start, int64_t end);
