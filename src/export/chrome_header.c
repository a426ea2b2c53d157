/* The `dlperf` member holds what Chrome's format has no place for, so that import/chrome_export.c can restore
 * the same processes, devices and tracks. Viewers ignore it. */
#include "base/text.h"
#include "export/chrome_writer.h"

#include <inttypes.h>

typedef struct {
    Pool taken;
    int64_t spare;
} Numbering;

static int64_t claim(Numbering *numbering, int64_t wanted) {
    for (;; wanted = ++numbering->spare) {
        uint32_t before = pool_count(&numbering->taken);
        if (wanted > 0 && wanted <= INT32_MAX &&
            pool_intern(&numbering->taken, &wanted, sizeof wanted) == before)
            return wanted;
    }
}

void chrome_number_rows(ChromeWriter *writer) {
    enum { FIRST_SPARE_ID = 1 << 23 }; /* above any id that Linux gives out */
    const Trace *trace = writer->trace;
    Numbering pids = {.spare = FIRST_SPARE_ID}, tids = {.spare = 2 * (int64_t)FIRST_SPARE_ID};
    array_each (process, &trace->processes)
        array_push(&writer->process_pids, claim(&pids, process->pid));
    for (size_t i = 0; i < trace->devices.count; i++)
        array_push(&writer->device_pids, claim(&pids, 0));
    array_each (counter, &trace->counters) {
        const TimeArray *owners = counter->device != NO_ID ? &writer->device_pids : &writer->process_pids;
        size_t owner = counter->device != NO_ID ? counter->device : 0;
        array_push(&writer->counter_pids, owner < owners->count ? owners->items[owner] : FIRST_SPARE_ID);
    }
    /* Perfetto takes a tid to be unique across processes. */
    array_each (row, &writer->rows) {
        const Track *track = &trace->tracks.items[row->track];
        row->pid = track->device == NO_ID ? writer->process_pids.items[track->process]
                                          : writer->device_pids.items[track->device];
        row->tid = claim(&tids, row->is_overflow ? 0 : track->number);
    }
    pool_free(&pids.taken);
    pool_free(&tids.taken);
}

void chrome_append_text(ChromeWriter *writer, const char *key, const char *text) {
    if (!*text)
        return;
    buffer_printf(&writer->out, ",\"%s\":", key);
    text_append_json(&writer->out, text);
}

void chrome_append_number(ChromeWriter *writer, const char *key, int64_t number) {
    if (number != UNKNOWN)
        buffer_printf(&writer->out, ",\"%s\":%" PRId64, key, number);
}

static void append_string(ChromeWriter *writer, const char *key, StringId id) {
    chrome_append_text(writer, key, trace_text(writer->trace, id));
}

static void append_known(ChromeWriter *writer, const char *key, int64_t number) {
    chrome_append_number(writer, key, number ? number : UNKNOWN);
}

static void append_dimensions(ChromeWriter *writer, const char *key, const uint32_t size[3]) {
    if (size[0] || size[1] || size[2])
        buffer_printf(&writer->out, ",\"%s\":[%" PRIu32 ",%" PRIu32 ",%" PRIu32 "]", key, size[0], size[1],
                      size[2]);
}

void chrome_append_detail(ChromeWriter *writer, uint32_t id) {
    const Detail *detail = pool_get(&writer->trace->details, id);
    append_known(writer, "bytes", detail->bytes);
    append_known(writer, "flops", detail->flops);
    append_dimensions(writer, "grid", detail->grid);
    append_dimensions(writer, "block", detail->block);
    append_known(writer, "registers per thread", detail->registers);
    append_known(writer, "shared memory", detail->shared_bytes);
    append_string(writer, "shapes", detail->shapes);
    append_string(writer, "domain", detail->domain);
    append_known(writer, "captured in", detail->captured_in);
}

static void begin_item(ChromeWriter *writer, size_t id) {
    buffer_printf(&writer->out, "%s{\"id\":%zu", id ? "},\n" : "\n", id);
}

