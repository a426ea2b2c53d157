/* TensorFlow and JAX mark GPU work only by the names of the process and thread that it is drawn on, so it is
 * first read as host ranges and then moved.
 *   TensorFlow 2, JAX:  process "/device:GPU:0", with threads "Stream #14(Compute)", "XLA Ops", "Steps"...
 *   TensorFlow 1:       processes "/gpu:0/stream:12 Compute"; "/gpu:0/stream:all" and "/gpu:0/memcpy" list
 *                       the same work again, and "/job:localhost/.../gpu:0 Compute" is the host's side. */
#include "base/text.h"
#include "import/chrome.h"

enum { LONGEST_DEVICE_NAME = 512 }; /* bounds the search in each thread's process name */

/* Of two rows that list an operation, the earlier kind keeps it. */
typedef enum { HOST_ROW, STREAM_ROW, COPIES_ROW, ALL_STREAMS_ROW, DERIVED_ROW } RowRole;

typedef struct {
    RowRole role;
    uint32_t stream;
} Destination;

static int64_t leading_number(const char *text, const char **rest) {
    char *end;
    int64_t number = strtoll(text, &end, 10);
    *rest = end;
    return number;
}

static Destination destination_of(Chrome *chrome, uint32_t id) {
    enum { COPIES_NUMBER = -2, ALL_STREAMS_NUMBER = -1 };
    Trace *trace = chrome->trace;
    const Track track = trace->tracks.items[id];
    const char *process = trace_text(trace, trace->processes.items[track.process].name), *rest, *number;
    const char *gpu = strcasestr(process, "/device:GPU:");
    gpu = gpu ? gpu + strlen("/device:GPU:") : text_after(process, "/gpu:");
    if (track.device != NO_ID || !gpu || *gpu < '0' || *gpu > '9')
        return (Destination){HOST_ROW, 0};
    int64_t ordinal = leading_number(gpu, &rest), stream = track.number;
    RowRole role = STREAM_ROW;
    StringId name = 0;
    if (text_after(rest, "/stream:all")) {
        role = ALL_STREAMS_ROW;
        stream = ALL_STREAMS_NUMBER;
        name = trace_string(trace, "All streams");
    } else if (text_after(rest, "/memcpy")) {
        role = COPIES_ROW;
        stream = COPIES_NUMBER;
        name = trace_string(trace, "Copies");
    } else if ((number = text_after(rest, "/stream:")) ||
               (number = text_after(trace_text(trace, track.name), "Stream #"))) {
        stream = leading_number(number, &rest);
    } else if (text_after(rest, " Compute") || text_after(rest, " Tensors")) {
        return (Destination){HOST_ROW, 0};
    } else {
        role = DERIVED_ROW;
        name = track.name;
    }
    /* A derived row's tid may equal a stream's number, so it gets a context of its own. */
    uint32_t moved =
        trace_stream(trace, chrome->unowned, chrome_device(chrome, ordinal), role == DERIVED_ROW, stream);
    trace->tracks.items[moved].name = name;
    return (Destination){role, moved};
}

static EventKind kind_on_gpu(const char *name, RowRole role) {
    static const char *const not_work[] = {"MemoryAlloc", "MemoryFree", "MemoryResidency", "HostRegister",
                                           "HostUnregister"};
    if (role == DERIVED_ROW)
        return EVENT_GPU_RANGE;
    if (!strncasecmp(name, "memset", strlen("memset")))
        return EVENT_MEMSET;
    if (role == COPIES_ROW || !strncasecmp(name, "memcpy", strlen("memcpy")))
        return EVENT_COPY;
    for (size_t i = 0; i < LENGTH(not_work); i++)
        if (!strcmp(name, not_work[i]))
            return EVENT_GPU_RANGE;
    return !strcmp(name, "cuStreamSynchronize") || !strcmp(name, "cuCtxSynchronize") ? EVENT_GPU_WAIT
                                                                                     : EVENT_KERNEL;
}

/* Marks the operations that a better row also lists. What the row of copies lists is a copy. */
static void find_repeats(Chrome *chrome, const Destination *destinations, bool *is_repeat) {
    Trace *trace = chrome->trace;
    Pool keys = {0};
    ARRAY(Event *) firsts = {0};
    for (RowRole role = STREAM_ROW; role <= ALL_STREAMS_ROW; role++) {
        for (size_t i = chrome->first_event; i < trace->events.count; i++) {
            Event *event = &trace->events.items[i];
            const Destination *destination = &destinations[event->track];
            if (destination->role != role)
                continue;
            const int64_t key[] = {trace->tracks.items[destination->stream].device, event->start, event->end,
                                   event->name};
            uint32_t id = pool_intern(&keys, key, sizeof key);
            if (id >= firsts.count) {
                array_push(&firsts, event);
                continue;
            }
            Event *first = firsts.items[id];
            is_repeat[i - chrome->first_event] = destinations[first->track].role < role;
            if (role == COPIES_ROW && first->kind == EVENT_KERNEL)
                first->kind = EVENT_COPY;
        }
    }
    pool_free(&keys);
    array_free(&firsts);
}

static void move_events(Chrome *chrome, const Destination *destinations, bool has_repeats) {
    Trace *trace = chrome->trace;
    for (size_t i = chrome->first_event; i < trace->events.count; i++) {
        Event *event = &trace->events.items[i];
        RowRole role = destinations[event->track].role;
        if (role != HOST_ROW) {
            bool is_work = event->kind != EVENT_MARK && !(event->flags & FLAG_DETACHED);
            event->kind = kind_on_gpu(trace_text(trace, event->name), is_work ? role : DERIVED_ROW);
            event->flags &= FLAG_CORRELATED | FLAG_UNCLOSED;
        } else if (event->kind == EVENT_RANGE && event->flags == FLAG_CORRELATED) {
            event->kind = EVENT_DRIVER; /* often named after the kernel that it launches */
        }
    }
    bool *is_repeat = memory_new(trace->events.count - chrome->first_event, sizeof *is_repeat);
    if (has_repeats)
        find_repeats(chrome, destinations, is_repeat);
    size_t kept = chrome->first_event;
    for (size_t i = kept; i < trace->events.count; i++) {
        Event event = trace->events.items[i];
        if (destinations[event.track].role != HOST_ROW)
            event.track = destinations[event.track].stream;
        if (!is_repeat[i - chrome->first_event])
            trace->events.items[kept++] = event;
    }
    trace->events.count = kept;
    free(is_repeat);
}

void chrome_find_gpu_rows(Chrome *chrome) {
    Trace *trace = chrome->trace;
    size_t count = trace->tracks.count;
    Destination *destinations = memory_new(count, sizeof *destinations);
    bool has_gpu_rows = false, has_repeats = false;
    for (size_t id = chrome->first_track; id < count && !*chrome->refusal.message; id++) {
        const char *process = trace_text(trace, trace->processes.items[trace->tracks.items[id].process].name);
        if (strnlen(process, LONGEST_DEVICE_NAME) == LONGEST_DEVICE_NAME)
            continue;
        destinations[id] = destination_of(chrome, (uint32_t)id);
        has_gpu_rows |= destinations[id].role != HOST_ROW;
        has_repeats |= destinations[id].role == COPIES_ROW || destinations[id].role == ALL_STREAMS_ROW;
        chrome->is_tensorflow |= has_gpu_rows || strstr(process, "/host:CPU") || text_after(process, "/job:");
    }
    if (has_gpu_rows)
        move_events(chrome, destinations, has_repeats);
    free(destinations);
}
