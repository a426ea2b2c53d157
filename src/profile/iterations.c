/* Two iterations are aligned by what each moment was spent in: an event, or the time just before one. */
#include "dlperf/iterations.h"

#include "analysis/account.h"
#include "base/text.h"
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
    int64_t start, end;
    const Label *label;
    uint32_t lane;
    bool has_children;
} HostEvent;

typedef struct {
    Profile *profile;
    const Catalog *catalog;
    const Scope *iteration;
    int which;
    ARRAY(HostEvent) events, open; /* of one thread */
    Pool keys;
    IterationPartArray parts;
} Aligner;

static void add_time(Aligner *aligner, PartKey key, int64_t start, int64_t end) {
    uint32_t id = pool_intern(&aligner->keys, &key, sizeof key);
    if (id == aligner->parts.count)
        array_push(&aligner->parts, (IterationPart){.key = key});
    IterationPart *part = &aligner->parts.items[id];
    int which = aligner->which;
    part->ns[which] += end - start;
    part->calls[which]++;
    if (end - start >= part->end[which] - part->start[which]) {
        part->start[which] = start;
        part->end[which] = end;
    }
}

static bool add_operation(void *context, const StoredEvent *event) {
    Aligner *aligner = context;
    const Scope *iteration = aligner->iteration;
    bool own = aligner->catalog->loops.items[iteration->owner].inferred == LOOP_OF_BLOCKS
                   ? block_holds(aligner->catalog, iteration, event)
                   : event->iteration >= iteration->id && event->iteration <= iteration->last;
    if (own)
        add_time(aligner, (PartKey){WHERE_GPU, profile_label(aligner->profile, event->label)->title, 0, 0},
                 event->start, event->end);
    return true;
}

/* Iterations and what lies around this one say nothing about it, and have names of their own each time. */
static bool gather_host_event(void *context, const StoredEvent *event) {
    Aligner *aligner = context;
    const Label *label = profile_label(aligner->profile, event->label);
    const Scope *iteration = aligner->iteration;
    if (!(label->flags & FLAG_DETACHED) && (event->start >= iteration->start || event->end < iteration->end))
        array_push(&aligner->events, (HostEvent){MAX(event->start, iteration->start),
                                                 MIN(event->end, iteration->end), label, event->lane, false});
    return true;
}

static int outer_first(const void *left, const void *right) {
    const HostEvent *a = left, *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->end != b->end)
        return COMPARE(b->end, a->end);
    return a->label->kind != b->label->kind ? COMPARE(a->label->kind, b->label->kind)
                                            : COMPARE(a->lane, b->lane);
}

/* A launch is known by what it launched, where nothing else names it. */
static StringId layer_title(Profile *profile, const Label *label) {
    if (label->layer == NO_ID)
        return 0;
    const Layer *layer = profile_layer(profile, label->layer);
    return layer->source == SOURCE_KERNEL ? layer->type : layer->name;
}

/* Gives the time from `now` to `until` to the innermost open event. */
static void add_stretch(Aligner *aligner, Where where, int64_t now, int64_t until, const HostEvent *next) {
    const HostEvent *inner = aligner->open.count ? array_last(&aligner->open) : NULL;
    PartKey key = {where, 0, inner ? inner->label->title : 0, next ? next->label->title : 0};
    if (inner && !inner->has_children) {
        StringId layer =
            kind_is_api_call(inner->label->kind) ? layer_title(aligner->profile, inner->label) : 0;
        key = (PartKey){where, inner->label->title,
                        layer || aligner->open.count == 1 ? layer : inner[-1].label->title, 0};
    } else if (!inner && next && kind_is_api_call(next->label->kind) && next->label->layer != NO_ID) {
        key.before = layer_title(aligner->profile, next->label);
    }
    if (until > now && (inner || where == WHERE_HOST))
        add_time(aligner, key, now, until);
}

static int64_t close_until(Aligner *aligner, Where where, int64_t now, int64_t time) {
    for (; aligner->open.count && array_last(&aligner->open)->end <= time; aligner->open.count--) {
        add_stretch(aligner, where, now, array_last(&aligner->open)->end, NULL);
        now = MAX(now, array_last(&aligner->open)->end);
    }
    return now;
}

static void add_thread(Aligner *aligner, Where where) {
    int64_t now = aligner->iteration->start;
    array_sort(&aligner->events, outer_first);
    array_each (event, &aligner->events) {
        now = close_until(aligner, where, now, event->start);
        if (aligner->open.count)
            array_last(&aligner->open)->has_children = true;
        add_stretch(aligner, where, now, event->start, event);
        now = MAX(now, event->start);
        array_push(&aligner->open, *event);
    }
    now = close_until(aligner, where, now, aligner->iteration->end);
    add_stretch(aligner, where, now, aligner->iteration->end, NULL);
    aligner->events.count = 0;
}

static void add_iteration(Aligner *aligner, const Scope *iteration, int which) {
    const Catalog *catalog = aligner->catalog;
    const Lane *lanes = catalog->lanes.items;
    aligner->iteration = iteration;
    aligner->which = which;
    for (uint32_t lane = 0; lane < catalog->lanes.count; lane++) {
        RowKind row = lanes[lane].row;
        if (catalog_lane_process(catalog, lane)->id_space !=
            catalog_lane_process(catalog, iteration->lane)->id_space)
            continue;
        if (row == ROW_STREAM && iteration->measure.operations)
            profile_scan(aligner->profile, lane, iteration->gpu_start, iteration->gpu_end + 1, add_operation,
                         aligner);
        else if (row < ROW_STREAM && row != ROW_LOOPS && row != ROW_MARKS)
            profile_scan(aligner->profile, lane, iteration->start, iteration->end, gather_host_event,
                         aligner);
        if (lane + 1 == catalog->lanes.count || lanes[lane + 1].track != lanes[lane].track)
            add_thread(aligner,
                       lanes[lane].track == lanes[iteration->lane].track ? WHERE_HOST : WHERE_OTHER_THREAD);
    }
}

static int most_added_first(const void *left, const void *right) {
    const IterationPart *a = left, *b = right;
    int order = COMPARE(b->ns[0] - b->ns[1], a->ns[0] - a->ns[1]);
    if (order)
        return order;
    return a->key.where != b->key.where ? COMPARE(a->key.where, b->key.where)
                                        : COMPARE(a->start[0], b->start[0]);
}

IterationPartArray profile_explain_iteration(Profile *profile, const Scope *iteration, const Scope *median) {
    Aligner aligner = {profile, profile_catalog(profile), .which = 0};
    add_iteration(&aligner, iteration, 0);
    add_iteration(&aligner, median, 1);
    size_t kept = 0;
    array_each (part, &aligner.parts)
        if (part->ns[0] != part->ns[1] && !profile_interrupted(profile))
            aligner.parts.items[kept++] = *part;
    aligner.parts.count = kept;
    array_sort(&aligner.parts, most_added_first);
    array_free(&aligner.events);
    array_free(&aligner.open);
    pool_free(&aligner.keys);
    return aligner.parts;
}

void describe_iteration_part(Buffer *out, Profile *profile, const PartKey *key) {
    buffer_append_string(out, key->name ? profile_string(profile, key->name) : "own code");
    if (key->within)
        buffer_printf(out, " in %s", profile_string(profile, key->within));
    if (key->before)
        buffer_printf(out, "%s before %s", key->within ? "," : "", profile_string(profile, key->before));
    else if (!key->name)
        buffer_append_string(out, key->within ? ", at its end" : " at the end");
}
