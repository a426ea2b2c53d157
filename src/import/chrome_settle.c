/* What can only be worked out once every event and top-level key has been read. */
#include "import/chrome.h"
#include "import/json_list.h"

static bool is_timed_by_cupti(const Event *event) {
    return event->kind >= EVENT_KERNEL || (kind_is_api_call(event->kind) && !event->end);
}

/* CUPTI gives time 0 to work that it could not time. Among real clock values that is no time at all. A host
 * range can well begin a trace and be alone for a minute, so it takes more to doubt one. */
static void drop_untimed(Chrome *chrome) {
    const int64_t minute_ns = 60 * (int64_t)1000000000, day_ns = minute_ns * 60 * 24;
    Trace *trace = chrome->trace;
    Event *events = trace->events.items;
    int64_t first_nonzero = INT64_MAX;
    bool host_has_zero = false;
    for (size_t i = chrome->first_event; i < trace->events.count; i++) {
        first_nonzero = events[i].start ? MIN(first_nonzero, events[i].start) : first_nonzero;
        host_has_zero |= !events[i].start && !is_timed_by_cupti(&events[i]);
    }
    if (first_nonzero == INT64_MAX || first_nonzero < 0 || (host_has_zero && first_nonzero <= minute_ns))
        return;
    size_t kept = chrome->first_event;
    for (size_t i = kept; i < trace->events.count; i++)
        if (events[i].start || (is_timed_by_cupti(&events[i]) ? events[i].end && first_nonzero <= minute_ns
                                                              : first_nonzero <= day_ns))
            events[kept++] = events[i];
    chrome_count_untimed(chrome, (int64_t)(trace->events.count - kept));
    trace->events.count = kept;
}

static void move_to_base(Chrome *chrome, int64_t base_ns) {
    Trace *trace = chrome->trace;
    size_t kept = chrome->first_event;
    for (size_t i = kept; i < trace->events.count; i++) {
        Event event = trace->events.items[i];
        if (!__builtin_add_overflow(event.start, base_ns, &event.start) &&
            !__builtin_add_overflow(event.end, base_ns, &event.end))
            trace->events.items[kept++] = event;
    }
    chrome_count_untimed(chrome, (int64_t)(trace->events.count - kept));
    trace->events.count = kept;
    for (size_t i = chrome->first_sample; i < trace->samples.count; i++)
        trace->samples.items[i].time += base_ns;
}

static uint32_t busiest_process(const Chrome *chrome) {
    const Trace *trace = chrome->trace;
    uint32_t busiest = chrome->unowned;
    size_t *counts = memory_new(trace->processes.count, sizeof *counts);
    for (size_t i = chrome->first_event; i < trace->events.count; i++) {
        uint32_t process = trace->tracks.items[trace->events.items[i].track].process;
        if (process > chrome->unowned && ++counts[process] > counts[busiest])
            busiest = process;
    }
    free(counts);
    return busiest;
}

/* One file is one process's recording, whatever pids its events carry. */
static void describe_processes(Chrome *chrome) {
    Trace *trace = chrome->trace;
    uint32_t owner = busiest_process(chrome);
    for (size_t i = chrome->first_track; i < trace->tracks.count; i++)
        if (trace->tracks.items[i].process == chrome->unowned)
            trace->tracks.items[i].process = owner;
    for (size_t i = chrome->unowned; i < trace->processes.count; i++) {
        trace->processes.items[i].id_space = owner;
        trace->processes.items[i].rank = chrome->rank;
        trace->processes.items[i].host = chrome->host;
    }
}

static void describe_devices(Chrome *chrome) {
    Trace *trace = chrome->trace;
    for (size_t i = chrome->first_device; i < trace->devices.count; i++) {
        Device *device = &trace->devices.items[i];
        array_each (described, &chrome->described_devices)
            if (described->ordinal == device->ordinal)
                *device = *described;
        device->host = chrome->host;
        device->input = trace->input;
    }
}

void chrome_settle(Chrome *chrome) {
    Input *input = chrome->json.input;
    chrome_pair_brackets(chrome);
    chrome_apply_names(chrome);
    if (!chrome->is_export) {
        chrome_find_gpu_rows(chrome);
        chrome_follow_flows(chrome);
        drop_untimed(chrome);
        chrome_settle_counters(chrome, chrome->rank);
        input->format = chrome->is_tensorflow ? "tensorflow" : chrome->is_pytorch ? "kineto" : "chrome";
    }
    move_to_base(chrome, chrome->base_ns);
    describe_processes(chrome);
    describe_devices(chrome);
    json_count_liberties(&chrome->json, chrome->trace);
}
