/* Joins GPU work to the calls that launched it, by process and correlation id and never by overlap. */
#include "analysis/passes.h"

/* work_tree is a bottom-up segment tree whose leaves each sum this many launches. */
enum { LEAF_SIZE = 16 };
/* launch_index has the first launch at or after every so many events. */
enum { INDEX_STEP = 16 };

typedef struct {
    uint64_t key;
    int64_t start;
    uint32_t event;
} Candidate;

typedef ARRAY(Candidate) CandidateArray;

static uint64_t key_of(const Analysis *analysis, uint32_t event) {
    return (uint64_t)analysis_id_space(analysis, event) << 32 | analysis_event(analysis, event)->correlation;
}

static int by_key_and_start(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->key != b->key)
        return COMPARE(a->key, b->key);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->event, b->event);
}

/* A driver call made by a runtime call shares its id, and yields to it. */
static bool can_launch(const Analysis *analysis, uint32_t id) {
    const Event *event = analysis_event(analysis, id);
    if (!kind_is_api_call(event->kind) || !(event->flags & FLAG_CORRELATED))
        return false;
    uint32_t parent = analysis->links[id].parent;
    return parent == NO_ID || !kind_is_api_call(analysis_event(analysis, parent)->kind) ||
           analysis_event(analysis, parent)->correlation != event->correlation;
}

/* Ids wrap, so of several calls with the id, the nearest in time is the one. */
static uint32_t find_launch(const CandidateArray *calls, uint64_t key, int64_t start) {
    if (!calls->count)
        return NO_ID;
    const Candidate wanted = {key, start, NO_ID};
    size_t low = array_count_before(calls, &wanted, by_key_and_start);
    const Candidate *before = low && calls->items[low - 1].key == key ? &calls->items[low - 1] : NULL;
    const Candidate *after = low < calls->count && calls->items[low].key == key ? &calls->items[low] : NULL;
    /* Work can seem to start before its launch only by clock error, which is far below a queue's wait. */
    if (before && after)
        return after->start - start < (start - before->start) / 1000 ? after->event : before->event;
    return before ? before->event : after ? after->event : NO_ID;
}

static int by_launch(const void *left, const void *right) {
    const Launch *a = left, *b = right;
    return a->launch != b->launch ? COMPARE(a->launch, b->launch) : COMPARE(a->operation, b->operation);
}

static void add_work(GpuWork *total, GpuWork work) {
    if (!work.operations)
        return;
    total->start = total->operations ? MIN(total->start, work.start) : work.start;
    total->end = MAX(total->end, work.end);
    total->operations += work.operations;
    total->total_ns += work.total_ns;
}

static GpuWork work_of(const Analysis *analysis, size_t launch) {
    const Event *operation = analysis_event(analysis, analysis->launches.items[launch].operation);
    return (GpuWork){1, operation->end - operation->start, operation->start, operation->end};
}

static size_t leaf_count(const Analysis *analysis) {
    return analysis->launches.count / LEAF_SIZE + 1;
}

static void build_work_tree(Analysis *analysis) {
    size_t leaves = leaf_count(analysis);
    GpuWork *tree = analysis->work_tree = memory_new(2 * leaves, sizeof *tree);
    for (size_t i = 0; i < analysis->launches.count; i++)
        add_work(&tree[leaves + i / LEAF_SIZE], work_of(analysis, i));
    for (size_t node = 2 * leaves - 1; node > 1; node--)
        add_work(&tree[node / 2], tree[node]);
}

void index_launches(Analysis *analysis) {
    size_t steps = analysis->trace->events.count / INDEX_STEP + 2;
    analysis->launch_index = memory_resize(analysis->launch_index, steps, sizeof *analysis->launch_index);
    uint32_t next = 0;
    for (size_t step = 0; step < steps; step++) {
        while (next < analysis->launches.count && analysis->launches.items[next].launch < step * INDEX_STEP)
            next++;
        analysis->launch_index[step] = next;
    }
}

