/* The ITT ranges that are open and need not nest. The program names them by ids of its own choosing, and
 * may end them on any thread. */
#pragma once

#include "itt/abi.h"

#include <stdbool.h>

typedef enum { SPAN_TASK, SPAN_REGION, SPAN_FRAME, SPAN_EVENT } SpanKind;

typedef struct {
    uint64_t range; /* from range_start */
    bool counts;    /* towards --iterations */
} Span;

/* A 64-bit hash, never 0. */
uint64_t span_key(SpanKind kind, const void *domain, IttId id);
/* The span to fill in. NULL if the key is open already, or if there is no room, which is counted. */
Span *span_open(uint64_t key);
/* False if the key is not open. */
bool span_close(uint64_t key, Span *closed);
