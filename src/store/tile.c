#include "store/tile.h"

void tile_begin(TileBuilder *builder, int level, int64_t position) {
    *builder = (TileBuilder){.start = tile_start(level, position), .level = level};
}

void tile_add(TileBuilder *builder, int64_t start, int64_t end, uint32_t label) {
    int64_t width = (int64_t)1 << builder->level;
    start -= builder->start;
    end -= builder->start;
    int64_t last_moment = MAX(start, end - 1); /* an empty event still marks its slice */
    if (last_moment < 0)
        return;
    int64_t last = MIN(last_moment >> builder->level, TILE_BUCKETS - 1);
    for (int64_t i = MAX(start, 0) >> builder->level; i <= last; i++) {
        int64_t inside = MIN(end, (i + 1) * width) - MAX(start, i * width);
        builder->slices[i].busy += inside;
        if (!builder->slices[i].events++ || inside > builder->slices[i].largest) {
            builder->slices[i].largest = inside;
            builder->slices[i].largest_start = start;
            builder->slices[i].label = label;
        }
    }
}

size_t tile_add_clusters(TileBuilder *builder, Cluster *clusters, size_t count) {
    size_t kept = 0;
    for (const Cluster *next = clusters, *end = clusters + count; next < end;) {
        Cluster joined = *next++;
        Interval *longest = &joined.longest;
        int64_t slice = MAX(longest->start - builder->start, 0) >> builder->level;
        int64_t slice_end = builder->start + ((slice + 1) << builder->level);
        bool is_inside = longest->start >= builder->start && longest->end < slice_end && slice < TILE_BUCKETS;
        for (; is_inside && next < end && next->longest.end < slice_end; next++) {
            joined.busy += next->busy;
            joined.events += next->events;
            if (next->longest.end - next->longest.start > longest->end - longest->start)
                *longest = next->longest;
        }
        tile_add(builder, longest->start, longest->end, longest->label);
        if (is_inside) {
            builder->slices[slice].busy += joined.busy - (longest->end - longest->start);
            builder->slices[slice].events += joined.events - 1;
        }
        clusters[kept++] = joined;
    }
    return kept;
}

static uint8_t share_of(int64_t ns, int level) {
    int64_t width = (int64_t)1 << level;
    return (uint8_t)MAX((MIN(ns, width) * FULL_SHARE + width / 2) >> level, 1);
}

void tile_finish(const TileBuilder *builder, Bucket buckets[TILE_BUCKETS]) {
    int64_t width = (int64_t)1 << builder->level;
    for (int i = 0; i < TILE_BUCKETS; i++) {
        buckets[i] = (Bucket){.label = NO_ID};
        if (builder->slices[i].events)
            buckets[i] = (Bucket){
                .label = builder->slices[i].label,
                .busy = share_of(builder->slices[i].busy, builder->level),
                .largest = share_of(builder->slices[i].largest, builder->level),
                /* Covering over half of the slice before is sure to have labelled it, in any tile. */
                .begins = 2 * (i * width - builder->slices[i].largest_start) <= width,
                .several = builder->slices[i].events > 1,
            };
    }
}
