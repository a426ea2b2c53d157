#include "store/pyramid.h"

#include "store/encoding.h"

typedef struct {
    Pyramid pyramid;
    uint32_t lane;
    TileBuilder tile;
    ARRAY(Cluster) clusters; /* a stack: each tile leaves its own for the tile above */
} PyramidBuilder;

static int by_start(const void *left, const void *right) {
    return COMPARE(((const Interval *)left)->start, ((const Interval *)right)->start);
}

static void store_tile(PyramidBuilder *builder, int level, int64_t position, size_t first_cluster) {
    Pyramid *pyramid = &builder->pyramid;
    Bucket buckets[TILE_BUCKETS];
    tile_begin(&builder->tile, level, position);
    builder->clusters.count =
        first_cluster + tile_add_clusters(&builder->tile, builder->clusters.items + first_cluster,
                                          builder->clusters.count - first_cluster);
    tile_finish(&builder->tile, buckets);
    size_t first = pyramid->buckets.count;
    encode_buckets(&pyramid->buckets, buckets);
    array_push(&pyramid->tiles,
               (PyramidTile){builder->lane, level, position, first, pyramid->buckets.count - first});
}

/* `events` are exactly those that overlap the tile. Building from the bottom up reads each of them once. */
static void add_tiles(PyramidBuilder *builder, int level, int64_t position, const Interval *events,
                      size_t count) {
    size_t first_cluster = builder->clusters.count;
    if (count <= TILE_MOST_ROWS || !level) {
        for (const Interval *event = events; event < events + count; event++)
            array_push(&builder->clusters, (Cluster){*event, event->end - event->start, 1});
    } else {
        const Interval middle = {.start = tile_start(level - 1, 2 * position + 1)};
        size_t left = count_before(events, count, sizeof *events, &middle, by_start);
        size_t in_both = left && events[left - 1].end > middle.start, right = left - in_both;
        add_tiles(builder, level - 1, 2 * position, events, left);
        builder->clusters.count -= in_both; /* it is a cluster by itself, and the right half adds it again */
        add_tiles(builder, level - 1, 2 * position + 1, events + right, count - right);
    }
    if (count > TILE_MOST_ROWS)
        store_tile(builder, level, position, first_cluster);
}

Pyramid pyramid_build(const Analysis *analysis, const uint32_t *order) {
    PyramidBuilder builder = {0};
    ARRAY(Interval) events = {0};
    for (; builder.lane < analysis->lanes.count; builder.lane++) {
        events.count = builder.clusters.count = 0;
        for (int64_t i = 0; i < analysis->lanes.items[builder.lane].events; i++, order++) {
            const Event *event = analysis_event(analysis, *order);
            array_push(&events, (Interval){event->start, event->end, analysis->links[*order].label});
        }
        add_tiles(&builder, top_level(analysis->trace->run.duration_ns), 0, events.items, events.count);
    }
    array_free(&events);
    array_free(&builder.clusters);
    return builder.pyramid;
}

void pyramid_free(Pyramid *pyramid) {
    array_free(&pyramid->tiles);
    array_free(&pyramid->buckets);
}
