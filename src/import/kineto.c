/* The PyTorch profiler's (Kineto's) Chrome-style JSON. Top-level keys come in any order, so what they
 * say is applied after the last one. */
#include "import/kineto.h"

#include "base/text.h"
#include "import/import.h"

#include <inttypes.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    Kineto kineto;
    size_t first_event, first_sample, first_device,
        first_track; /* what earlier inputs added comes before these */
    ARRAY(Device) described_devices;
    int64_t base_ns, rank;
    StringId host;
    bool has_event_list;
} Document;

static bool recognises(const Input *input) {
    if (input->is_folder)
        return false;
    const char *text = input->window.items, *after_mark = text_after(text, BYTE_ORDER_MARK);
    text = after_mark ? after_mark : text;
    text += strspn(text, " \t\r\n");
    return *text == '{' || *text == '[';
}

static JsonResult read_event_list(Document *document) {
    Kineto *kineto = &document->kineto;
    JsonStream *json = &kineto->json;
    while (!json_accept(json, ']')) {
        const JsonValue *event;
        JsonResult result = json_read(json, &event);
        if (result == JSON_OK) {
            kineto_read_event(kineto, event);
            json_accept(json, ',');
        } else if (result == JSON_INVALID) {
            kineto_count_damage(kineto, json_offset(json));
            if (!json_find_next_object(json))
                return JSON_CUT;
        } else {
            return result;
        }
    }
    return JSON_OK;
}

static void read_devices(Document *document, const JsonValue *list) {
    if (list->type != JSON_ARRAY)
        return;
    for (const JsonValue *item = json_first(list); item < json_end(list); item += item->size) {
        int64_t old_spelling = json_integer(json_member(item, "multiProcessorCount"), 0);
        Device device = {
            .ordinal = json_integer(json_member(item, "id"), UNKNOWN),
            .name = kineto_string(&document->kineto, json_member(item, "name")),
            .multiprocessors = json_integer(json_member(item, "numSms"), old_spelling),
            .memory_bytes = json_integer(json_member(item, "totalGlobalMem"), 0),
        };
        array_push(&document->described_devices, device);
    }
}

/* Other keys are skipped on purpose: `metadata` can hold the whole environment. */
static void read_property(Document *document, const char *key, const JsonValue *value) {
    if (!strcmp(key, "deviceProperties") || !strcmp(key, "computeProperties"))
        read_devices(document, value);
    else if (!strcmp(key, "baseTimeNanoseconds"))
        document->base_ns = json_integer(value, 0);
    else if (!strcmp(key, "distributedInfo"))
        document->rank = json_integer(json_member(value, "rank"), UNKNOWN);
    else if (!strcmp(key, "host_name"))
        document->host = kineto_string(&document->kineto, value);
    else if (!strcmp(key, "synthetic"))
        document->kineto.trace->run.synthetic |= json_is(value, "true");
}

static JsonResult read_member(Document *document) {
    JsonStream *json = &document->kineto.json;
    const JsonValue *value;
    JsonResult result = json_read(json, &value);
    if (result != JSON_OK)
        return result;
    char key[32] = "";
    memcpy(key, value->text, MIN(value->length, sizeof key - 1));
    if (value->type != JSON_STRING || !json_accept(json, ':'))
        return json_peek(json) == JSON_END ? JSON_CUT : JSON_INVALID;
    if (!strcmp(key, "traceEvents") && json_accept(json, '[')) {
        document->has_event_list = true;
        return read_event_list(document);
    }
    result = json_read(json, &value);
    if (result == JSON_OK)
        read_property(document, key, value);
    return result;
}

static JsonResult read_document(Document *document) {
    JsonStream *json = &document->kineto.json;
    JsonResult result = JSON_OK;
    if (text_after(json->input->window.items, BYTE_ORDER_MARK))
        json->position = strlen(BYTE_ORDER_MARK);
    if (json_accept(json, '['))
        result = read_event_list(document);
    else if (json_accept(json, '{'))
        while (!json_accept(json, '}') && (result = read_member(document)) == JSON_OK)
            json_accept(json, ',');
    return result == JSON_OK && json_peek(json) != JSON_END ? JSON_INVALID : result;
}

static void close_open_ranges(Document *document) {
    Trace *trace = document->kineto.trace;
    int64_t last = INT64_MIN;
    for (size_t i = document->first_event; i < trace->events.count; i++)
        last = MAX(last, trace->events.items[i].end);
    array_each (open, &document->kineto.open)
        array_each (event, open)
            last = MAX(last, event->start);
    array_each (open, &document->kineto.open) {
        array_each (event, open) {
            event->end = last;
            event->flags |= FLAG_UNCLOSED;
            trace_add(trace, *event);
        }
        trace_anomaly(trace, "unclosed-range", (int64_t)open->count,
                      "Ranges that never ended were closed at the end of the trace.");
        array_free(open);
    }
}

