/* A stored profile back to the trace that it was made from. Every id is mapped, because the trace may already
 * hold other inputs. What the analysis added is left out. */
#include "base/progress.h"
#include "store/reader.h"
#include "store/samples.h"

enum { READER_FLAGS = 0xff, PROGRESS_EVENTS = 1 << 14 };

typedef struct {
    Profile *profile;
    const Catalog *catalog;
    Trace *trace;
    uint32_t first_input, first_process, first_sampled_thread;
    IdArray strings, devices, tracks, captured_ranges; /* the trace's id for each of the profile's */
    Pool label_ids;
    ARRAY(Event) labelled; /* by label_ids: an event without its time and place */
    int64_t events;
} Restorer;

static uint32_t mapped(Restorer *restorer, const IdArray *ids, uint32_t id) {
    if (id < ids->count)
        return ids->items[id];
    reader_fail(restorer->profile, "a row is missing");
    return 0;
}

static StringId string_of(Restorer *restorer, StringId id) {
    return mapped(restorer, &restorer->strings, id);
}

static void restore_strings(Restorer *restorer) {
    sqlite3_stmt *query =
        reader_query(restorer->profile, NULL, "SELECT text FROM string ORDER BY id", NULL, 0);
    while (reader_step(restorer->profile, query)) {
        const char *text = (const char *)sqlite3_column_text(query, 0);
        array_push(&restorer->strings, trace_string(restorer->trace, text ? text : ""));
    }
}

static void restore_run(Restorer *restorer) {
    Trace *trace = restorer->trace;
    const Run *stored = &restorer->catalog->run;
    trace_add_source(trace, string_of(restorer, stored->source));
    if (!trace->run.command)
        trace->run.command = string_of(restorer, stored->command);
    /* Of several recordings, the first that failed speaks for all. */
    if (stored->exit_status != UNKNOWN && (trace->run.exit_status == UNKNOWN || !trace->run.exit_status))
        trace->run.exit_status = stored->exit_status;
    trace->run.complete &= stored->complete != 0;
    trace->run.synthetic |= stored->synthetic;
    array_each (anomaly, &restorer->catalog->anomalies)
        if (!anomaly->derived)
            trace_anomaly(trace, profile_string(restorer->profile, anomaly->kind), anomaly->count, "%s",
                          profile_string(restorer->profile, anomaly->message));
}

static void restore_processes(Restorer *restorer) {
    restorer->first_process = (uint32_t)restorer->trace->processes.count;
    array_each (stored, &restorer->catalog->processes) {
        Process process = *stored;
        process.name = string_of(restorer, stored->name);
        process.host = string_of(restorer, stored->host);
        if (stored->id_space >= restorer->catalog->processes.count)
            reader_fail(restorer->profile, "a value is out of range");
        process.input += restorer->first_input;
        restorer->trace->input = MAX(restorer->trace->input, process.input);
        process.id_space += restorer->first_process;
        array_push(&restorer->trace->processes, process);
    }
}

/* The profile's devices are distinct, so one can only be the same as a device of an earlier input. */
static void restore_devices(Restorer *restorer) {
    Trace *trace = restorer->trace;
    size_t earlier = trace->devices.count;
    array_each (stored, &restorer->catalog->devices) {
        Device device = *stored;
        device.uuid = string_of(restorer, stored->uuid);
        device.host = string_of(restorer, stored->host);
        device.name = string_of(restorer, stored->name);
        device.input += restorer->first_input;
        uint32_t id = 0;
        while (id < earlier && !(device.uuid && trace->devices.items[id].uuid == device.uuid))
            id++;
        array_push(&restorer->devices, id < earlier ? id : (uint32_t)trace->devices.count);
        if (id == earlier)
            array_push(&trace->devices, device);
    }
}

static void restore_tracks(Restorer *restorer) {
    array_each (stored, &restorer->catalog->tracks) {
        uint32_t device =
            stored->device == NO_ID ? NO_ID : mapped(restorer, &restorer->devices, stored->device);
        uint32_t id = trace_stream(restorer->trace, restorer->first_process + stored->process, device,
                                   stored->context, stored->number);
        if (stored->name)
            restorer->trace->tracks.items[id].name = string_of(restorer, stored->name);
        array_push(&restorer->tracks, id);
    }
}

/* Captured ranges are referred to by 1 + their id. */
static uint32_t captured_range_of(Restorer *restorer, uint32_t reference) {
    return reference ? 1 + mapped(restorer, &restorer->captured_ranges, reference - 1) : 0;
}

static uint32_t detail_of(Restorer *restorer, uint32_t id) {
    Detail detail = *profile_detail(restorer->profile, id);
    detail.shapes = string_of(restorer, detail.shapes);
    detail.domain = string_of(restorer, detail.domain);
    detail.captured_in = captured_range_of(restorer, detail.captured_in);
    return trace_detail(restorer->trace, &detail);
}