static void end_list(ChromeWriter *writer, size_t count) {
    buffer_append_string(&writer->out, count ? "}]" : "]");
}

static void append_processes(ChromeWriter *writer) {
    const Trace *trace = writer->trace;
    buffer_append_string(&writer->out, ",\n\"processes\":[");
    array_each (process, &trace->processes) {
        begin_item(writer, (size_t)(process - trace->processes.items));
        chrome_append_number(writer, "pid", process->pid);
        chrome_append_number(writer, "rank", process->rank);
        chrome_append_number(writer, "id_space", process->id_space);
        append_known(writer, "input", process->input);
        append_string(writer, "name", process->name);
        append_string(writer, "host", process->host);
    }
    end_list(writer, trace->processes.count);
}

static void append_devices(ChromeWriter *writer) {
    const Trace *trace = writer->trace;
    buffer_append_string(&writer->out, ",\n\"devices\":[");
    array_each (device, &trace->devices) {
        begin_item(writer, (size_t)(device - trace->devices.items));
        chrome_append_number(writer, "ordinal", device->ordinal);
        append_known(writer, "input", device->input);
        append_string(writer, "uuid", device->uuid);
        append_string(writer, "host", device->host);
        append_string(writer, "name", device->name);
        append_known(writer, "multiprocessors", device->multiprocessors);
        append_known(writer, "memory_bytes", device->memory_bytes);
    }
    end_list(writer, trace->devices.count);
}

static void append_rows(ChromeWriter *writer) {
    buffer_append_string(&writer->out, ",\n\"rows\":[");
    array_each (row, &writer->rows) {
        const Track *track = &writer->trace->tracks.items[row->track];
        begin_item(writer, (size_t)(row - writer->rows.items));
        chrome_append_number(writer, "pid", row->pid);
        chrome_append_number(writer, "tid", row->tid);
        chrome_append_number(writer, "process", track->process);
        chrome_append_number(writer, "device", track->device == NO_ID ? UNKNOWN : track->device);
        /* A thread that has only a name has a number that means nothing outside this trace. */
        chrome_append_number(writer, "number", track->number > INT64_MIN / 2 ? track->number : UNKNOWN);
        chrome_append_number(writer, "track", row->track);
        append_known(writer, "context", track->context);
        append_string(writer, "name", track->name);
    }
    end_list(writer, writer->rows.count);
}

static void append_counters(ChromeWriter *writer) {
    const Trace *trace = writer->trace;
    buffer_append_string(&writer->out, ",\n\"counters\":[");
    array_each (counter, &trace->counters) {
        begin_item(writer, (size_t)(counter - trace->counters.items));
        chrome_append_number(writer, "kind", counter->kind);
        chrome_append_number(writer, "device", counter->device == NO_ID ? UNKNOWN : counter->device);
        append_known(writer, "input", counter->input);
        append_string(writer, "name", counter->name);
    }
    end_list(writer, trace->counters.count);
}

static void append_captured_ranges(ChromeWriter *writer) {
    const Pool *ranges = &writer->trace->captured_ranges;
    buffer_append_string(&writer->out, ",\n\"captured_ranges\":[");
    for (uint32_t id = 0; id < pool_count(ranges); id++) {
        const CapturedRange *range = pool_get(ranges, id);
        begin_item(writer, id);
        append_string(writer, "name", range->name);
        append_known(writer, "outer", range->outer);
        append_known(writer, "instance", range->instance);
        chrome_append_detail(writer, range->detail);
    }
    end_list(writer, pool_count(ranges));
}