/* CUPTI gives time 0 to work that it could not time. Among real clock values that is no time at all. */
static void settle_times(Document *document) {
    const int64_t surely_a_clock_ns = 60 * (int64_t)1000000000;
    Trace *trace = document->kineto.trace;
    Event *events = trace->events.items;
    int64_t first_real = INT64_MAX;
    for (size_t i = document->first_event; i < trace->events.count; i++)
        if (events[i].start || events[i].kind < EVENT_KERNEL)
            first_real = MIN(first_real, events[i].start);
    bool zero_is_untimed = first_real > surely_a_clock_ns && first_real < INT64_MAX;

    size_t kept = document->first_event;
    for (size_t i = kept; i < trace->events.count; i++) {
        Event event = events[i];
        if (!(zero_is_untimed && !event.start) &&
            !__builtin_add_overflow(event.start, document->base_ns, &event.start) &&
            !__builtin_add_overflow(event.end, document->base_ns, &event.end))
            events[kept++] = event;
    }
    kineto_count_untimed(&document->kineto, (int64_t)(trace->events.count - kept));
    trace->events.count = kept;
    for (size_t i = document->first_sample; i < trace->samples.count; i++)
        trace->samples.items[i].time += document->base_ns;
}

static uint32_t busiest_process(const Document *document) {
    const Trace *trace = document->kineto.trace;
    uint32_t unowned = document->kineto.unowned, busiest = unowned;
    size_t *counts = memory_new(trace->processes.count, sizeof *counts);
    for (size_t i = document->first_event; i < trace->events.count; i++) {
        uint32_t process = trace->tracks.items[trace->events.items[i].track].process;
        if (process > unowned && ++counts[process] > counts[busiest])
            busiest = process;
    }
    free(counts);
    return busiest;
}

static void describe_processes(Document *document) {
    Kineto *kineto = &document->kineto;
    Trace *trace = kineto->trace;
    array_each (entry, &kineto->names) {
        if (entry->thread_id == UNKNOWN) {
            trace->processes.items[entry->process].name = entry->name;
        } else {
            uint32_t track = trace_thread(trace, entry->process, entry->thread_id);
            trace->tracks.items[track].name = entry->name;
        }
    }
    /* One file is one process's recording, whatever pids its events carry. */
    uint32_t owner = busiest_process(document);
    for (size_t i = document->first_track; i < trace->tracks.count; i++)
        if (trace->tracks.items[i].process == kineto->unowned)
            trace->tracks.items[i].process = owner;
    for (size_t i = kineto->unowned; i < trace->processes.count; i++) {
        trace->processes.items[i].id_space = owner;
        trace->processes.items[i].rank = document->rank;
        trace->processes.items[i].host = document->host;
    }
}

static void describe_devices(Document *document) {
    Trace *trace = document->kineto.trace;
    for (size_t i = document->first_device; i < trace->devices.count; i++) {
        Device *device = &trace->devices.items[i];
        array_each (described, &document->described_devices)
            if (described->ordinal == device->ordinal)
                *device = *described;
        device->host = document->host;
        device->input = trace->input;
    }
}

static bool judge(Document *document, JsonResult result, Error *error) {
    Trace *trace = document->kineto.trace;
    const Input *input = document->kineto.json.input;
    uint64_t offset = json_offset(&document->kineto.json);
    bool has_events = trace->events.count > document->first_event;
    if (result == JSON_TOO_LARGE)
        return error_set(error,
                         "%s: byte %" PRIu64 ": a value is nested over %d deep or is over %d MiB long; "
                         "check that this is a trace",
                         input->path, offset, JSON_DEEPEST, JSON_LONGEST_VALUE >> 20);
    if (result == JSON_OK && !document->has_event_list && !document->kineto.entries)
        return error_set(error, "%s: this JSON has no trace events; give a PyTorch profiler trace",
                         input->path);
    if (result == JSON_OK && !has_events && document->kineto.damage_offset)
        return error_set(error, "%s: byte %" PRIu64 ": none of its events is usable; record it again",
                         input->path, document->kineto.damage_offset);
    if (result == JSON_OK && !input->broken)
        return true;

    const char *damage = result == JSON_INVALID ? "is not valid JSON" : "is cut short";
    if (!has_events)
        return error_set(error,
                         "%s: byte %" PRIu64 ": the file %s before its first event; copy or record it again",
                         input->path, offset, damage);
    trace->run.complete = false;
    trace_anomaly(trace, result == JSON_INVALID ? "invalid-json" : "truncated", 1,
                  "%s %s at byte %" PRIu64 ". The whole events before that were kept.", input->path, damage,
                  offset);
    return true;
}

static bool read_kineto(Input *input, Trace *trace, Error *error) {
    Document document = {
        .kineto = {.trace = trace, .json = {.input = input}, .unowned = trace_add_process(trace, UNKNOWN)},
        .first_event = trace->events.count,
        .first_sample = trace->samples.count,
        .first_device = trace->devices.count,
        .first_track = trace->tracks.count,
        .rank = UNKNOWN,
    };
    JsonResult result = read_document(&document);
    close_open_ranges(&document);
    settle_times(&document);
    describe_processes(&document);
    describe_devices(&document);
    bool ok = judge(&document, result, error);

    array_free(&document.described_devices);
    json_stream_free(&document.kineto.json);
    pool_free(&document.kineto.pids);
    array_free(&document.kineto.names);
    array_free(&document.kineto.open);
    array_free(&document.kineto.scratch);
    return ok;
}

const Reader kineto_reader = {"kineto", recognises, read_kineto};
