#include "trace/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void trace_init(Trace *trace) {
    *trace = (Trace){.run = {.complete = true, .exit_status = UNKNOWN}};
    trace_string(trace, "");
    trace_detail(trace, &(Detail){0});
}

void trace_free(Trace *trace) {
    array_free(&trace->events);
    array_free(&trace->processes);
    array_free(&trace->devices);
    array_free(&trace->tracks);
    array_free(&trace->counters);
    array_free(&trace->samples);
    cpu_samples_free(&trace->cpu);
    array_free(&trace->anomalies);
    array_free(&trace->stated_layers);
    pool_free(&trace->strings);
    pool_free(&trace->details);
    pool_free(&trace->track_keys);
    pool_free(&trace->captured_ranges);
}

StringId trace_intern(Trace *trace, const char *bytes, size_t length) {
    return pool_intern(&trace->strings, bytes, length);
}

StringId trace_string(Trace *trace, const char *text) {
    return trace_intern(trace, text, strlen(text));
}

uint32_t trace_detail(Trace *trace, const Detail *detail) {
    return pool_intern(&trace->details, detail, sizeof *detail);
}

uint32_t trace_add_process(Trace *trace, int64_t pid) {
    uint32_t id = (uint32_t)trace->processes.count;
    array_push(&trace->processes,
               (Process){.pid = pid, .rank = UNKNOWN, .id_space = id, .input = trace->input});
    return id;
}

uint32_t trace_device(Trace *trace, StringId uuid, StringId host, int64_t ordinal) {
    array_each (device, &trace->devices) {
        bool same_machine = device->host == host && (host || device->input == trace->input);
        if (device->uuid == uuid && (uuid || (same_machine && device->ordinal == ordinal)))
            return (uint32_t)(device - trace->devices.items);
    }
    array_push(&trace->devices,
               (Device){.ordinal = ordinal, .uuid = uuid, .host = host, .input = trace->input});
    return (uint32_t)trace->devices.count - 1;
}

uint32_t trace_stream(Trace *trace, uint32_t process, uint32_t device, uint32_t context, int64_t stream_id) {
    Track track = {.process = process, .device = device, .number = stream_id, .context = context};
    uint32_t id = pool_intern(&trace->track_keys, &track, sizeof track);
    if (id >= MOST_TRACKS) {
        trace->too_many_tracks = true;
        return 0;
    }
    if (id == trace->tracks.count)
        array_push(&trace->tracks, track);
    return id;
}

uint32_t trace_thread(Trace *trace, uint32_t process, int64_t thread_id) {
    return trace_stream(trace, process, NO_ID, 0, thread_id);
}

uint32_t trace_counter(Trace *trace, CounterKind kind, uint32_t device) {
    return trace_named_counter(trace, kind, device, 0);
}

uint32_t trace_named_counter(Trace *trace, CounterKind kind, uint32_t device, StringId name) {
    array_each (counter, &trace->counters)
        if (counter->kind == kind && counter->device == device && counter->name == name &&
            (device != NO_ID || counter->input == trace->input))
            return (uint32_t)(counter - trace->counters.items);
    array_push(&trace->counters,
               (Counter){.kind = kind, .device = device, .name = name, .input = trace->input});
    return (uint32_t)trace->counters.count - 1;
}

void trace_sample(Trace *trace, uint32_t counter, int64_t time, int64_t value) {
    array_push(&trace->samples, (Sample){time, CLAMP(value, 0, INT64_MAX / 16), counter});
}

void trace_add(Trace *trace, Event event) {
    if (event.end < event.start)
        trace_anomaly(trace, "reversed-time", 1, "Events that end before they start were left out.");
    else
        array_push(&trace->events, event);
}

void trace_anomaly(Trace *trace, const char *kind, int64_t count, const char *format, ...) {
    if (!count)
        return;
    StringId kind_id = trace_string(trace, kind);
    array_each (anomaly, &trace->anomalies) {
        if (anomaly->kind == kind_id) {
            anomaly->count += count;
            return;
        }
    }
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    array_push(&trace->anomalies, (Anomaly){kind_id, trace_string(trace, message), count, false});
}

void trace_add_source(Trace *trace, StringId source) {
    bool mixed = trace->run.source && trace->run.source != source;
    trace->run.source = mixed ? trace_string(trace, "mixed") : source;
}
