#include "export/chrome.h"

#include "base/progress.h"
#include "base/text.h"
#include "export/chrome_writer.h"

#include <inttypes.h>

enum { FLUSH_BYTES = 1 << 18, MOST_ROWS_A_TRACK = 64 };

typedef struct {
    ChromeWriter writer;
    FILE *file;
    uint32_t *event_rows;
    Pool launch_keys;
    IdArray launches; /* by launch_keys: the event */
} Exporter;

static const char *const categories[EVENT_KIND_COUNT] = {
    [EVENT_RANGE] = "user_annotation",
    [EVENT_PYTHON] = "python_function",
    [EVENT_MODULE] = "python_function",
    [EVENT_OPERATOR] = "cpu_op",
    [EVENT_RUNTIME] = "cuda_runtime",
    [EVENT_DRIVER] = "cuda_driver",
    [EVENT_MARK] = "mark",
    [EVENT_OVERHEAD] = "overhead",
    [EVENT_KERNEL] = "kernel",
    [EVENT_COPY] = "gpu_memcpy",
    [EVENT_MEMSET] = "gpu_memset",
    [EVENT_GPU_RANGE] = "gpu_user_annotation",
    [EVENT_GPU_WAIT] = "cuda_sync",
};

/* `ends` are those of the row's open events, outermost first. */
static bool nests_in(TimeArray *ends, const Event *event) {
    while (ends->count && *array_last(ends) <= event->start)
        ends->count--;
    return !ends->count || event->end <= *array_last(ends);
}

/* Each event takes its track's first row in which it nests. The last row takes all that is left, which bounds
 * the cost. */
static void place_events(Exporter *exporter) {
    ChromeWriter *writer = &exporter->writer;
    const Trace *trace = writer->trace;
    TimeArray open[MOST_ROWS_A_TRACK] = {0};
    size_t first_row = 0;
    array_each (event, &trace->events) {
        if (event > trace->events.items && event[-1].track != event->track)
            first_row = writer->rows.count;
        size_t depth = 0, used = writer->rows.count - first_row;
        while (depth < used && !nests_in(&open[depth], event) && depth + 1 < MOST_ROWS_A_TRACK)
            depth++;
        if (depth == used) {
            array_push(&writer->rows, (ExportRow){.track = event->track, .is_overflow = depth > 0});
            open[depth].count = 0;
        }
        array_push(&open[depth], event->end);
        exporter->event_rows[event - trace->events.items] = (uint32_t)(first_row + depth);
    }
    for (size_t i = 0; i < LENGTH(open); i++)
        array_free(&open[i]);
}

static uint64_t launch_key(const Trace *trace, const Event *event) {
    uint32_t process = trace->tracks.items[event->track].process;
    return (uint64_t)trace->processes.items[process].id_space << 32 | event->correlation;
}

/* Of a runtime call and the driver call inside it, the outer comes first and is the launch. */
static void index_launches(Exporter *exporter) {
    const Trace *trace = exporter->writer.trace;
    array_each (event, &trace->events) {
        if (!kind_is_api_call(event->kind) || !(event->flags & FLAG_CORRELATED))
            continue;
        uint64_t key = launch_key(trace, event);
        if (pool_intern(&exporter->launch_keys, &key, sizeof key) == exporter->launches.count)
            array_push(&exporter->launches, (uint32_t)(event - trace->events.items));
    }
}

static void append_thousandths(Buffer *out, const char *before, int64_t value) {
    buffer_printf(out, "%s%" PRId64 ".%03d", before, value / 1000, (int)(value % 1000));
}

static void begin_event(Exporter *exporter, char phase, const char *category, const char *name,
                        const Event *event) {
    ChromeWriter *writer = &exporter->writer;
    const ExportRow *row = &writer->rows.items[exporter->event_rows[event - writer->trace->events.items]];
    buffer_printf(&writer->out,
                  ",\n{\"ph\":\"%c\",\"cat\":\"%s\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"name\":", phase,
                  category, row->pid, row->tid);
    text_append_json(&writer->out, name);
    append_thousandths(&writer->out, ",\"ts\":", event->start);
}

static void append_arguments(ChromeWriter *writer, const Event *event) {
    const Track *track = &writer->trace->tracks.items[event->track];
    buffer_append_string(&writer->out, ",\"args\":");
    size_t opening = writer->out.count;
    if (track->device != NO_ID) {
        chrome_append_number(writer, "device", writer->trace->devices.items[track->device].ordinal);
        chrome_append_number(writer, "stream", track->number);
    }
    if (event->flags & FLAG_CORRELATED)
        chrome_append_number(writer, "correlation", event->correlation);
    if (event->flags & FLAG_SEQUENCED) {
        chrome_append_number(writer, "Sequence number", event->correlation & SEQUENCE_MASK);
        chrome_append_number(writer, "Fwd thread id", event->correlation >> SEQUENCE_BITS);
    }
    uint32_t flags = event->flags & ~(FLAG_CORRELATED | FLAG_SEQUENCED);
    if (flags)
        chrome_append_number(writer, "dlperf flags", flags);
    if (event->kind == EVENT_MODULE)
        chrome_append_number(writer, "dlperf module", 1);
    chrome_append_detail(writer, event->detail);
    if (writer->out.count == opening)
        array_push(&writer->out, '{');
    writer->out.items[opening] = '{'; /* over the first member's comma */
    buffer_append_string(&writer->out, "}}");
}

