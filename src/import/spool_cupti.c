#include "import/spool_cupti.h"

#include "import/cuda_names.h"

#include <stdio.h>
#include <string.h>

static KnownDevice *find_device(CuptiReader *cupti, uint32_t ordinal) {
    array_each (device, &cupti->devices)
        if (device->ordinal == ordinal)
            return device;
    return NULL;
}

/* Spelt as nvidia-smi does. 0 if there is none. */
static StringId uuid_string(Trace *trace, const uint8_t bytes[16]) {
    static const uint8_t none[16];
    if (!memcmp(bytes, none, sizeof none))
        return 0;
    char text[48] = "GPU";
    for (size_t i = 0; i < sizeof none; i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        snprintf(text + strlen(text), 4, "%s%02x", starts_group ? "-" : "", bytes[i]);
    }
    return trace_string(trace, text);
}

static void add_device(CuptiReader *cupti, ProcessReader *reader, const SpoolDevice *record) {
    KnownDevice *known = find_device(cupti, record->ordinal);
    if (known && (known->visible || !record->visible))
        return;
    Trace *trace = reader->trace;
    StringId name = process_string(reader, record->record.name);
    uint32_t id = trace_device(trace, uuid_string(trace, record->uuid),
                               trace->processes.items[reader->process].host, record->ordinal);
    Device *device = &trace->devices.items[id];
    if (name) {
        device->name = name;
        device->multiprocessors = record->multiprocessors;
        device->memory_bytes = (int64_t)MIN(record->memory_bytes, INT64_MAX);
    }
    KnownDevice added = {record->ordinal, id, record->visible};
    if (known)
        *known = added;
    else
        array_push(&cupti->devices, added);
}

static const KnownContext *find_context(const CuptiReader *cupti, uint32_t context) {
    array_each (known, &cupti->contexts)
        if (known->context == context)
            return known;
    return NULL;
}

static void add_context(CuptiReader *cupti, const SpoolOperation *operation) {
    if (!find_context(cupti, operation->context))
        array_push(&cupti->contexts, (KnownContext){operation->context, operation->device});
}