static void append_stated_layers(ChromeWriter *writer) {
    const Trace *trace = writer->trace;
    buffer_append_string(&writer->out, ",\n\"stated_layers\":[");
    array_each (stated, &trace->stated_layers) {
        begin_item(writer, (size_t)(stated - trace->stated_layers.items));
        append_string(writer, "name", stated->layer.name);
        append_string(writer, "type", stated->layer.type);
        append_string(writer, "shape", stated->layer.shape);
        append_string(writer, "output_shape", stated->layer.output_shape);
        append_string(writer, "precision", stated->layer.precision);
        append_known(writer, "on_dla", stated->layer.on_dla);
        append_known(writer, "calls", stated->calls);
        append_known(writer, "gpu_ns", stated->gpu_ns);
    }
    end_list(writer, trace->stated_layers.count);
}

static void append_anomalies(ChromeWriter *writer) {
    const Trace *trace = writer->trace;
    buffer_append_string(&writer->out, ",\n\"anomalies\":[");
    array_each (anomaly, &trace->anomalies) {
        begin_item(writer, (size_t)(anomaly - trace->anomalies.items));
        append_string(writer, "kind", anomaly->kind);
        chrome_append_number(writer, "count", anomaly->count);
        append_string(writer, "message", anomaly->message);
    }
    end_list(writer, trace->anomalies.count);
}

/* Takes the name from `name`, and empties it. */
static void append_name_event(ChromeWriter *writer, const char *what, int64_t pid, int64_t tid,
                              Buffer *name) {
    bool is_first = *array_last(&writer->out) == '[';
    buffer_printf(&writer->out,
                  "%s\n{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%" PRId64 ",\"tid\":%" PRId64
                  ",\"args\":{\"name\":",
                  is_first ? "" : ",", what, pid, tid);
    text_append_json(&writer->out, buffer_text(name));
    buffer_append_string(&writer->out, "}}");
    name->count = 0;
}

static void append_word(Buffer *name, const char *word) {
    if (*word)
        buffer_printf(name, " %s", word);
}

static void append_names(ChromeWriter *writer) {
    const Trace *trace = writer->trace;
    Buffer name = {0};
    array_each (process, &trace->processes) {
        buffer_append_string(&name, process->name ? trace_text(trace, process->name) : "CPU");
        if (process->rank != UNKNOWN)
            buffer_printf(&name, " rank %" PRId64, process->rank);
        append_name_event(writer, "process_name",
                          writer->process_pids.items[process - trace->processes.items], 0, &name);
    }
    array_each (device, &trace->devices) {
        buffer_printf(&name, "GPU %" PRId64, device->ordinal);
        append_word(&name, trace_text(trace, device->name));
        append_word(&name, trace_text(trace, device->host));
        append_name_event(writer, "process_name", writer->device_pids.items[device - trace->devices.items], 0,
                          &name);
    }
    array_each (row, &writer->rows) {
        const Track *track = &trace->tracks.items[row->track];
        if (track->name)
            buffer_append_string(&name, trace_text(trace, track->name));
        else
            buffer_printf(&name, "%s %" PRId64, track->device == NO_ID ? "thread" : "stream", track->number);
        append_word(&name, row->is_overflow ? "(overlapping)" : "");
        append_name_event(writer, "thread_name", row->pid, row->tid, &name);
    }
    array_free(&name);
}

void chrome_append_header(ChromeWriter *writer) {
    const Run *run = &writer->trace->run;
    buffer_printf(&writer->out, "{\"dlperf\":{\"format\":1,\"complete\":%s",
                  run->complete ? "true" : "false");
    append_string(writer, "source", run->source);
    append_string(writer, "command", run->command);
    chrome_append_number(writer, "exit_status", run->exit_status);
    append_processes(writer);
    append_devices(writer);
    append_rows(writer);
    append_counters(writer);
    append_captured_ranges(writer);
    append_stated_layers(writer);
    append_anomalies(writer);
    buffer_printf(&writer->out,
                  "},\n%s\"displayTimeUnit\":\"ns\",\"baseTimeNanoseconds\":%" PRId64 ",\n\"traceEvents\":[",
                  run->synthetic ? "\"synthetic\":true," : "", run->origin_ns);
    append_names(writer);
}
