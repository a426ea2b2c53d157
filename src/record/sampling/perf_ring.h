/* Reads the kernel's ring buffers, one for each CPU, as one stream in time order. */
#pragma once

#include "base/array.h"

#include <linux/perf_event.h>
#include <stdbool.h>

typedef struct {
    struct perf_event_mmap_page *control;
    const uint8_t *data;
    size_t size; /* a power of two */
} PerfRing;

typedef ARRAY(PerfRing) PerfRings;

/* The record is whole, 8-byte aligned, and valid during the call. */
typedef void PerfVisitor(void *context, uint32_t ring, int64_t time, const struct perf_event_header *record);

/* Visits the records up to `until`, which must have been read from the clock before the call. Whatever one
 * of them depends on, such as a mapping made on another CPU, is then in its ring already. */
void perf_rings_drain(const PerfRings *rings, int64_t until, PerfVisitor *visit, void *context);
