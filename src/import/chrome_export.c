/* Restores what export/chrome_header.c wrote, so that each pid and tid leads to the track that it came from.
 * An id that points nowhere is ignored, and its events are read as any other trace's would be. */
#include "import/chrome.h"

static int64_t number_of(const JsonValue *object, const char *key, int64_t otherwise) {
    return json_integer(json_member(object, key), otherwise);
}

static StringId string_of(Chrome *chrome, const JsonValue *object, const char *key) {
    return chrome_string(chrome, json_member(object, key));
}

/* The trace's id for the export's, or NO_ID. */
static uint32_t mapped(const IdArray *ids, const JsonValue *object, const char *key) {
    int64_t id = number_of(object, key, -1);
    return id >= 0 && (size_t)id < ids->count ? ids->items[id] : NO_ID;
}

static void read_run(Chrome *chrome, const JsonValue *header) {
    Trace *trace = chrome->trace;
    StringId source = string_of(chrome, header, "source");
    chrome->json.input->format = source ? trace_text(trace, source) : NULL;
    trace->run.complete &= !json_is(json_member(header, "complete"), "false");
    if (!trace->run.command)
        trace->run.command = string_of(chrome, header, "command");
    if (trace->run.exit_status == UNKNOWN)
        trace->run.exit_status = number_of(header, "exit_status", UNKNOWN);
    const JsonValue *list = json_member(header, "anomalies");
    enum { MOST_ANOMALIES = 256 };
    each_item (item, list) {
        int64_t count = number_of(item, "count", 0);
        const char *kind = trace_text(trace, string_of(chrome, item, "kind"));
        const char *message = trace_text(trace, string_of(chrome, item, "message"));
        if (trace->anomalies.count < MOST_ANOMALIES)
            trace_anomaly(trace, kind, CLAMP(count, 0, INT32_MAX), "%s", message);
    }
}

/* An export of merged inputs keeps them apart. */
static uint32_t input_of(Chrome *chrome, const JsonValue *object) {
    int64_t own = number_of(object, "input", 0);
    uint32_t input = chrome->first_input + (uint32_t)CLAMP(own, 0, UINT16_MAX);
    chrome->trace->input = MAX(chrome->trace->input, input);
    return input;
}

/* They come before `unowned`, which the pids of other events count from. */
static IdArray read_processes(Chrome *chrome, const JsonValue *list) {
    Trace *trace = chrome->trace;
    IdArray ids = {0};
    each_item (item, list) {
        uint32_t id = trace_add_process(trace, number_of(item, "pid", UNKNOWN));
        trace->processes.items[id].rank = number_of(item, "rank", UNKNOWN);
        trace->processes.items[id].name = string_of(chrome, item, "name");
        trace->processes.items[id].host = string_of(chrome, item, "host");
        trace->processes.items[id].input = input_of(chrome, item);
        array_push(&ids, id);
    }
    size_t index = 0;
    each_item (item, list) {
        uint32_t id = ids.items[index++], id_space = mapped(&ids, item, "id_space");
        trace->processes.items[id].id_space = id_space == NO_ID ? id : id_space;
    }
    chrome->unowned = trace_add_process(trace, UNKNOWN);
    return ids;
}

static IdArray read_devices(Chrome *chrome, const JsonValue *list) {
    Trace *trace = chrome->trace;
    IdArray ids = {0};
    each_item (item, list) {
        Device device = {.ordinal = number_of(item, "ordinal", 0),
                         .uuid = string_of(chrome, item, "uuid"),
                         .host = string_of(chrome, item, "host"),
                         .name = string_of(chrome, item, "name"),
                         .input = input_of(chrome, item),
                         .multiprocessors = number_of(item, "multiprocessors", 0),
                         .memory_bytes = number_of(item, "memory_bytes", 0)};
        array_push(&ids, (uint32_t)trace->devices.count);
        array_push(&trace->devices, device);
    }
    chrome->first_device = trace->devices.count;
    return ids;
}

