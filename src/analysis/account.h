/* The time account: each nanosecond of a device goes to the first GpuPart that is running. */
#pragma once

#include "dlperf/model.h"

/* A GPU operation, a CUDA call, or a piece of an account. */
typedef struct {
    int64_t start, end;
    uint32_t part, device;
} Span;

typedef ARRAY(Span) SpanArray;

int span_by_start(const void *left, const void *right);
int span_by_device_and_start(const void *left, const void *right);

/* Appends the disjoint busy pieces of operations that are sorted by start. */
void account_pieces(const Span *operations, size_t count, SpanArray *pieces);
/* Linear in the pieces. */
Account account_between(const SpanArray *pieces, int64_t start, int64_t end);

/* One device's pieces, indexed so that any window's busy time costs two binary searches. */
typedef struct {
    SpanArray pieces;
    int64_t *busy_before; /* per piece */
} DeviceAccount;

/* Sorts the operations. */
void device_account_init(DeviceAccount *account, SpanArray *operations);
int64_t device_busy_between(const DeviceAccount *account, int64_t start, int64_t end);
void device_account_free(DeviceAccount *account);

static inline int64_t overlap(int64_t start, int64_t end, int64_t other_start, int64_t other_end) {
    return MAX(MIN(end, other_end) - MAX(start, other_start), 0);
}
