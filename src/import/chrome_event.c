/* One entry of traceEvents. */
#include "base/text.h"
#include "import/chrome.h"

#include <inttypes.h>

static Fields gather_fields(const JsonValue *object) {
    Fields fields = {.object = object};
    for (const JsonValue *key = json_first(object); key < json_end(object); key = json_next_key(key)) {
        const JsonValue **field = json_is(key, "ph")     ? &fields.phase
                                  : json_is(key, "cat")  ? &fields.category
                                  : json_is(key, "name") ? &fields.name
                                  : json_is(key, "pid")  ? &fields.pid
                                  : json_is(key, "tid")  ? &fields.tid
                                  : json_is(key, "ts")   ? &fields.ts
                                  : json_is(key, "dur")  ? &fields.dur
                                  : json_is(key, "args") ? &fields.args
                                  : json_is(key, "id")   ? &fields.id
                                                         : NULL;
        if (field)
            *field = key + 1;
    }
    return fields;
}

/* Kineto's categories, in both the 2021 spellings and the later ones. */
static EventKind kind_of_category(const JsonValue *category) {
    if (json_is(category, "cpu_op") || json_is(category, "Operator"))
        return EVENT_OPERATOR;
    if (json_is(category, "cuda_runtime") || json_is(category, "Runtime"))
        return EVENT_RUNTIME;
    if (json_is(category, "kernel") || json_is(category, "Kernel"))
        return EVENT_KERNEL;
    if (json_is(category, "python_function"))
        return EVENT_PYTHON;
    if (json_is(category, "cuda_driver"))
        return EVENT_DRIVER;
    if (json_is(category, "gpu_memcpy") || json_is(category, "Memcpy"))
        return EVENT_COPY;
    if (json_is(category, "gpu_memset") || json_is(category, "Memset"))
        return EVENT_MEMSET;
    if (json_is(category, "gpu_user_annotation"))
        return EVENT_GPU_RANGE;
    if (json_is(category, "cuda_sync"))
        return EVENT_GPU_WAIT;
    return json_is(category, "overhead") ? EVENT_OVERHEAD : EVENT_RANGE;
}

static EventKind kind_of(Chrome *chrome, const Fields *fields, const Arguments *args) {
    EventKind kind = kind_of_category(fields->category);
    chrome->is_pytorch |= kind != EVENT_RANGE || json_is(fields->category, "user_annotation");
    if (chrome->is_export)
        return args->is_module ? EVENT_MODULE : json_is(fields->category, "mark") ? EVENT_MARK : kind;
    bool named = fields->name && fields->name->type == JSON_STRING;
    return kind == EVENT_PYTHON && named && text_after(fields->name->text, "nn.Module: ") ? EVENT_MODULE
                                                                                          : kind;
}

static void note_damage(Chrome *chrome) {
    if (!chrome->damage_offset)
        chrome->damage_offset = chrome->offset;
}

void chrome_count_damage(Chrome *chrome) {
    note_damage(chrome);
    trace_anomaly(chrome->trace, "malformed-event", 1,
                  "Entries that are not valid events were left out, the first at byte %" PRIu64 " of %s.",
                  chrome->offset, chrome->json.input->path);
}

void chrome_count_untimed(Chrome *chrome, int64_t count) {
    trace_anomaly(chrome->trace, "untimed", count, "Events with no usable time were left out.");
}

bool chrome_read_time(Chrome *chrome, const JsonValue *microseconds, int64_t *ns) {
    if (json_scaled(microseconds, 3, ns))
        return true;
    note_damage(chrome);
    trace_anomaly(chrome->trace, "untimed", 1,
                  "Events with no usable time were left out, the first at byte %" PRIu64 " of %s.",
                  chrome->offset, chrome->json.input->path);
    return false;
}

static void read_timed(Chrome *chrome, const Fields *fields, char phase) {
    int64_t start, duration = 0, correlation;
    if (!chrome_read_time(chrome, fields->ts, &start) ||
        (phase == 'X' && !chrome_read_time(chrome, fields->dur, &duration)))
        return;
    Arguments args = chrome_gather_arguments(fields->args);
    bool is_async = phase != 'X' && strchr("beSF", phase),
         is_bracket = is_async || phase == 'B' || phase == 'E';
    EventKind kind = is_async                     ? EVENT_RANGE
                     : is_bracket || phase == 'X' ? kind_of(chrome, fields, &args)
                                                  : EVENT_MARK;
    bool correlated = json_scaled(args.correlation, 0, &correlation);
    uint32_t row = chrome_row(chrome, fields->pid, fields->tid);
    Event event = {
        .start = start,
        .end = start + duration,
        .name = chrome_string(chrome, fields->name),
        .detail = chrome_read_detail(chrome, fields->name, &args),
        .correlation = correlated ? (uint32_t)correlation : 0,
        .track = chrome_track(chrome, row, kind, &args),
        .kind = kind,
        .flags = (correlated ? FLAG_CORRELATED : 0) | (is_async ? FLAG_DETACHED : 0),
    };
    event_set_sequence(&event, json_integer(args.sequence, -1), json_integer(args.forward_thread, 0));
    if (chrome->is_export && args.flags)
        event.flags |= json_integer(args.flags, 0) & 0xff & ~(FLAG_CORRELATED | FLAG_SEQUENCED);
    if (is_bracket)
        chrome_add_bracket(chrome, fields, row, event, strchr("BbS", phase));
    else
        trace_add(chrome->trace, event);
}

static bool is_profilers_own(const Chrome *chrome, const Fields *fields) {
    return !chrome->is_export && (json_is(fields->name, "Iteration Start: PyTorch Profiler") ||
                                  json_is(fields->name, "Record Window End"));
}

static void read_phase(Chrome *chrome, const Fields *fields, char phase) {
    switch (phase) {
    case 'X':
        if (!json_is(fields->category, "Trace")) /* the profiler's own span */
            read_timed(chrome, fields, phase);
        break;
    case 'i':
    case 'I':
        if (json_is(fields->name, "[memory]") && !chrome->is_export)
            chrome_read_allocation(chrome, fields);
        else if (!is_profilers_own(chrome, fields))
            read_timed(chrome, fields, phase);
        break;
    case 'B':
    case 'E':
    case 'b': /* async ranges, in the nestable and the older convention */
    case 'e':
    case 'S':
    case 'F':
    case 'n': /* their steps, and marks */
    case 'T':
    case 'p':
    case 'R':
        read_timed(chrome, fields, phase);
        break;
    case 'C':
        chrome_read_counter(chrome, fields);
        break;
    case 'M':
        chrome_read_metadata(chrome, fields);
        break;
    case 's':
    case 't':
    case 'f':
        chrome_read_flow(chrome, fields, phase == 's');
        break;
    default:
        trace_anomaly(
            chrome->trace, "unsupported-events", 1,
            "Events of kinds that take no time, such as object snapshots, memory dumps and samples, "
            "are not shown. The first has the phase '%c'.",
            phase > ' ' && phase <= '~' ? phase : '?');
    }
}

void chrome_read_event(Chrome *chrome, const JsonValue *object) {
    Fields fields = object->type == JSON_OBJECT ? gather_fields(object) : (Fields){0};
    if (fields.object && object->size == 1) { /* TensorFlow ends every trace with one */
        if (!chrome->json.liberties++)
            chrome->json.first_liberty = chrome->offset;
    } else if (!fields.phase || fields.phase->length != 1) {
        chrome_count_damage(chrome);
    } else {
        chrome->entries++;
        read_phase(chrome, &fields, *fields.phase->text);
    }
}
