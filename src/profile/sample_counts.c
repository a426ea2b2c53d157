/* Counts the samples in a focus. A call, an iteration or a layer is the time for which it was open. It takes
 * the samples of its own thread, and of its process's threads that have none of their own, as worker pools.
 */
#include "dlperf/hotspots.h"
#include "profile/scan.h"
#include "store/samples.h"

#include <string.h>

typedef struct {
    int64_t start, end;
    uint32_t track;
} Period;

typedef ARRAY(Period) Periods;

enum { OF_CALLS, OF_ITERATIONS, OF_LAYERS, CONDITION_COUNT };

typedef struct {
    bool is_set;
    Periods all;     /* by start */
    bool *has_own;   /* by track: it has such ranges, chosen or not */
    Periods current; /* those that hold for the thread being counted */
    size_t next;
} Condition;

typedef struct {
    Profile *profile;
    const Catalog *catalog;
    const SampleFocus *wanted;
    Condition conditions[CONDITION_COUNT];
    SampleCounts counts;
    uint32_t thread;
} Counting;

static bool is_wanted_scope(const Counting *counting, ScopeKind kind, const Scope *scope) {
    const Focus *focus = &counting->wanted->focus;
    if (kind == SCOPE_CALL)
        return (focus->network == NO_ID || scope->owner == focus->network) &&
               (focus->call == NO_ID || scope->id == focus->call);
    return scope->id == focus->iteration ||
           (scope->owner == counting->catalog->outline.main_loop && scope->number == focus->iteration_number);
}

static void choose_scopes(Counting *counting, ScopeKind kind, Condition *condition) {
    ScopeArray scopes = profile_scopes(counting->profile, kind, 0, LONGEST_PROFILE_NS);
    array_each (scope, &scopes) {
        uint32_t track = counting->catalog->lanes.items[scope->lane].track;
        condition->has_own[track] = true;
        if (is_wanted_scope(counting, kind, scope))
            array_push(&condition->all, (Period){scope->start, scope->end, track});
    }
    array_free(&scopes);
}

static bool may_hold_layers(void *context, uint32_t lane) {
    RowKind row = ((const Counting *)context)->catalog->lanes.items[lane].row;
    return row != ROW_PYTHON && row < ROW_LOOPS;
}

static bool choose_layer_range(void *context, const StoredEvent *event) {
    Counting *counting = context;
    const Label *label = profile_label(counting->profile, event->label);
    if (!(label->flags & FLAG_LAYER) || label->layer == NO_ID)
        return true;
    Condition *condition = &counting->conditions[OF_LAYERS];
    uint32_t track = counting->catalog->lanes.items[event->lane].track;
    const char *name = counting->wanted->layer_name;
    condition->has_own[track] = true;
    if (name ? !strcmp(name, profile_string(counting->profile,
                                            profile_layer(counting->profile, label->layer)->name))
             : label->layer == counting->wanted->layer)
        array_push(&condition->all, (Period){event->start, event->end, track});
    return true;
}

static int by_start(const void *left, const void *right) {
    return COMPARE(((const Period *)left)->start, ((const Period *)right)->start);
}

static void choose_periods(Counting *counting) {
    const Focus *focus = &counting->wanted->focus;
    const Catalog *catalog = counting->catalog;
    Condition *conditions = counting->conditions;
    for (int i = 0; i < CONDITION_COUNT; i++)
        conditions[i].has_own = memory_new(catalog->tracks.count, sizeof(bool));
    if (conditions[OF_CALLS].is_set)
        choose_scopes(counting, SCOPE_CALL, &conditions[OF_CALLS]);
    if (conditions[OF_ITERATIONS].is_set)
        choose_scopes(counting, SCOPE_ITERATION, &conditions[OF_ITERATIONS]);
    if (conditions[OF_LAYERS].is_set)
        scan_lanes(counting->profile, may_hold_layers, focus->start, focus->end, choose_layer_range,
                   counting);
    for (int i = 0; i < CONDITION_COUNT; i++)
        array_sort(&conditions[i].all, by_start);
}

