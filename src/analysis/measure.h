/* Works out a Measure from the events that belong to a stretch of host time. */
#pragma once

#include "analysis/account.h"

/* Zero it, add the events, and finish. It can then be used again without new allocations. */
typedef struct {
    SpanArray operations, api_calls, leaf_layers, pieces;
    int64_t kernels;
    int64_t gpu_start, gpu_end; /* of the last measure */
} Measurer;

/* Host events must all be from one thread. `device` is ignored for them. */
void measurer_add(Measurer *measurer, int64_t start, int64_t end, const Label *label, uint32_t device);
/* `accounts`, by device, reveal queueing and other work. Pass NULL if the operations are all there are. */
Measure measurer_finish(Measurer *measurer, int64_t start, int64_t end, const DeviceAccount *accounts);
void measurer_free(Measurer *measurer);