void join_launches(Analysis *analysis) {
    Trace *trace = analysis->trace;
    CandidateArray calls = {0};
    for (uint32_t id = 0; id < trace->events.count; id++)
        if (can_launch(analysis, id))
            array_push(&calls, (Candidate){key_of(analysis, id), trace->events.items[id].start, id});
    array_sort(&calls, by_key_and_start);

    int64_t unlaunched = 0, early = 0, shared = 0;
    for (size_t i = 1; i < calls.count; i++)
        shared += calls.items[i].key == calls.items[i - 1].key &&
                  analysis_track(analysis, calls.items[i].event)->process !=
                      analysis_track(analysis, calls.items[i - 1].event)->process;
    trace_anomaly(
        trace, "ambiguous-launch", shared,
        "Processes in one file use the same correlation ids, and its GPU work names no process, so some may be "
        "credited to the wrong one. Import each process's own file instead.");
    for (uint32_t id = 0; id < trace->events.count; id++) {
        const Event *event = &trace->events.items[id];
        if (!kind_is_gpu_operation(event->kind))
            continue;
        uint32_t launch =
            event->flags & FLAG_CORRELATED ? find_launch(&calls, key_of(analysis, id), event->start) : NO_ID;
        analysis->links[id].parent = launch;
        unlaunched += launch == NO_ID;
        if (launch != NO_ID) {
            early += event->start < trace->events.items[launch].start;
            array_push(&analysis->launches, (Launch){launch, id});
        }
    }
    array_free(&calls);
    array_sort(&analysis->launches, by_launch);
    build_work_tree(analysis);
    index_launches(analysis);
    trace_anomaly(
        trace, "no-launch", unlaunched,
        "GPU operations whose launch is not in the trace count for their GPU, under their own name, "
        "but for no predict call or iteration.");
    trace_anomaly(trace, "before-launch", early,
                  "GPU operations start before their launch, so the CPU and GPU clocks disagree. Their times "
                  "are shown as recorded.");
}

static bool launched_during(const Analysis *analysis, size_t index, uint32_t id) {
    uint32_t launch_id = analysis->launches.items[index].launch;
    const Event *event = analysis_event(analysis, id), *launch = analysis_event(analysis, launch_id);
    return launch_id == id || (launch->track == event->track && launch->start < event->end);
}

Slice launches_during(const Analysis *analysis, uint32_t event) {
    const Launch first_possible = {event, 0};
    const uint32_t *near = &analysis->launch_index[event / INDEX_STEP];
    size_t low = near[0];
    if (low < near[1])
        low += count_before(analysis->launches.items + low, near[1] - low, sizeof(Launch), &first_possible,
                            by_launch);
    /* Most slices are short, so gallop before bisecting. */
    size_t first = low, step = 1;
    while (low + step <= analysis->launches.count && launched_during(analysis, low + step - 1, event)) {
        low += step;
        step *= 2;
    }
    for (; step; step /= 2)
        if (low + step <= analysis->launches.count && launched_during(analysis, low + step - 1, event))
            low += step;
    return (Slice){first, low};
}

GpuWork analysis_gpu_work(const Analysis *analysis, uint32_t event) {
    GpuWork work = {0};
    const Event *host = analysis_event(analysis, event);
    if (!analysis->launches.count || host->kind > EVENT_DRIVER || host->flags & FLAG_DETACHED)
        return work;
    Slice slice = launches_during(analysis, event);
    while (slice.first < slice.end && slice.first % LEAF_SIZE)
        add_work(&work, work_of(analysis, slice.first++));
    while (slice.first < slice.end && slice.end % LEAF_SIZE)
        add_work(&work, work_of(analysis, --slice.end));
    size_t low = leaf_count(analysis) + slice.first / LEAF_SIZE,
           high = leaf_count(analysis) + slice.end / LEAF_SIZE;
    for (; low < high; low /= 2, high /= 2) {
        if (low & 1)
            add_work(&work, analysis->work_tree[low++]);
        if (high & 1)
            add_work(&work, analysis->work_tree[--high]);
    }
    return work;
}
