/* One entry of traceEvents. Both the 2021 spellings and the later ones are read. */
#include "base/text.h"
#include "import/kineto.h"

#include <inttypes.h>

typedef struct {
    const JsonValue *phase, *category, *name, *pid, *tid, *ts, *dur, *args;
} Fields;

typedef struct {
    const JsonValue *correlation, *device, *stream, *bytes, *grid, *block, *registers, *shared, *shapes;
    const JsonValue *sequence, *forward_thread;
} Arguments;

static Fields gather_fields(const JsonValue *object) {
    Fields fields = {0};
    for (const JsonValue *key = json_first(object); key < json_end(object); key = json_next_key(key)) {
        const JsonValue **field = json_is(key, "ph")     ? &fields.phase
                                  : json_is(key, "cat")  ? &fields.category
                                  : json_is(key, "name") ? &fields.name
                                  : json_is(key, "pid")  ? &fields.pid
                                  : json_is(key, "tid")  ? &fields.tid
                                  : json_is(key, "ts")   ? &fields.ts
                                  : json_is(key, "dur")  ? &fields.dur
                                  : json_is(key, "args") ? &fields.args
                                                         : NULL;
        if (field)
            *field = key + 1;
    }
    return fields;
}

/* Only these arguments are kept: others can hold paths and secrets. */
static Arguments gather_arguments(const JsonValue *object) {
    Arguments args = {0};
    if (!object || object->type != JSON_OBJECT)
        return args;
    for (const JsonValue *key = json_first(object); key < json_end(object); key = json_next_key(key)) {
        const JsonValue **field = json_is(key, "correlation")            ? &args.correlation
                                  : json_is(key, "device")               ? &args.device
                                  : json_is(key, "stream")               ? &args.stream
                                  : json_is(key, "bytes")                ? &args.bytes
                                  : json_is(key, "grid")                 ? &args.grid
                                  : json_is(key, "block")                ? &args.block
                                  : json_is(key, "registers per thread") ? &args.registers
                                  : json_is(key, "shared memory")        ? &args.shared
                                  : json_is(key, "Input Dims")           ? &args.shapes
                                  : json_is(key, "Sequence number")      ? &args.sequence
                                  : json_is(key, "Fwd thread id")        ? &args.forward_thread
                                  : json_is(key, "Input dims")           ? &args.shapes
                                                                         : NULL;
        if (field)
            *field = key + 1;
    }
    return args;
}