static void append_launch_flow(Exporter *exporter, const Event *operation) {
    const Trace *trace = exporter->writer.trace;
    uint64_t key = launch_key(trace, operation);
    uint32_t launch = pool_find(&exporter->launch_keys, &key, sizeof key);
    if (launch == NO_ID)
        return;
    ptrdiff_t id = operation - trace->events.items + 1;
    begin_event(exporter, 's', "ac2g", "ac2g", &trace->events.items[exporter->launches.items[launch]]);
    buffer_printf(&exporter->writer.out, ",\"id\":%td}", id);
    begin_event(exporter, 'f', "ac2g", "ac2g", operation);
    buffer_printf(&exporter->writer.out, ",\"id\":%td,\"bp\":\"e\"}", id);
}

static void append_event(Exporter *exporter, const Event *event) {
    ChromeWriter *writer = &exporter->writer;
    bool is_instant = event->kind == EVENT_MARK && event->end == event->start;
    begin_event(exporter, is_instant ? 'i' : 'X', categories[event->kind],
                trace_text(writer->trace, event->name), event);
    if (is_instant)
        buffer_append_string(&writer->out, ",\"s\":\"t\"");
    else
        append_thousandths(&writer->out, ",\"dur\":", event->end - event->start);
    append_arguments(writer, event);
    if (kind_is_gpu_operation(event->kind) && event->flags & FLAG_CORRELATED)
        append_launch_flow(exporter, event);
}

static void append_sample(ChromeWriter *writer, const Sample *sample) {
    static const char *const units[COUNTER_KIND_COUNT] = {
        [COUNTER_MEMORY] = "bytes",  [COUNTER_POWER] = "mW",    [COUNTER_CLOCK] = "MHz",
        [COUNTER_TEMPERATURE] = "C", [COUNTER_BYTES] = "bytes", [COUNTER_NUMBER] = "value"};
    const Counter *counter = &writer->trace->counters.items[sample->counter];
    buffer_printf(&writer->out, ",\n{\"ph\":\"C\",\"pid\":%" PRId64 ",\"id\":%" PRIu32,
                  writer->counter_pids.items[sample->counter], sample->counter);
    chrome_append_text(writer, "name",
                       counter->name ? trace_text(writer->trace, counter->name)
                                     : counter_titles[counter->kind]);
    append_thousandths(&writer->out, ",\"ts\":", sample->time);
    buffer_printf(&writer->out, ",\"args\":{\"%s\":", units[counter->kind]);
    if (counter->kind == COUNTER_NUMBER)
        append_thousandths(&writer->out, "", sample->value);
    else
        buffer_printf(&writer->out, "%" PRId64, sample->value);
    buffer_append_string(&writer->out, "}}");
}

static void flush(Exporter *exporter, size_t least, size_t events_done) {
    Buffer *out = &exporter->writer.out;
    if (out->count < least)
        return;
    fwrite(out->items, 1, out->count, exporter->file);
    out->count = 0;
    progress_report("writing", events_done, exporter->writer.trace->events.count);
}

void export_chrome(FILE *file, const Trace *trace) {
    Exporter exporter = {.writer = {.trace = trace},
                         .file = file,
                         .event_rows = memory_new(trace->events.count, sizeof *exporter.event_rows)};
    ChromeWriter *writer = &exporter.writer;
    place_events(&exporter);
    index_launches(&exporter);
    chrome_number_rows(writer);
    chrome_append_header(writer);
    for (size_t i = 0; i < trace->events.count && !ferror(file); i++) {
        append_event(&exporter, &trace->events.items[i]);
        flush(&exporter, FLUSH_BYTES, i);
    }
    for (size_t i = 0; i < trace->samples.count && trace->events.count && !ferror(file); i++) {
        append_sample(writer, &trace->samples.items[i]);
        flush(&exporter, FLUSH_BYTES, trace->events.count);
    }
    buffer_append_string(&writer->out, "\n]}\n");
    flush(&exporter, 0, trace->events.count);

    free(exporter.event_rows);
    pool_free(&exporter.launch_keys);
    array_free(&exporter.launches);
    array_free(&writer->out);
    array_free(&writer->rows);
    array_free(&writer->process_pids);
    array_free(&writer->device_pids);
    array_free(&writer->counter_pids);
}
