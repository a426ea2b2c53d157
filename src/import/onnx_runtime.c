/* ONNX Runtime's profile: a list of whole events, in microseconds from the start of its session. */
#include "import/onnx_runtime.h"

#include "base/text.h"
#include "import/json_list.h"

#define NODE_SUFFIX "_kernel_time"

typedef struct {
    Trace *trace;
    JsonStream json;
    JsonDamage damage;
    NodePlace place;
    bool nodes_only, is_cut;
    int64_t events, gpu_operations;
    Buffer name;
} Profiler;

/* Any program may give a range such a name, so the category must be ONNX Runtime's too. */
static bool recognises(const Input *input) {
    enum { FIRST_EVENTS_BYTES = 4096 };
    static const char *const own_words[][2] = {{"\"Session\"", "\"model_loading_"},
                                               {"\"Session\"", "\"session_initialization\""},
                                               {"\"Node\"", NODE_SUFFIX "\""}};
    if (input->is_folder)
        return false;
    const char *text = input->window.items;
    text += strspn(text, " \t\r\n");
    size_t length = strnlen(text, FIRST_EVENTS_BYTES);
    for (size_t i = 0; *text == '[' && i < LENGTH(own_words); i++)
        if (memmem(text, length, own_words[i][0], strlen(own_words[i][0])) &&
            memmem(text, length, own_words[i][1], strlen(own_words[i][1])))
            return true;
    return false;
}

static void append_text(Profiler *profiler, const JsonValue *value) {
    size_t length;
    const char *text = json_text(&profiler->json, value, &length);
    buffer_append(&profiler->name, text, length);
}

/* From [{"float": [1, 4]}, ...]. Scalars are left out. */
static void append_shapes(Profiler *profiler, const JsonValue *inputs) {
    const char *before = ", input = ";
    each_item (input, inputs) {
        const JsonValue *shape = input->type == JSON_OBJECT && input->size > 2 ? json_first(input) + 1 : NULL;
        if (!shape || shape->type != JSON_ARRAY || shape->size == 1)
            continue;
        buffer_printf(&profiler->name, "%s[", before);
        each_item (size, shape) {
            buffer_append(&profiler->name, ",", size > json_first(shape));
            append_text(profiler, size);
        }
        array_push(&profiler->name, ']');
        before = " ";
    }
}

/* Gives it the form that analysis/framework_layers.h reads. False for the fences around a node. */
static bool name_node(Profiler *profiler, const JsonValue *name, const JsonValue *args) {
    Buffer *text = &profiler->name;
    buffer_printf(text, "node:");
    append_text(profiler, json_member(args, "op_name"));
    array_push(text, ':');
    append_text(profiler, name);
    size_t length = text->count - MIN(text->count, strlen(NODE_SUFFIX));
    if (strcmp(buffer_text(text) + length, NODE_SUFFIX) != 0)
        return false;
    text->count = length;
    append_shapes(profiler, json_member(args, "input_type_shape"));
    if (json_member(args, "provider")) {
        buffer_printf(text, ", provider = ");
        append_text(profiler, json_member(args, "provider"));
    }
    return true;
}

static void place_on_gpu(Profiler *profiler, Event *event, const JsonValue *args) {
    static const char *const grid[] = {"grid_x", "grid_y", "grid_z"}, *const block[] = {"block_x", "block_y",
                                                                                        "block_z"};
    Trace *trace = profiler->trace;
    event->kind = text_after(buffer_text(&profiler->name), "Memcpy") ? EVENT_COPY : EVENT_KERNEL;
    event->track = trace_stream(trace, profiler->place.process, trace_device(trace, 0, 0, 0), 0,
                                json_integer(json_member(args, "stream"), 0));
    Detail detail = {0};
    for (size_t i = 0; i < LENGTH(grid) && event->kind == EVENT_KERNEL; i++) {
        detail.grid[i] = (uint32_t)json_integer(json_member(args, grid[i]), 0);
        detail.block[i] = (uint32_t)json_integer(json_member(args, block[i]), 0);
    }
    event->detail = trace_detail(trace, &detail);
    profiler->gpu_operations++;
}

static bool read_times(const JsonValue *object, int64_t origin, Event *event) {
    int64_t start, duration;
    if (!json_scaled(json_member(object, "ts"), 3, &start) ||
        !json_scaled(json_member(object, "dur"), 3, &duration) || start < 0 || duration < 0 ||
        start > LONGEST_PROFILE_NS / 2 || duration > LONGEST_PROFILE_NS / 2)
        return false;
    *event = (Event){.start = origin + start, .end = origin + start + duration, .kind = EVENT_RANGE};
    return true;
}

static bool read_event(void *context, const JsonValue *object) {
    Profiler *profiler = context;
    const JsonValue *category = json_member(object, "cat"), *name = json_member(object, "name");
    const JsonValue *args = json_member(object, "args");
    Event event;
    if (!name || !read_times(object, profiler->place.origin, &event))
        return false;
    bool is_node = json_is(category, "Node");
    profiler->name.count = 0;
    if ((is_node ? !name_node(profiler, name, args) : profiler->nodes_only) ||
        event.start < profiler->place.start || event.end > profiler->place.end)
        return true;
    if (!is_node && json_is(name, "model_run"))
        buffer_printf(&profiler->name, "predict:model");
    else if (!is_node)
        append_text(profiler, name);

    Trace *trace = profiler->trace;
    if (profiler->place.process == NO_ID)
        profiler->place.process = trace_add_process(trace, json_integer(json_member(object, "pid"), UNKNOWN));
    if (json_is(category, "Kernel"))
        place_on_gpu(profiler, &event, args);
    else
        event.track =
            trace_thread(trace, profiler->place.process, json_integer(json_member(object, "tid"), 0));
    event.name = trace_string(trace, buffer_text(&profiler->name));
    trace_add(trace, event);
    profiler->events++;
    return true;
}

static void read_events(Profiler *profiler) {
    JsonStream *json = &profiler->json;
    profiler->is_cut = !json_accept(json, '[') ||
                       json_read_records(json, &profiler->damage, read_event, profiler) != JSON_OK ||
                       json_peek(json) != JSON_END || json->input->broken;
    json_stream_free(json);
    array_free(&profiler->name);
}

bool onnx_runtime_read_nodes(Input *input, Trace *trace, NodePlace place) {
    Profiler profiler = {.trace = trace, .json.input = input, .place = place, .nodes_only = true};
    read_events(&profiler);
    return !profiler.is_cut && !profiler.damage.malformed.count;
}

static bool read_profile(Input *input, Trace *trace, Error *error) {
    Profiler profiler = {.trace = trace, .json.input = input, .place = {NO_ID, 0, 0, INT64_MAX}};
    read_events(&profiler);
    if (!profiler.events)
        return error_set(error,
                         "%s: an ONNX Runtime profile with no whole event; check that its session ended",
                         input->path);
    trace->run.complete &= !profiler.is_cut;
    trace_anomaly(trace, "truncated", profiler.is_cut,
                  "%s ends early or stops being JSON. The whole events before that were kept.", input->path);
    json_count_damage(&profiler.json, &profiler.damage, trace);
    trace_anomaly(
        trace, "onnx-gpu-unlinked", profiler.gpu_operations,
        "ONNX Runtime's profile has no launch calls, so GPU work is named by its kernels and not by its nodes.");
    return true;
}

const Reader onnx_runtime_reader = {.name = "onnxruntime", .recognises = recognises, .read = read_profile};
