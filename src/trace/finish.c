/* Turns what the readers added into the order and numbering that analysis relies on. */
#include "base/sort.h"
#include "trace/trace.h"

#include <string.h>

/* Returns each old id's new one, or NO_ID for an item that was dropped. */
static uint32_t *keep_used(void *items, size_t *count, size_t size, const bool *used) {
    uint32_t *new_ids = memory_new(*count, sizeof *new_ids);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        new_ids[i] = used[i] ? (uint32_t)kept : NO_ID;
        if (used[i])
            memmove((char *)items + kept++ * size, (char *)items + i * size, size);
    }
    *count = kept;
    return new_ids;
}

static void drop_unused_tracks(Trace *trace) {
    bool *used = memory_new(trace->tracks.count, sizeof *used);
    array_each (event, &trace->events)
        used[event->track] = true;
    size_t before = trace->tracks.count;
    uint32_t *ids = keep_used(trace->tracks.items, &trace->tracks.count, sizeof(Track), used);
    if (trace->tracks.count < before)
        array_each (event, &trace->events)
            event->track = ids[event->track];
    free(ids);
    free(used);
}

bool *trace_used_processes(const Trace *trace) {
    const Process *processes = trace->processes.items;
    bool *used = memory_new(trace->processes.count, sizeof *used);
    array_each (event, &trace->events)
        used[trace->tracks.items[event->track].process] = true;
    Pool sampled = {0};
    array_each (thread, &trace->cpu.threads) {
        const int64_t key[] = {thread->pid, thread->host};
        pool_intern(&sampled, key, sizeof key);
    }
    for (size_t id = 0; id < trace->processes.count; id++) {
        const int64_t key[] = {processes[id].pid, processes[id].host};
        used[id] |= processes[id].rank != UNKNOWN && pool_find(&sampled, key, sizeof key) != NO_ID;
    }
    pool_free(&sampled);
    return used;
}

static void drop_unused_processes(Trace *trace) {
    bool *used = trace_used_processes(trace);
    for (size_t id = 0; id < trace->processes.count; id++)
        used[trace->processes.items[id].id_space] |= used[id];
    uint32_t *ids = keep_used(trace->processes.items, &trace->processes.count, sizeof(Process), used);
    array_each (track, &trace->tracks)
        track->process = ids[track->process];
    array_each (process, &trace->processes)
        process->id_space = ids[process->id_space];
    free(ids);
    free(used);
}

typedef struct {
    Device device;
    uint32_t old_id;
} NumberedDevice;

static int by_input_and_ordinal(const void *left, const void *right) {
    const NumberedDevice *a = left, *b = right;
    if (a->device.input != b->device.input)
        return COMPARE(a->device.input, b->device.input);
    if (a->device.ordinal != b->device.ordinal)
        return COMPARE(a->device.ordinal, b->device.ordinal);
    return COMPARE(a->old_id, b->old_id);
}

static void number_devices(Trace *trace) {
    uint32_t *ids = memory_new(trace->devices.count, sizeof *ids);
    memset(ids, 0xff, trace->devices.count * sizeof *ids); /* NO_ID */
    ARRAY(NumberedDevice) used = {0};
    array_each (track, &trace->tracks) {
        if (track->device != NO_ID && ids[track->device] == NO_ID) {
            ids[track->device] = 0;
            array_push(&used, (NumberedDevice){trace->devices.items[track->device], track->device});
        }
    }
    array_sort(&used, by_input_and_ordinal);
    trace->devices.count = 0;
    array_each (numbered, &used) {
        ids[numbered->old_id] = (uint32_t)trace->devices.count;
        trace->devices.items[trace->devices.count++] = numbered->device;
    }
    array_each (track, &trace->tracks)
        if (track->device != NO_ID)
            track->device = ids[track->device];
    array_each (counter, &trace->counters)
        if (counter->device != NO_ID)
            counter->device = ids[counter->device];
    array_free(&used);
    free(ids);
}

static int by_counter_and_time(const void *left, const void *right) {
    const Sample *a = left, *b = right;
    if (a->counter != b->counter)
        return COMPARE(a->counter, b->counter);
    return COMPARE(a->time, b->time);
}

