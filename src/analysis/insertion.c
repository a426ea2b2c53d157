/* Merges new host ranges into a trace whose events are already nested and joined to their GPU work. They
 * enclose nothing, so no caller or self time changes. */
#include "analysis/passes.h"

static int outer_first(const void *left, const void *right) {
    const Event *a = left, *b = right;
    if (a->track != b->track)
        return COMPARE((int)a->track, (int)b->track);
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE((int)a->flags, (int)b->flags);
}

/* Of two with equal times, the new one is the outer. */
static bool stays_before(const Event *old, const Event *added) {
    bool same_time = old->track == added->track && old->start == added->start && old->end == added->end;
    return !same_time && outer_first(old, added) < 0;
}

static uint32_t moved(const uint32_t *new_ids, uint32_t id) {
    return id == NO_ID ? NO_ID : new_ids[id];
}

void insert_events(Analysis *analysis, EventArray *added) {
    Trace *trace = analysis->trace;
    if (!added->count)
        return;
    array_sort(added, outer_first);
    size_t old = trace->events.count, total = old + added->count, left = added->count;
    Event *events = trace->events.items = memory_resize(trace->events.items, total, sizeof *events);
    Links *links = analysis->links = memory_resize(analysis->links, total, sizeof *links);
    trace->events.count = trace->events.capacity = total;
    uint32_t *new_ids = memory_resize(NULL, old, sizeof *new_ids);
    for (size_t at = total; at--;) {
        if (left && (!old || stays_before(&events[old - 1], &added->items[left - 1]))) {
            events[at] = added->items[--left];
            links[at] = (Links){.parent = NO_ID,
                                .callee = NO_ID,
                                .label = NO_ID,
                                .lane = NO_ID,
                                .call = NO_ID,
                                .iteration = NO_ID};
        } else {
            new_ids[--old] = (uint32_t)at;
            events[at] = events[old];
            links[at] = links[old];
        }
    }
    for (size_t id = 0; id < total; id++) {
        links[id].parent = moved(new_ids, links[id].parent);
        links[id].callee = moved(new_ids, links[id].callee);
        analysis->track_starts[events[id].track + 1] = id + 1;
    }
    array_each (launch, &analysis->launches)
        *launch = (Launch){new_ids[launch->launch], new_ids[launch->operation]};
    index_launches(analysis);
    free(new_ids);
}
