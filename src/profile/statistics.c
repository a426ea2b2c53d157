/* Statistics of a part of a profile: its events go through the import's own code, a slice of time at once so
 * that memory stays small and Esc is heard. */
#include "analysis/distributions.h"
#include "profile/last_step.h"
#include "store/store.h"

enum { EVENTS_IN_A_SLICE = 1 << 16 };

typedef struct {
    Profile *profile;
    const Catalog *catalog;
    int64_t least_start; /* earlier events were in the slice before */
    ARRAY(Measured) events;
} Feeder;

static bool row_has_group(RowKind row, StatisticGroup group) {
    switch (group) {
    case GROUP_KERNELS:
    case GROUP_COPIES:
        return row == ROW_STREAM;
    case GROUP_API_CALLS:
        return row == ROW_API;
    case GROUP_RANGES:
        return row <= ROW_LOOPS;
    case GROUP_LAYERS:
        return row == ROW_STREAM || (row > ROW_PYTHON && row <= ROW_OPERATORS);
    default:
        return row <= ROW_LOOPS || row == ROW_API;
    }
}

static bool gather(void *context, const StoredEvent *event) {
    Feeder *feeder = context;
    Profile *profile = feeder->profile;
    if (event->start < feeder->least_start)
        return true;
    const Label *label = profile_label(profile, event->label);
    Measured measured = {event->start,
                         event->end,
                         CLAMP(event->children_ns, 0, event->end - event->start),
                         CLAMP(event->work.total_ns, 0, LONGEST_PROFILE_NS),
                         .label = label,
                         .label_id = event->label,
                         .track = feeder->catalog->lanes.items[event->lane].track,
                         .lane = event->lane,
                         .iteration = event->iteration,
                         .name = label->name};
    if (kind_is_gpu_operation(label->kind)) {
        measured.bytes = profile_detail(profile, label->detail)->bytes;
        measured.is_own_layer = profile_layer(profile, label->layer)->source == SOURCE_KERNEL;
        measured.launch_start = event->parent.lane == NO_ID ? -1 : event->parent.start;
    }
    Scope iteration;
    if (label->flags & FLAG_ITERATION &&
        profile_scope(profile, SCOPE_ITERATION, event->iteration, &iteration))
        measured.name = feeder->catalog->loops.items[iteration.owner].name;
    if (!profile_failure(profile))
        array_push(&feeder->events, measured);
    return true;
}

static int outer_first(const void *left, const void *right) {
    const Measured *a = left, *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->end != b->end)
        return COMPARE(b->end, a->end);
    if (a->label->kind != b->label->kind)
        return COMPARE(a->label->kind, b->label->kind);
    /* Of two with the same times, a caller has time in its callees. */
    return a->children_ns != b->children_ns ? COMPARE(b->children_ns, a->children_ns)
                                            : COMPARE(a->lane, b->lane);
}

static void feed(Profile *profile, Distributions *distributions, StatisticGroup group, int64_t start,
                 int64_t end) {
    const Catalog *catalog = profile_catalog(profile);
    const Lane *lanes = catalog->lanes.items;
    Feeder feeder = {profile, catalog, .least_start = 0};
    end = MIN(end, catalog->run.duration_ns + 1);
    double all_events = 1, events_done = 0;
    array_each (lane, &catalog->lanes)
        all_events += row_has_group(lane->row, group) ? (double)lane->events : 0;
    for (uint32_t first = 0, next = 0; first < catalog->lanes.count; first = next) {
        double events = 0;
        for (; next < catalog->lanes.count && lanes[next].track == lanes[first].track; next++)
            events += row_has_group(lanes[next].row, group) ? (double)lanes[next].events : 0;
        int64_t width =
            (int64_t)((double)catalog->run.duration_ns / (1 + MIN(events / EVENTS_IN_A_SLICE, 1e4))) + 1;
        for (int64_t from = start; events && from < end && !profile_interrupted(profile); from += width) {
            profile_set_progress(profile,
                                 (events_done + events * (double)(from - start) / (double)(end - start)) /
                                     all_events);
            feeder.least_start = from == start ? 0 : from;
            feeder.events.count = 0;
            for (uint32_t lane = first; lane < next; lane++)
                if (row_has_group(lanes[lane].row, group))
                    profile_scan(profile, lane, from, MIN(from + width, end), gather, &feeder);
            array_sort(&feeder.events, outer_first);
            array_each (event, &feeder.events)
                distributions_add(distributions, event);
        }
        events_done += events;
    }
    profile_set_progress(profile, 0);
    array_free(&feeder.events);
}

typedef struct {
    Distributions *distributions;
    StatisticArray rows;
} Description;

static void describe(void *state) {
    Description *description = state;
    description->rows = distributions_finish(description->distributions);
}

static void discard_description(void *state) {
    array_free(&((Description *)state)->rows);
}

StatisticArray profile_statistics(Profile *profile, StatisticGroup group, int64_t start, int64_t end) {
    const Catalog *catalog = profile_catalog(profile);
    if (start <= 0 && end >= catalog->run.duration_ns)
        return store_statistics(profile, group);
    Distributions *distributions = distributions_new(1U << group, catalog->devices.count, start, end);
    feed(profile, distributions, group, start, end);
    Description description = {.distributions = distributions};
    take_last_step(profile, (LastStep){describe, discard_description}, &description, sizeof description);
    return description.rows;
}

InstanceArray profile_instances(Profile *profile, const StatisticArray *rows, size_t row, int64_t start,
                                int64_t end) {
    StatisticGroup group = rows->items[row].group;
    Distributions *distributions =
        distributions_new(1U << group, profile_catalog(profile)->devices.count, start, end);
    distributions_watch(distributions, rows, row);
    feed(profile, distributions, group, start, end);
    return distributions_finish_watching(distributions);
}