/* A range comes after the one around it. */
static void restore_captured_ranges(Restorer *restorer) {
    ARRAY(CapturedRange) ranges = {0};
    reader_load(restorer->profile, &captured_range_table, &ranges);
    array_each (range, &ranges) {
        range->name = string_of(restorer, range->name);
        range->detail = detail_of(restorer, range->detail);
        range->outer = captured_range_of(restorer, range->outer);
        array_push(&restorer->captured_ranges,
                   pool_intern(&restorer->trace->captured_ranges, range, sizeof *range));
    }
    array_free(&ranges);
}

static bool restore_event(void *context, const StoredEvent *stored) {
    Restorer *restorer = context;
    const Catalog *catalog = restorer->catalog;
    uint32_t index = pool_intern(&restorer->label_ids, &stored->label, sizeof stored->label);
    if (index == restorer->labelled.count) {
        const Label *label = profile_label(restorer->profile, stored->label);
        array_push(&restorer->labelled, (Event){.name = string_of(restorer, label->recorded),
                                                .detail = detail_of(restorer, label->detail),
                                                .kind = label->kind,
                                                .flags = label->flags & READER_FLAGS});
    }
    Event event = restorer->labelled.items[index];
    if (event.flags & FLAG_INFERRED)
        return true;
    if ((event.kind >= EVENT_KERNEL) != (catalog_lane_track(catalog, stored->lane)->device != NO_ID))
        reader_fail(restorer->profile, "a label is inconsistent");
    event.start = stored->start + catalog->run.origin_ns;
    event.end = stored->end + catalog->run.origin_ns;
    event.correlation = stored->correlation;
    event.track = restorer->tracks.items[catalog->lanes.items[stored->lane].track];
    trace_add(restorer->trace, event);
    if (++restorer->events % PROGRESS_EVENTS == 0)
        progress_report("reading", (uint64_t)restorer->events, (uint64_t)catalog->run.events);
    return true;
}

static void restore_counters(Restorer *restorer) {
    const Catalog *catalog = restorer->catalog;
    uint32_t last_input = restorer->trace->input;
    for (uint32_t id = 0; id < catalog->counters.count; id++) {
        const Counter *stored = &catalog->counters.items[id];
        restorer->trace->input = restorer->first_input + stored->input;
        last_input = MAX(last_input, restorer->trace->input);
        uint32_t device =
            stored->device == NO_ID ? NO_ID : mapped(restorer, &restorer->devices, stored->device);
        uint32_t counter = stored->kind >= COUNTER_CPU_USE
                               ? trace_thread_counter(restorer->trace, stored->kind,
                                                      restorer->first_sampled_thread + stored->thread)
                               : trace_named_counter(restorer->trace, stored->kind, device,
                                                     string_of(restorer, stored->name));
        sqlite3_stmt *query = READER_QUERY(
            restorer->profile, NULL,
            "SELECT time_ns, peak, value FROM counter_step WHERE counter = ? AND time_ns BETWEEN 0 "
            "AND ? ORDER BY time_ns",
            id, catalog->run.duration_ns);
        while (reader_step(restorer->profile, query)) {
            int64_t time = sqlite3_column_int64(query, 0) + catalog->run.origin_ns;
            int64_t peak = sqlite3_column_int64(query, 1), value = sqlite3_column_int64(query, 2);
            if (peak > value)
                trace_sample(restorer->trace, counter, time, peak);
            trace_sample(restorer->trace, counter, time, value);
        }
    }
    restorer->trace->input = last_input;
}

bool store_read_trace(Profile *profile, Trace *trace, Error *error) {
    const Catalog *catalog = &profile->catalog;
    Restorer restorer = {.profile = profile, .catalog = catalog, .trace = trace, .first_input = trace->input};
    if (catalog->run.origin_ns > INT64_MAX - catalog->run.duration_ns)
        reader_fail(profile, "its duration is out of range");
    restore_strings(&restorer);
    restore_run(&restorer);
    restore_processes(&restorer);
    restore_devices(&restorer);
    restore_tracks(&restorer);
    restore_captured_ranges(&restorer);
    for (uint32_t lane = 0; lane < catalog->lanes.count; lane++)
        profile_scan(profile, lane, 0, LONGEST_PROFILE_NS, restore_event, &restorer);
    restorer.first_sampled_thread = (uint32_t)trace->cpu.threads.count;
    store_restore_samples(profile, trace);
    restore_counters(&restorer);
    store_read_stated_layers(profile, trace);

    array_free(&restorer.strings);
    array_free(&restorer.devices);
    array_free(&restorer.tracks);
    array_free(&restorer.captured_ranges);
    pool_free(&restorer.label_ids);
    array_free(&restorer.labelled);
    return !profile->failed || error_set(error, "%s", profile->failure.message);
}