static int by_id(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int64_t sort_and_count_repeats(IdArray *ids) {
    array_sort(ids, by_id);
    int64_t repeats = 0;
    for (size_t i = 1; i < ids->count; i++)
        repeats += ids->items[i] == ids->items[i - 1];
    return repeats;
}

static bool has_id(const IdArray *ids, uint32_t id) {
    return ids->count && bsearch(&id, ids->items, ids->count, sizeof id, by_id);
}

/* A pass of its own, as it needs the finished clock. */
static void list_calls_in_window(CuptiReader *cupti, ProcessReader *reader) {
    while (process_next_chunk(reader)) {
        for (const SpoolRecord *record; (record = spool_file_next_record(&reader->file));) {
            const SpoolCall *call = (const SpoolCall *)record;
            int64_t start;
            if ((record->kind == SPOOL_RUNTIME_CALL || record->kind == SPOOL_DRIVER_CALL) &&
                spool_clock_convert(&cupti->clock, call->start, &start) &&
                process_window_holds(reader, start))
                array_push(&cupti->window_correlations, call->correlation);
        }
    }
    spool_file_rewind(&reader->file);
    array_sort(&cupti->window_correlations, by_id);
}

void cupti_survey(CuptiReader *cupti, ProcessReader *reader) {
    while (process_next_chunk(reader)) {
        for (const SpoolRecord *record; (record = spool_file_next_record(&reader->file));) {
            const SpoolClockPair *pair = (const SpoolClockPair *)record;
            if (record->kind == SPOOL_CLOCK_PAIR && process_accepts_time(reader, pair->time))
                spool_clock_add(&cupti->clock, pair);
            else if (record->kind == SPOOL_DEVICE)
                add_device(cupti, reader, (const SpoolDevice *)record);
            else if (record->kind == SPOOL_GRAPH_NODE || record->kind == SPOOL_CAPTURED_RANGE)
                graphs_add(&cupti->graphs, reader, (const SpoolGraphNode *)record);
            else if (record->kind == SPOOL_KERNEL || record->kind == SPOOL_COPY ||
                     record->kind == SPOOL_MEMSET)
                add_context(cupti, (const SpoolOperation *)record);
            else if (record->kind == SPOOL_RUNTIME_CALL)
                array_push(&cupti->runtime_correlations, ((const SpoolCall *)record)->correlation);
        }
    }
    spool_file_rewind(&reader->file);
    graphs_finish(&cupti->graphs, reader->trace);
    trace_anomaly(
        reader->trace, "wrapped-correlation", sort_and_count_repeats(&cupti->runtime_correlations),
        "CUPTI's 32-bit launch ids ran out and were used again, so GPU work was joined to the nearest "
        "launch with its id; record less with --duration to rule out a wrong join.");
    trace_anomaly(
        reader->trace, "clock-step", spool_clock_finish(&cupti->clock),
        "CUPTI's clock jumped, so GPU times near the jump may be off: the system clock was set, or the "
        "program started a profiler of its own, such as torch.profiler.");
    if (reader->header->window_end != SPOOL_NEVER)
        list_calls_in_window(cupti, reader);
}

static StringId shown_name(CuptiReader *cupti, ProcessReader *reader, const SpoolRecord *record) {
    uint32_t key[] = {process_string(reader, record->name), record->kind};
    uint32_t index = pool_intern(&cupti->raw_names, key, sizeof key);
    if (index == cupti->shown_names.count) {
        const char *name = trace_text(reader->trace, key[0]);
        array_push(&cupti->shown_names,
                   (record->kind == SPOOL_KERNEL ? cuda_kernel_name : cuda_call_name)(reader->trace, name));
    }
    return cupti->shown_names.items[index];
}

static StringId transfer_name(Trace *trace, const SpoolTransfer *transfer) {
    return transfer->operation.record.kind == SPOOL_MEMSET
               ? cuda_memset_name(trace, transfer->destination)
               : cuda_copy_name(trace, transfer->direction, transfer->source, transfer->destination);
}

static bool convert_times(CuptiReader *cupti, ProcessReader *reader, int64_t start, int64_t end,
                          Event *event) {
    if (!spool_clock_convert(&cupti->clock, start, &event->start) ||
        !spool_clock_convert(&cupti->clock, end, &event->end)) {
        trace_anomaly(
            reader->trace, "untimed-record", 1,
            "CUPTI gave no time for some records, which were left out: the GPU had not finished them at "
            "exit (synchronise before it), or had no memory left for tracing.");
        return false;
    }
    if (event->end < event->start) {
        trace_anomaly(reader->trace, "reversed-record", 1,
                      "CUPTI gave records that end before they start, which were left out; record less with "
                      "--duration, or point DLPERF_CUPTI at a newer version.");
        return false;
    }
    return process_accepts_time(reader, event->start) && process_accepts_time(reader, event->end);
}

static void read_call(CuptiReader *cupti, ProcessReader *reader, const SpoolCall *call, EventKind kind) {
    Event event = {.kind = kind, .correlation = call->correlation};
    if (!convert_times(cupti, reader, call->start, call->end, &event) ||
        !process_window_holds(reader, event.start))
        return;
    event.flags = kind == EVENT_OVERHEAD ? 0 : FLAG_CORRELATED;
    event.name = shown_name(cupti, reader, &call->record);
    event.track = process_thread(reader, call->thread);
    process_add(reader, event);
}

/* A copy names both its driver call and its runtime call. The runtime call is the one the program made. */
static uint32_t transfer_correlation(CuptiReader *cupti, const SpoolTransfer *transfer) {
    uint32_t driver = transfer->operation.correlation, runtime = transfer->runtime_correlation;
    return runtime && has_id(&cupti->runtime_correlations, runtime) ? runtime : driver;
}

static uint32_t device_id(CuptiReader *cupti, ProcessReader *reader, uint32_t ordinal) {
    if (!find_device(cupti, ordinal))
        add_device(cupti, reader, &(SpoolDevice){.ordinal = ordinal});
    return find_device(cupti, ordinal)->id;
}

static void read_memory(CuptiReader *cupti, ProcessReader *reader, const SpoolMemory *memory) {
    const uint64_t largest_block = UINT64_C(1) << 44; /* keeps damage from overflowing a sum */
    Event moment = {0};
    if (memory->bytes < largest_block && convert_times(cupti, reader, memory->time, memory->time, &moment))
        array_push(&reader->memory,
                   (MemoryChange){moment.start + reader->to_wall_clock, memory->address,
                                  memory->record.kind == SPOOL_ALLOCATION ? (int64_t)memory->bytes : 0,
                                  device_id(cupti, reader, memory->device)});
}

/* Waits for an event or for the whole device are on no stream, and get a track of their own. */
static void read_wait(CuptiReader *cupti, ProcessReader *reader, const SpoolOperation *wait) {
    const KnownContext *context = find_context(cupti, wait->context);
    Event event = {.kind = EVENT_GPU_WAIT, .flags = FLAG_CORRELATED, .correlation = wait->correlation};
    if (!context || !convert_times(cupti, reader, wait->start, wait->end, &event) ||
        !process_window_holds(reader, event.start))
        return;
    Trace *trace = reader->trace;
    bool has_stream = wait->stream != SPOOL_NO_STREAM;
    event.name = process_string(reader, wait->record.name);
    event.track = trace_stream(trace, reader->process, device_id(cupti, reader, context->ordinal),
                               wait->context, has_stream ? (int64_t)wait->stream : -1);
    process_add(reader, event);
}

/* It ran within the window, or was launched there. */
static bool belongs_to_window(const CuptiReader *cupti, const ProcessReader *reader, const Event *event) {
    return event->end >= reader->header->window_start &&
           (event->start < reader->header->window_end ||
            has_id(&cupti->window_correlations, event->correlation));
}

static void read_operation(CuptiReader *cupti, ProcessReader *reader, const SpoolOperation *operation,
                           EventKind kind) {
    Event event = {.kind = kind, .flags = FLAG_CORRELATED, .correlation = operation->correlation};
    if (!convert_times(cupti, reader, operation->start, operation->end, &event))
        return;
    Detail detail = {0};
    if (operation->graph_node)
        detail.captured_in = graphs_captured_in(&cupti->graphs, operation->graph_node, event.start);
    if (kind == EVENT_KERNEL) {
        const SpoolKernel *kernel = (const SpoolKernel *)operation;
        memcpy(detail.grid, kernel->grid, sizeof detail.grid);
        memcpy(detail.block, kernel->block, sizeof detail.block);
        detail.registers = kernel->registers;
        detail.shared_bytes = kernel->shared_bytes;
        event.name = shown_name(cupti, reader, &operation->record);
    } else {
        const SpoolTransfer *transfer = (const SpoolTransfer *)operation;
        detail.bytes = (int64_t)MIN(transfer->bytes, INT64_MAX);
        event.name = transfer_name(reader->trace, transfer);
        event.correlation = transfer_correlation(cupti, transfer);
    }
    if (!belongs_to_window(cupti, reader, &event))
        return;
    event.detail = trace_detail(reader->trace, &detail);
    event.track = trace_stream(reader->trace, reader->process, device_id(cupti, reader, operation->device),
                               operation->context, operation->stream);
    process_add(reader, event);
    reader->gpu_operations++;
}

void cupti_read(CuptiReader *cupti, ProcessReader *reader, const SpoolRecord *record) {
    static const EventKind kinds[SPOOL_KIND_COUNT] = {
        [SPOOL_RUNTIME_CALL] = EVENT_RUNTIME,
        [SPOOL_DRIVER_CALL] = EVENT_DRIVER,
        [SPOOL_OVERHEAD] = EVENT_OVERHEAD,
        [SPOOL_KERNEL] = EVENT_KERNEL,
        [SPOOL_COPY] = EVENT_COPY,
        [SPOOL_MEMSET] = EVENT_MEMSET,
    };
    EventKind kind = kinds[record->kind];
    if (kind_is_gpu_operation(kind))
        read_operation(cupti, reader, (const SpoolOperation *)record, kind);
    else if (kind_is_api_call(kind) || kind == EVENT_OVERHEAD)
        read_call(cupti, reader, (const SpoolCall *)record, kind);
    else if (record->kind == SPOOL_ALLOCATION || record->kind == SPOOL_RELEASE)
        read_memory(cupti, reader, (const SpoolMemory *)record);
    else if (record->kind == SPOOL_WAIT)
        read_wait(cupti, reader, (const SpoolOperation *)record);
}

void cupti_reader_free(CuptiReader *cupti) {
    spool_clock_free(&cupti->clock);
    graph_reader_free(&cupti->graphs);
    array_free(&cupti->devices);
    array_free(&cupti->contexts);
    array_free(&cupti->runtime_correlations);
    array_free(&cupti->window_correlations);
    array_free(&cupti->shown_names);
    pool_free(&cupti->raw_names);
}
