/* What can only be worked out once every event and top-level key has been read. */
#include "import/chrome.h"
#include "import/json_list.h"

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
    chrome_drop_strays(chrome);
    chrome_pair_brackets(chrome);
    chrome_apply_names(chrome);
    if (!chrome->is_export) {
        chrome_find_gpu_rows(chrome);
        chrome_follow_flows(chrome);
        chrome_drop_untimed(chrome);
        chrome_settle_counters(chrome, chrome->rank);
        input->format = chrome->is_tensorflow ? "tensorflow" : chrome->is_pytorch ? "kineto" : "chrome";
    }
    chrome_move_to_base(chrome);
    describe_processes(chrome);
    describe_devices(chrome);
    json_count_liberties(&chrome->json, chrome->trace);
}
