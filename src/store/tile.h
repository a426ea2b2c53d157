/* A tile is TILE_BUCKETS slices of 2^level ns of one lane, starting at a multiple of its own width. */
#pragma once

#include "dlperf/model.h"

enum { TILE_SHIFT = 8, TILE_BUCKETS = 1 << TILE_SHIFT, TILE_MOST_ROWS = 256 };

typedef struct {
    int64_t start, end;
    uint32_t label;
} Interval;

/* Consecutive events that share a slice, and so share one at every higher level. */
typedef struct {
    Interval longest; /* the first of them, if several are as long */
    int64_t busy;
    uint32_t events;
} Cluster;

typedef struct {
    int64_t start;
    int level;
    struct {
        int64_t busy, largest, largest_start;
        uint32_t label, events;
    } slices[TILE_BUCKETS];
} TileBuilder;

static inline int64_t tile_start(int level, int64_t position) {
    return position << (level + TILE_SHIFT);
}

/* At the top one bucket holds the whole profile, which is enough for a screen of any width. */
static inline int top_level(int64_t duration_ns) {
    return 64 - __builtin_clzll((uint64_t)duration_ns | 1);
}

void tile_begin(TileBuilder *builder, int level, int64_t position);
/* Events must not overlap each other. Those outside the tile are ignored. */
void tile_add(TileBuilder *builder, int64_t start, int64_t end, uint32_t label);
/* The same for clusters of lower levels, in order of start. Joins those that share a slice here, in place,
 * and returns how many are left. */
size_t tile_add_clusters(TileBuilder *builder, Cluster *clusters, size_t count);
void tile_finish(const TileBuilder *builder, Bucket buckets[TILE_BUCKETS]);