/* Samples from outside the events' time move to its edges, so that none of the peak is lost. */
static void settle_counters(Trace *trace) {
    bool *used = memory_new(trace->counters.count, sizeof *used);
    array_each (sample, &trace->samples) {
        const Counter *counter = &trace->counters.items[sample->counter];
        used[sample->counter] = counter->device != NO_ID || counter->name || counter->kind >= COUNTER_CPU_USE;
    }
    uint32_t *ids = keep_used(trace->counters.items, &trace->counters.count, sizeof(Counter), used);
    array_sort(&trace->samples, by_counter_and_time);
    int64_t origin = trace->run.origin_ns;
    size_t kept = 0;
    array_each (sample, &trace->samples) {
        sample->counter = ids[sample->counter];
        if (sample->counter == NO_ID)
            continue;
        Counter *counter = &trace->counters.items[sample->counter];
        int64_t time = CLAMP(sample->time, origin, origin + trace->run.duration_ns);
        trace_anomaly(trace, "counter-outside", counter->kind == COUNTER_NUMBER && time != sample->time,
                      "Counter values from before the first event or after the last are drawn at that edge.");
        sample->time = time - origin;
        if (sample->value > counter->peak) {
            counter->peak = sample->value;
            counter->peak_time = sample->time;
        }
        trace->samples.items[kept++] = *sample;
    }
    trace->samples.count = kept;
    free(ids);
    free(used);
}

static inline int outer_first_by_track(const void *left, const void *right) {
    const Event *a = left, *b = right;
    if (a->track != b->track)
        return COMPARE((int)a->track, (int)b->track);
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE((int)a->kind, (int)b->kind);
}

/* Tracks come interleaved, but each is nearly in order. The copy is gone before the analysis needs as much.
 */
static void group_by_track(Trace *trace) {
    size_t *next = memory_new(trace->tracks.count + 1, sizeof *next), count = trace->events.count;
    array_each (event, &trace->events)
        next[event->track + 1]++;
    for (size_t track = 1; track < trace->tracks.count; track++)
        next[track] += next[track - 1];
    Event *events = memory_resize(NULL, count, sizeof *events);
    array_each (event, &trace->events)
        events[next[event->track]++] = *event;
    free(next);
    free(trace->events.items);
    trace->events.items = events;
    trace->events.capacity = count;
}

static void sort_events(Trace *trace) {
    if (trace->tracks.count > 1)
        group_by_track(trace);
    sort_inline(trace->events.items, trace->events.count, sizeof(Event), outer_first_by_track);
}

static bool move_to_origin(Trace *trace, Error *error) {
    if (!trace->events.count && !trace->cpu.samples.count)
        return true;
    int64_t first = INT64_MAX, last = INT64_MIN, total = 0;
    array_each (event, &trace->events) {
        first = MIN(first, event->start);
        last = MAX(last, event->end);
    }
    cpu_samples_extent(&trace->cpu, &first, &last);
    if (__builtin_sub_overflow(last, first, &trace->run.duration_ns) ||
        trace->run.duration_ns >= LONGEST_PROFILE_NS)
        return error_set(error, "its events span more than 104 days, so they are not on one clock");
    trace->run.origin_ns = first;
    array_each (event, &trace->events) {
        event->start -= first;
        event->end -= first;
        total += event->end - event->start;
        if (total > INT64_MAX / 16)
            return error_set(error, "its durations add up to more than 18 years; import a part of it");
    }
    return true;
}

bool trace_finish(Trace *trace, Error *error) {
    if (trace->too_many_tracks)
        return error_set(error, "it has more than %d threads and streams; import a part of it", MOST_TRACKS);
    if (trace->events.count >= INT32_MAX)
        return error_set(error, "it has more than %d events; import a part of it", INT32_MAX);
    if (!move_to_origin(trace, error))
        return false;
    drop_unused_tracks(trace);
    drop_unused_processes(trace);
    number_devices(trace);
    settle_counters(trace);
    cpu_samples_finish(&trace->cpu, trace->run.origin_ns);
    sort_events(trace);
    trace->run.events = (int64_t)trace->events.count;
    return true;
}
