/* The three JSON files of TensorRT's trtexec: --exportProfile, --exportLayerInfo and --exportTimes. Each is a
 * list of rows, and a row's keys say which kind it is. */
#include "import/trtexec.h"

#include "base/text.h"
#include "import/import.h"

#include <inttypes.h>

static bool starts_with_key(const char *text, const char *key) {
    return text_after(text + strspn(text, " \t\r\n"), key);
}

static bool recognises(const Input *input) {
    enum { FIRST_ROWS = 4096 };
    const char *text = input->is_folder ? NULL : input->window.items;
    text = text ? text + strspn(text, " \t\r\n") : "";
    if (*text == '{')
        return starts_with_key(text + 1, "\"Layers\"") || starts_with_key(text + 1, "\"Bindings\"") ||
               starts_with_key(text + 1, "\"I/O Tensors\"");
    if (*text != '[')
        return false;
    char *start = memory_format("%.*s", FIRST_ROWS, text);
    const char *row = strchr(start, '{');
    bool found = row && !strstr(row, "\"ph\"") &&
                 (starts_with_key(row + 1, "\"count\"") || strstr(row, "\"timeMs\"") ||
                  strstr(row, "\"startComputeMs\""));
    free(start);
    return found;
}

StringId trtexec_string(Trtexec *trtexec, const JsonValue *value) {
    size_t length;
    const char *text = json_text(&trtexec->json, value, &length);
    return trace_intern(trtexec->trace, text, length);
}

static bool milliseconds(const JsonValue *row, const char *key, int64_t *ns) {
    return json_scaled(json_member(row, key), 6, ns) && *ns >= 0 && *ns < LONGEST_PROFILE_NS;
}

static bool read_layer_time(Trtexec *trtexec, const JsonValue *row) {
    const JsonValue *name = json_member(row, "name");
    int64_t total, average;
    if (!name || !milliseconds(row, "timeMs", &total) || total > LONGEST_PROFILE_NS - trtexec->total_ns)
        return false;
    int64_t calls = trtexec->count;
    if (!calls)
        calls = milliseconds(row, "averageMs", &average) && average ? (total + average / 2) / average : 1;
    trtexec->total_ns += total;
    Layer layer = {.name = trtexec_string(trtexec, name)};
    array_push(&trtexec->trace->stated_layers,
               (StatedLayer){layer, MAX(calls, 1), total, trtexec->trace->input});
    return true;
}

/* Times are printed to six digits, so late in a run a duration is more exact than end minus start. */
static bool read_interval(const JsonValue *row, const char *const keys[3], Event *event) {
    int64_t duration;
    if (!milliseconds(row, keys[0], &event->start))
        return false;
    if (!keys[2] || !milliseconds(row, keys[2], &duration))
        return milliseconds(row, keys[1], &event->end);
    event->end = event->start + duration;
    return true;
}

static void add_on_stream(Trtexec *trtexec, Event event, int number, const char *stream, const char *name) {
    Trace *trace = trtexec->trace;
    event.track = trace_stream(trace, trtexec->process, trace_device(trace, 0, 0, 0), 0, number);
    event.name = trace_string(trace, name);
    trace->tracks.items[event.track].name = trace_string(trace, stream);
    trace_add(trace, event);
}

/* Before TensorRT 8 the copies were called In and Out. One of no length was turned off. */
static void read_copies(Trtexec *trtexec, const JsonValue *row, Event copy) {
    static const char *const keys[][3] = {{"startH2dMs", "endH2dMs", "h2dMs"},
                                          {"startInMs", "endInMs", "inMs"},
                                          {"startD2hMs", "endD2hMs", "d2hMs"},
                                          {"startOutMs", "endOutMs", "outMs"}};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (read_interval(row, keys[i], &copy) && copy.end > copy.start)
            add_on_stream(trtexec, copy, i < 2 ? 0 : 2, i < 2 ? "input" : "output",
                          i < 2 ? "Memcpy HtoD" : "Memcpy DtoH");
}