static void narrow_to_thread(const Catalog *catalog, Condition *condition, const SampledThread *thread) {
    bool has_own = false;
    for (size_t id = 0; id < catalog->tracks.count; id++) {
        const Track *track = &catalog->tracks.items[id];
        has_own |= condition->has_own[id] && track->number == thread->number &&
                   thread_is_of(thread, &catalog->processes.items[track->process]);
    }
    condition->current.count = condition->next = 0;
    array_each (period, &condition->all) {
        const Track *track = &catalog->tracks.items[period->track];
        if (thread_is_of(thread, &catalog->processes.items[track->process]) &&
            (!has_own || track->number == thread->number))
            array_push(&condition->current, *period);
    }
}

/* Times only rise, and the first period that is not over is the earliest to have begun. */
static bool holds_at(Condition *condition, int64_t time) {
    const Periods *periods = &condition->current;
    while (condition->next < periods->count && periods->items[condition->next].end <= time)
        condition->next++;
    return condition->next < periods->count && periods->items[condition->next].start <= time;
}

static void count_sample(void *context, int64_t time, uint32_t frame, bool gpu_idle) {
    Counting *counting = context;
    if (counting->wanted->gpu_idle && !gpu_idle)
        return;
    for (int i = 0; i < CONDITION_COUNT; i++)
        if (counting->conditions[i].is_set && !holds_at(&counting->conditions[i], time))
            return;
    counting->counts.frames[frame]++;
    counting->counts.threads[counting->thread]++;
}

static bool has_rank(const Catalog *catalog, const SampledThread *thread, int64_t rank) {
    array_each (process, &catalog->processes)
        if (process->rank == rank && thread_is_of(thread, process))
            return true;
    return rank == UNKNOWN;
}

static void scan_threads(Counting *counting, size_t frame_count, int64_t start, int64_t end) {
    const Catalog *catalog = counting->catalog;
    choose_periods(counting);
    for (; counting->thread < catalog->sampled_threads.count && !profile_should_stop(counting->profile);
         counting->thread++) {
        const SampledThread *thread = &catalog->sampled_threads.items[counting->thread];
        for (int i = 0; i < CONDITION_COUNT; i++)
            if (counting->conditions[i].is_set)
                narrow_to_thread(catalog, &counting->conditions[i], thread);
        if (has_rank(catalog, thread, counting->wanted->focus.rank))
            store_scan_samples(counting->profile, counting->thread, start, end, frame_count, count_sample,
                               counting);
    }
    for (int i = 0; i < CONDITION_COUNT; i++) {
        array_free(&counting->conditions[i].all);
        array_free(&counting->conditions[i].current);
        free(counting->conditions[i].has_own);
    }
}

SampleCounts profile_count_samples(Profile *profile, const Stacks *stacks, const SampleFocus *wanted) {
    const Catalog *catalog = profile_catalog(profile);
    const Focus *focus = &wanted->focus;
    Counting counting = {profile, catalog, wanted,
                         .counts = {memory_new(stacks->frames.count, sizeof(int64_t)),
                                    memory_new(catalog->sampled_threads.count, sizeof(int64_t))}};
    if (!stacks->frames.count)
        return counting.counts;
    bool narrowed = focus->start > 0 || focus->end < LONGEST_PROFILE_NS;
    narrowed |= counting.conditions[OF_CALLS].is_set = focus->network != NO_ID || focus->call != NO_ID;
    narrowed |= counting.conditions[OF_ITERATIONS].is_set =
        focus->iteration != NO_ID || focus->iteration_number;
    narrowed |= counting.conditions[OF_LAYERS].is_set = wanted->layer != NO_ID || wanted->layer_name;
    if (narrowed || (focus->rank != UNKNOWN && !wanted->gpu_idle)) {
        scan_threads(&counting, stacks->frames.count, MAX(focus->start, 0), focus->end);
    } else if (wanted->gpu_idle) {
        scan_threads(&counting, stacks->frames.count, catalog->outline.window_start,
                     MIN(catalog->outline.window_end, LONGEST_PROFILE_NS));
    } else {
        for (size_t id = 0; id < stacks->frames.count; id++)
            counting.counts.frames[id] = stacks->frames.items[id].samples;
        for (size_t id = 0; id < catalog->sampled_threads.count; id++)
            counting.counts.threads[id] = catalog->sampled_threads.items[id].samples;
    }
    return counting.counts;
}