static EventKind kind_of(const Fields *fields) {
    const JsonValue *category = fields->category;
    if (json_is(category, "cpu_op") || json_is(category, "Operator"))
        return EVENT_OPERATOR;
    if (json_is(category, "cuda_runtime") || json_is(category, "Runtime"))
        return EVENT_RUNTIME;
    if (json_is(category, "kernel") || json_is(category, "Kernel"))
        return EVENT_KERNEL;
    if (json_is(category, "python_function")) {
        bool named = fields->name && fields->name->type == JSON_STRING;
        return named && text_after(fields->name->text, "nn.Module: ") ? EVENT_MODULE : EVENT_PYTHON;
    }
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

StringId kineto_string(Kineto *kineto, const JsonValue *value) {
    size_t length;
    const char *text = json_text(&kineto->json, value, &length);
    return trace_intern(kineto->trace, text, length);
}

/* Ids are numbers, numbers in quotes, or names. A name gets an id below any real one, and is returned. */
static int64_t read_id(Kineto *kineto, const JsonValue *value, StringId *name) {
    int64_t id = 0;
    *name = !value || json_scaled(value, 0, &id) ? 0 : kineto_string(kineto, value);
    return *name ? UNKNOWN + *name : id;
}

static uint32_t process_of(Kineto *kineto, const JsonValue *value) {
    StringId name;
    int64_t pid = read_id(kineto, value, &name);
    uint32_t process = kineto->unowned + 1 + pool_intern(&kineto->pids, &pid, sizeof pid);
    if (process == kineto->trace->processes.count) {
        trace_add_process(kineto->trace, name ? UNKNOWN : pid);
        kineto->trace->processes.items[process].name = name;
    }
    return process;
}

static uint32_t thread_of(Kineto *kineto, const Fields *fields, EventKind kind) {
    bool may_lack_pid = kind == EVENT_PYTHON || kind == EVENT_OVERHEAD;
    bool unowned = may_lack_pid && json_integer(fields->pid, 0) <= 0;
    StringId name;
    int64_t thread_id = read_id(kineto, fields->tid, &name);
    if (unowned && kind == EVENT_OVERHEAD) {
        name = trace_string(kineto->trace, "profiler");
        thread_id = UNKNOWN + name;
    }
    uint32_t process = unowned ? kineto->unowned : process_of(kineto, fields->pid);
    uint32_t track = trace_thread(kineto->trace, process, thread_id);
    if (name)
        kineto->trace->tracks.items[track].name = name;
    return track;
}

static uint32_t stream_of(Kineto *kineto, const Fields *fields, const Arguments *args) {
    int64_t ordinal = json_integer(args->device, json_integer(fields->pid, 0));
    int64_t stream = json_integer(args->stream, json_integer(fields->tid, 0));
    /* The context is left out because annotations on a stream do not give it. */
    return trace_stream(kineto->trace, kineto->unowned, trace_device(kineto->trace, 0, 0, ordinal), 0,
                        stream);
}

static void read_dimensions(const JsonValue *array, uint32_t dimensions[3]) {
    if (array && array->type == JSON_ARRAY && array->size == 4)
        for (int i = 0; i < 3; i++)
            dimensions[i] = (uint32_t)json_integer(&json_first(array)[i], 0);
}

static void append_shape(Buffer *out, const JsonValue *value) {
    if (value->type != JSON_ARRAY) {
        buffer_append(out, value->text, value->type == JSON_NUMBER ? value->length : 0);
        return;
    }
    array_push(out, '[');
    for (const JsonValue *item = json_first(value); item < json_end(value); item += item->size) {
        buffer_append(out, ",", item > json_first(value));
        append_shape(out, item);
    }
    array_push(out, ']');
}

/* Scalars have the shape [], and are left out. */
static StringId read_shapes(Kineto *kineto, const JsonValue *inputs) {
    if (!inputs || inputs->type != JSON_ARRAY)
        return 0;
    Buffer *text = &kineto->scratch;
    text->count = 0;
    for (const JsonValue *input = json_first(inputs); input < json_end(inputs); input += input->size) {
        if (input->type != JSON_ARRAY || input->size == 1)
            continue;
        buffer_append(text, " ", text->count > 0);
        append_shape(text, input);
    }
    return trace_string(kineto->trace, buffer_text(text));
}

static uint32_t read_detail(Kineto *kineto, const Arguments *args) {
    if (!args->bytes && !args->grid && !args->shapes)
        return 0;
    Detail detail = {
        .bytes = json_integer(args->bytes, 0),
        .registers = (uint32_t)json_integer(args->registers, 0),
        .shared_bytes = (uint32_t)json_integer(args->shared, 0),
        .shapes = read_shapes(kineto, args->shapes),
    };
    read_dimensions(args->grid, detail.grid);
    read_dimensions(args->block, detail.block);
    return trace_detail(kineto->trace, &detail);
}

static void note_damage(Kineto *kineto, uint64_t offset) {
    if (!kineto->damage_offset)
        kineto->damage_offset = offset;
}

void kineto_count_untimed(Kineto *kineto, int64_t count) {
    trace_anomaly(kineto->trace, "untimed", count, "Events with no usable time were left out.");
}

static bool read_timed(Kineto *kineto, const Fields *fields, EventKind kind, Event *event) {
    int64_t start, duration = 0, correlation;
    if (!json_scaled(fields->ts, 3, &start) ||
        (json_is(fields->phase, "X") && !json_scaled(fields->dur, 3, &duration))) {
        note_damage(kineto, json_offset(&kineto->json));
        kineto_count_untimed(kineto, 1);
        return false;
    }
    Arguments args = gather_arguments(fields->args);
    bool correlated = json_scaled(args.correlation, 0, &correlation);
    *event = (Event){
        .start = start,
        .end = start + duration,
        .name = kineto_string(kineto, fields->name),
        .detail = read_detail(kineto, &args),
        .correlation = correlated ? (uint32_t)correlation : 0,
        .track = kind >= EVENT_KERNEL ? stream_of(kineto, fields, &args) : thread_of(kineto, fields, kind),
        .kind = kind,
        .flags = correlated ? FLAG_CORRELATED : 0,
    };
    event_set_sequence(event, json_integer(args.sequence, -1), json_integer(args.forward_thread, 0));
    return true;
}

static void read_begin_or_end(Kineto *kineto, const Fields *fields, bool begins) {
    Event event;
    if (!read_timed(kineto, fields, kind_of(fields), &event))
        return;
    while (kineto->open.count <= event.track)
        array_push(&kineto->open, (OpenEvents){0});
    OpenEvents *open = &kineto->open.items[event.track];
    if (begins) {
        array_push(open, event);
    } else if (open->count) {
        Event begun = open->items[--open->count];
        begun.end = event.start;
        trace_add(kineto->trace, begun);
    } else {
        trace_anomaly(kineto->trace, "unmatched-end", 1, "Range ends that had no start were left out.");
    }
}

static void count_unsupported(Kineto *kineto) {
    trace_anomaly(
        kineto->trace, "unsupported-events", 1,
        "Counter and async events, and allocations with no GPU total, are not shown. No time figure depends on them.");
}

/* The total is what PyTorch's allocator has handed out. 2021 traces give only changes, from no known start.
 */
static void read_allocation(Kineto *kineto, const Fields *fields) {
    enum { CUDA_DEVICE_TYPE = 1 };
    int64_t time, total, ordinal = json_integer(json_member(fields->args, "Device Id"), -1);
    if (json_integer(json_member(fields->args, "Device Type"), 0) != CUDA_DEVICE_TYPE || ordinal < 0 ||
        !json_scaled(json_member(fields->args, "Total Allocated"), 0, &total) ||
        !json_scaled(fields->ts, 3, &time)) {
        count_unsupported(kineto);
        return;
    }
    uint32_t device = trace_device(kineto->trace, 0, 0, ordinal);
    trace_sample(kineto->trace, trace_counter(kineto->trace, COUNTER_MEMORY, device), time, total);
}

static void read_instant(Kineto *kineto, const Fields *fields) {
    Event event;
    bool profilers_own = json_is(fields->name, "Iteration Start: PyTorch Profiler") ||
                         json_is(fields->name, "Record Window End");
    if (json_is(fields->name, "[memory]"))
        read_allocation(kineto, fields);
    else if (!profilers_own && read_timed(kineto, fields, EVENT_MARK, &event))
        trace_add(kineto->trace, event);
}

/* "thread 25772 (python)" names the thread "python". */
static StringId read_thread_name(Kineto *kineto, const JsonValue *value) {
    StringId whole = kineto_string(kineto, value);
    const char *rest = text_after(trace_text(kineto->trace, whole), "thread ");
    rest = rest ? text_after(rest + strspn(rest, "-0123456789"), " (") : NULL;
    return rest && *rest ? trace_intern(kineto->trace, rest, strlen(rest) - 1) : whole;
}

static void read_metadata(Kineto *kineto, const Fields *fields) {
    const JsonValue *name = json_member(fields->args, "name");
    KinetoName entry = {.thread_id = UNKNOWN};
    if (json_is(fields->name, "thread_name")) {
        entry.thread_id = read_id(kineto, fields->tid, &entry.name);
        entry.name = read_thread_name(kineto, name);
    } else if (json_is(fields->name, "process_name")) {
        entry.name = kineto_string(kineto, name);
    }
    if (entry.name) {
        entry.process = process_of(kineto, fields->pid);
        array_push(&kineto->names, entry);
    }
}

void kineto_count_damage(Kineto *kineto, uint64_t offset) {
    note_damage(kineto, offset);
    trace_anomaly(kineto->trace, "malformed-event", 1,
                  "Entries that are not valid events were left out, the first near byte %" PRIu64 " of %s.",
                  offset, kineto->json.input->path);
}

void kineto_read_event(Kineto *kineto, const JsonValue *object) {
    Fields fields = object->type == JSON_OBJECT ? gather_fields(object) : (Fields){0};
    if (!fields.phase || fields.phase->length != 1) {
        kineto_count_damage(kineto, json_offset(&kineto->json));
        return;
    }
    kineto->entries++;
    Event event;
    switch (*fields.phase->text) {
    case 'X': /* "Trace" is the profiler's own span */
        if (!json_is(fields.category, "Trace") && read_timed(kineto, &fields, kind_of(&fields), &event))
            trace_add(kineto->trace, event);
        break;
    case 'B':
    case 'E':
        read_begin_or_end(kineto, &fields, *fields.phase->text == 'B');
        break;
    case 'i':
    case 'I':
        read_instant(kineto, &fields);
        break;
    case 'M':
        read_metadata(kineto, &fields);
        break;
    case 's': /* flows are often unbalanced or missing; correlation ids say the same */
    case 't':
    case 'f':
        break;
    default:
        count_unsupported(kineto);
    }
}
