#include "dlperf/iterations.h"

#include "analysis/account.h"
#include "analysis/iteration_parts.h"
#include "store/store.h"

const char *const where_names[WHERE_COUNT] = {"host", "other thread", "GPU"};

static int shortest_first(const void *left, const void *right) {
    const Lap *a = *(const Lap *const *)left, *b = *(const Lap *const *)right;
    return a->ns != b->ns ? COMPARE(a->ns, b->ns) : COMPARE(a, b);
}

Series profile_series(Profile *profile, uint32_t loop, uint32_t process) {
    Series series = {.loop = loop, .process = process};
    store_laps(profile, &series);
    ARRAY(const Lap *) steady = {0};
    for (int allowed = 0; allowed < 3 && !steady.count; allowed++)
        array_each (lap, &series.laps)
            if ((lap->warmup ? 2 : lap->unclosed) <= allowed)
                array_push(&steady, lap);
    array_sort(&steady, shortest_first);
    if (steady.count) {
        series.median = (size_t)(steady.items[steady.count / 2] - series.laps.items);
        series.slowest = (size_t)(*array_last(&steady) - series.laps.items);
        series.p90_ns = steady.items[steady.count * 90 / 100]->ns;
        series.p99_ns = steady.items[steady.count * 99 / 100]->ns;
    }
    array_free(&steady);
    return series;
}

typedef struct {
    Profile *profile;
    Aligner aligner;
} Reading;

static bool add_operation(void *context, const StoredEvent *event) {
    Reading *reading = context;
    const Catalog *catalog = profile_catalog(reading->profile);
    const Scope *iteration = reading->aligner.iteration;
    bool own = catalog->loops.items[iteration->owner].inferred == LOOP_OF_BLOCKS
                   ? block_holds(catalog, iteration, event)
                   : event->iteration >= iteration->id && event->iteration <= iteration->last;
    if (own)
        aligner_add_operation(&reading->aligner, profile_label(reading->profile, event->label), event->start,
                              event->end);
    return true;
}

static bool add_host_event(void *context, const StoredEvent *event) {
    Reading *reading = context;
    const Label *label = profile_label(reading->profile, event->label);
    aligner_add_host_event(&reading->aligner, label,
                           label->layer == NO_ID ? NULL : profile_layer(reading->profile, label->layer),
                           event->lane, event->start, event->end);
    return true;
}

static void add_iteration(Reading *reading, const Scope *iteration, int which) {
    const Catalog *catalog = profile_catalog(reading->profile);
    const Lane *lanes = catalog->lanes.items;
    reading->aligner.iteration = iteration;
    reading->aligner.which = which;
    for (uint32_t lane = 0; lane < catalog->lanes.count; lane++) {
        RowKind row = lanes[lane].row;
        if (catalog_lane_process(catalog, lane)->id_space !=
            catalog_lane_process(catalog, iteration->lane)->id_space)
            continue;
        if (row == ROW_STREAM && iteration->measure.operations)
            profile_scan(reading->profile, lane, iteration->gpu_start, iteration->gpu_end + 1, add_operation,
                         reading);
        else if (row_is_aligned(row))
            profile_scan(reading->profile, lane, iteration->start, iteration->end, add_host_event, reading);
        if (lane + 1 == catalog->lanes.count || lanes[lane + 1].track != lanes[lane].track)
            aligner_end_thread(&reading->aligner, lanes[lane].track == lanes[iteration->lane].track);
    }
}

static const char *stored_text(void *profile, StringId id) {
    return profile_string(profile, id);
}

IterationPartArray profile_explain_iteration(Profile *profile, const Scope *iteration, const Scope *median) {
    Reading reading = {.profile = profile};
    add_iteration(&reading, iteration, 0);
    add_iteration(&reading, median, 1);
    IterationPartArray parts = aligner_finish(&reading.aligner, (Strings){stored_text, profile});
    parts.count = profile_interrupted(profile) ? 0 : parts.count;
    return parts;
}

void describe_iteration_part(Buffer *out, Profile *profile, const PartKey *key) {
    describe_part(out, (Strings){stored_text, profile}, key);
}