static void read_rows(Chrome *chrome, const JsonValue *list, const IdArray *processes,
                      const IdArray *devices) {
    Trace *trace = chrome->trace;
    each_item (item, list) {
        uint32_t process = mapped(processes, item, "process"), device = mapped(devices, item, "device");
        if (process == NO_ID)
            continue;
        int64_t number = number_of(item, "number", UNKNOWN + 1 + (uint32_t)number_of(item, "track", 0));
        uint32_t track =
            trace_stream(trace, process, device, (uint32_t)number_of(item, "context", 0), number);
        trace->tracks.items[track].name = string_of(chrome, item, "name");
        uint32_t id = chrome_row(chrome, json_member(item, "pid"), json_member(item, "tid"));
        *(device == NO_ID ? &chrome->rows.items[id].thread : &chrome->rows.items[id].stream) = track;
    }
}

static void read_counters(Chrome *chrome, const JsonValue *list, const IdArray *devices) {
    each_item (item, list) {
        int64_t kind = number_of(item, "kind", -1);
        Counter counter = {.kind = kind >= 0 && kind < COUNTER_NUMBER ? (uint32_t)kind : COUNTER_NUMBER,
                           .device = mapped(devices, item, "device"),
                           .input = input_of(chrome, item),
                           .name = string_of(chrome, item, "name")};
        array_push(&chrome->counters, (uint32_t)chrome->trace->counters.count);
        array_push(&chrome->trace->counters, counter);
    }
}

/* A range comes after the one around it. */
static void read_captured_ranges(Chrome *chrome, const JsonValue *list) {
    IdArray *ids = &chrome->captured_ranges;
    each_item (item, list) {
        Arguments args = chrome_gather_arguments(item);
        int64_t outer = number_of(item, "outer", 0);
        CapturedRange range = {.name = string_of(chrome, item, "name"),
                               .detail = chrome_read_detail(chrome, NULL, &args),
                               .outer =
                                   outer > 0 && (size_t)outer <= ids->count ? 1 + ids->items[outer - 1] : 0,
                               .instance = (uint32_t)number_of(item, "instance", 0)};
        array_push(ids, pool_intern(&chrome->trace->captured_ranges, &range, sizeof range));
    }
}

static void read_stated_layers(Chrome *chrome, const JsonValue *list) {
    int64_t room_ns = LONGEST_PROFILE_NS;
    each_item (item, list) {
        int64_t calls = number_of(item, "calls", 0), gpu_ns = number_of(item, "gpu_ns", 0);
        StatedLayer stated = {.layer = {.name = string_of(chrome, item, "name"),
                                        .type = string_of(chrome, item, "type"),
                                        .shape = string_of(chrome, item, "shape"),
                                        .output_shape = string_of(chrome, item, "output_shape"),
                                        .precision = string_of(chrome, item, "precision"),
                                        .on_dla = number_of(item, "on_dla", 0) != 0},
                              .calls = CLAMP(calls, 0, INT32_MAX),
                              .gpu_ns = CLAMP(gpu_ns, 0, room_ns),
                              .input = chrome->first_input};
        room_ns -= stated.gpu_ns;
        array_push(&chrome->trace->stated_layers, stated);
    }
}

void chrome_read_export(Chrome *chrome, const JsonValue *header) {
    if (chrome->entries || chrome->is_export || number_of(header, "format", 0) != 1)
        return;
    chrome->is_export = true;
    chrome->first_input = chrome->trace->input;
    read_run(chrome, header);
    IdArray processes = read_processes(chrome, json_member(header, "processes"));
    IdArray devices = read_devices(chrome, json_member(header, "devices"));
    read_rows(chrome, json_member(header, "rows"), &processes, &devices);
    read_counters(chrome, json_member(header, "counters"), &devices);
    read_captured_ranges(chrome, json_member(header, "captured_ranges"));
    read_stated_layers(chrome, json_member(header, "stated_layers"));
    array_free(&processes);
    array_free(&devices);
}