/* The enqueue is both the predict call and the launch of all that its inference does on the GPU. */
static bool read_inference(Trtexec *trtexec, const JsonValue *row) {
    Trace *trace = trtexec->trace;
    Event work = {.kind = EVENT_KERNEL, .flags = FLAG_CORRELATED, .correlation = (uint32_t)trtexec->rows};
    if (!read_interval(row, (const char *[]){"startComputeMs", "endComputeMs", "computeMs"}, &work))
        return false;
    /* An overlap that is within the last printed digit is rounding. */
    int64_t overlap = trtexec->compute_end - work.start;
    if (overlap > 0 && overlap <= work.start / 100000) {
        work.start += overlap;
        work.end += overlap;
    }
    trtexec->compute_end = work.end;
    if (trtexec->process == NO_ID)
        trtexec->process = trace_add_process(trace, UNKNOWN);
    add_on_stream(trtexec, work, 1, "compute", "TensorRT engine");
    read_copies(trtexec, row,
                (Event){.kind = EVENT_COPY, .flags = work.flags, .correlation = work.correlation});

    Event call = {.kind = EVENT_RANGE, .name = trace_string(trace, "ExecutionContext::enqueue")};
    if (read_interval(row, (const char *[]){"startEnqMs", "endEnqMs", NULL}, &call)) {
        call.end += call.end == call.start; /* rounded to nothing, it would not hold its launch */
        call.track = trace_thread(trace, trtexec->process, 0);
        trace->tracks.items[call.track].name = trace_string(trace, "trtexec");
        trace_add(trace, call);
        call.name = trace_string(trace, "Launch engine");
        call.kind = EVENT_RUNTIME;
        call.flags = FLAG_CORRELATED;
        call.correlation = work.correlation;
        trace_add(trace, call);
    }
    return true;
}

static bool read_row(void *context, const JsonValue *row) {
    Trtexec *trtexec = context;
    int64_t count = json_integer(json_member(row, "count"), -1);
    if (count >= 0 && count < INT32_MAX && !json_member(row, "name")) {
        trtexec->count = count;
        return true;
    }
    bool ok =
        json_member(row, "startComputeMs") ? read_inference(trtexec, row) : read_layer_time(trtexec, row);
    trtexec->rows += ok;
    return ok;
}

static bool read_layer_row(void *context, const JsonValue *row) {
    Trtexec *trtexec = context;
    bool ok = trtexec_read_layer_info(trtexec, row);
    trtexec->rows += ok;
    return ok;
}

static JsonResult read_document(Trtexec *trtexec) {
    JsonStream *json = &trtexec->json;
    if (json_accept(json, '['))
        return json_read_records(json, &trtexec->damage, read_row, trtexec);
    json_accept(json, '{');
    JsonResult result = JSON_OK;
    for (const JsonValue *value; result == JSON_OK && !json_accept(json, '}'); json_accept(json, ',')) {
        if ((result = json_read(json, &value)) != JSON_OK)
            break;
        bool is_layers = json_is(value, "Layers");
        json_accept(json, ':');
        result = is_layers && json_accept(json, '[')
                     ? json_read_records(json, &trtexec->damage, read_layer_row, trtexec)
                     : json_read(json, &value);
    }
    return result;
}

/* Layers are joined by name, and two engines would share names. */
static bool repeats_a_file(const Trace *trace) {
    const StatedLayer *last = trace->stated_layers.count ? array_last(&trace->stated_layers) : NULL;
    array_each (earlier, &trace->stated_layers)
        if (last->input == trace->input && earlier->input != last->input && !earlier->calls == !last->calls)
            return true;
    return false;
}

static bool judge(Trtexec *trtexec, JsonResult result, Error *error) {
    const Input *input = trtexec->json.input;
    uint64_t offset = json_offset(&trtexec->json);
    bool whole = result == JSON_OK && !input->broken;
    const char *damage = result == JSON_OK || result == JSON_CUT ? "is cut short" : "is not valid JSON";
    if (repeats_a_file(trtexec->trace))
        return error_set(error,
                         "%s: a second engine's layers cannot join the first's; import them apart, and "
                         "compare them with 'dlperf-tui diff'",
                         input->path);
    if (result == JSON_TOO_LARGE)
        return json_refuse_large(&trtexec->json, error);
    if (!trtexec->rows && whole)
        return error_set(error,
                         "%s: trtexec wrote no usable rows here; run it with --exportProfile=FILE and "
                         "--separateProfileRun",
                         input->path);
    if (!trtexec->rows)
        return error_set(error, "%s: byte %" PRIu64 ": the file %s before its first row; copy it again",
                         input->path, offset, damage);
    trtexec->trace->run.complete &= whole;
    json_count_damage(&trtexec->json, &trtexec->damage, trtexec->trace);
    trace_anomaly(trtexec->trace, result == JSON_OK || result == JSON_CUT ? "truncated" : "invalid-json",
                  !whole, "%s %s at byte %" PRIu64 ". The whole rows before that were kept.", input->path,
                  damage, offset);
    return true;
}

static bool read_trtexec(Input *input, Trace *trace, Error *error) {
    Trtexec trtexec = {.trace = trace, .json = {.input = input}, .process = NO_ID};
    JsonResult result = read_document(&trtexec);
    if (result == JSON_OK && json_peek(&trtexec.json) != JSON_END)
        result = JSON_INVALID;
    bool ok = judge(&trtexec, result, error);
    json_stream_free(&trtexec.json);
    return ok;
}

const Reader trtexec_reader = {.name = "trtexec", .recognises = recognises, .read = read_trtexec};
