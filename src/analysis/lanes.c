/* Packs each row's events into lanes in which nothing overlaps, so that a lane's starts and ends are
 * both sorted and one seek finds what is visible. */
#include "analysis/passes.h"

typedef struct {
    int64_t end;
    uint32_t depth;
} Placed;

typedef struct {
    ARRAY(Placed) around; /* the events that contain the current one */
    /* A min-tree over the time at which each depth is free, with the leaves at [capacity, 2 * capacity).
     * It keeps the search logarithmic however many events overlap. */
    int64_t *free_at;
    uint32_t capacity, depth_count;
} Packer;

static void set_free_at(Packer *packer, uint32_t depth, int64_t time) {
    size_t node = packer->capacity + depth;
    for (packer->free_at[node] = time; node > 1; node /= 2)
        packer->free_at[node / 2] = MIN(packer->free_at[node], packer->free_at[node ^ 1]);
}

/* Afterwards at least the deepest leaf is unused, so a search always succeeds. */
static void make_room(Packer *packer) {
    if (packer->depth_count < packer->capacity)
        return;
    int64_t *old = packer->free_at;
    uint32_t old_capacity = packer->capacity;
    packer->capacity = MAX(2 * old_capacity, 2);
    packer->free_at = memory_new(2 * (size_t)packer->capacity, sizeof *old);
    for (uint32_t depth = 0; depth < old_capacity; depth++)
        set_free_at(packer, depth, old[old_capacity + depth]);
    free(old);
}

static uint32_t first_free(const Packer *packer, uint32_t least_depth, int64_t time) {
    size_t node = packer->capacity + least_depth;
    while (packer->free_at[node] > time)
        node = (node + 1) >> __builtin_ctzll(node + 1); /* the next subtree to the right */
    while (node < packer->capacity)
        node = 2 * node + (packer->free_at[2 * node] > time);
    return (uint32_t)(node - packer->capacity);
}

/* A host event goes below those that contain it. GPU work takes the first free lane. */
static uint32_t place(Packer *packer, const Event *event) {
    make_room(packer);
    while (packer->around.count && (array_last(&packer->around)->end <= event->start ||
                                    array_last(&packer->around)->end < event->end))
        packer->around.count--;
    uint32_t depth =
        first_free(packer, packer->around.count ? array_last(&packer->around)->depth + 1 : 0, event->start);
    set_free_at(packer, depth, event->end);
    packer->depth_count = MAX(packer->depth_count, depth + 1);
    if (!kind_is_gpu_operation(event->kind))
        array_push(&packer->around, (Placed){event->end, depth});
    return depth;
}

static void pack_track(Analysis *analysis, uint32_t track) {
    Packer packers[ROW_KIND_COUNT] = {0};
    size_t first = analysis->track_starts[track], end = analysis->track_starts[track + 1];
    for (size_t id = first; id < end; id++)
        analysis->links[id].lane =
            place(&packers[analysis_label(analysis, id)->row], analysis_event(analysis, id));

    uint32_t first_lane[ROW_KIND_COUNT];
    for (uint32_t row = 0; row < ROW_KIND_COUNT; row++) {
        first_lane[row] = (uint32_t)analysis->lanes.count;
        for (uint32_t depth = 0; depth < packers[row].depth_count; depth++)
            array_push(&analysis->lanes, (Lane){.track = track, .row = row, .depth = depth});
        array_free(&packers[row].around);
        free(packers[row].free_at);
    }
    for (size_t id = first; id < end; id++) {
        analysis->links[id].lane += first_lane[analysis_label(analysis, id)->row];
        Lane *lane = &analysis->lanes.items[analysis->links[id].lane];
        lane->events++;
        lane->busy_ns += analysis_event(analysis, id)->end - analysis_event(analysis, id)->start;
    }
}

void pack_lanes(Analysis *analysis) {
    for (uint32_t track = 0; track < analysis->trace->tracks.count; track++)
        pack_track(analysis, track);
    for (int kind = 0; kind < SCOPE_KIND_COUNT; kind++)
        array_each (scope, &analysis->scopes[kind])
            scope->lane = analysis->links[analysis->scope_events[kind].items[scope->id]].lane;
}
