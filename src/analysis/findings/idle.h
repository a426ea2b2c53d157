/* A stretch of time with the reason that a device was idle in it, or that a thread launched nothing. */
#pragma once

#include "dlperf/findings.h"

typedef struct {
    int64_t start, end;
    uint32_t cause;
    uint32_t event; /* the host range or call to blame, or NO_ID */
} IdlePiece;

/* Sorted and disjoint. */
typedef ARRAY(IdlePiece) IdlePieces;

/* The first piece that ends after `time`, or the count. */
static inline size_t idle_piece_after(const IdlePieces *pieces, int64_t time) {
    size_t low = 0, high = pieces->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (pieces->items[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
