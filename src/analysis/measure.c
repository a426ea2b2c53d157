#include "analysis/measure.h"

void measurer_add(Measurer *measurer, int64_t start, int64_t end, const Label *label, uint32_t device) {
    Span span = {start, end, label->part, device};
    measurer->kernels += label->kind == EVENT_KERNEL;
    if (kind_is_gpu_operation(label->kind))
        array_push(&measurer->operations, span);
    else if (kind_is_api_call(label->kind))
        array_push(&measurer->api_calls, span);
    else if (label->flags & FLAG_LEAF_LAYER)
        array_push(&measurer->leaf_layers, span);
}

/* Adds each span's time to its part. Where spans nest, the outer one has the time. */
static int64_t add_outermost(SpanArray *spans, int64_t start, int64_t end, int64_t *parts) {
    int64_t total = 0;
    array_sort(spans, span_by_start);
    array_each (span, spans) {
        int64_t inside = overlap(span->start, span->end, start, end);
        parts[span->part] += inside;
        total += inside;
        start = MAX(start, span->end);
    }
    return total;
}

/* Fills the efficiency's two sides, and leaves in `pieces` the account across all devices. */
static void measure_devices(Measurer *measurer, Measure *measure) {
    SpanArray *operations = &measurer->operations;
    array_sort(operations, span_by_device_and_start);
    for (size_t first = 0, next; first < operations->count; first = next) {
        const Span *own = &operations->items[first];
        int64_t last_end = own->end;
        for (next = first; next < operations->count && operations->items[next].device == own->device; next++)
            last_end = MAX(last_end, operations->items[next].end);
        measurer->pieces.count = 0;
        account_pieces(own, next - first, &measurer->pieces);
        measure->compute_ns += account_between(&measurer->pieces, own->start, last_end).ns[GPU_COMPUTE];
        measure->gpu_span_ns += last_end - own->start;
        measurer->gpu_end = MAX(measurer->gpu_end, last_end);
    }
    if (operations->items[0].device != array_last(operations)->device) {
        array_sort(operations, span_by_start);
        measurer->pieces.count = 0;
        account_pieces(operations->items, operations->count, &measurer->pieces);
    }
    measurer->gpu_start = operations->items[0].start;
    array_each (piece, &measurer->pieces)
        measure->gpu_ns += piece->end - piece->start;
}

/* The device's busy time in the gaps between our own pieces. */
static int64_t other_work(const SpanArray *pieces, const DeviceAccount *device, int64_t start, int64_t end) {
    int64_t total = 0;
    array_each (piece, pieces) {
        total += device_busy_between(device, start, piece->start);
        start = MAX(start, piece->end);
    }
    return total + device_busy_between(device, start, end);
}

Measure measurer_finish(Measurer *measurer, int64_t start, int64_t end, const DeviceAccount *accounts) {
    Measure measure = {.cpu_ns = end - start,
                       .kernels = measurer->kernels,
                       .operations = (int64_t)measurer->operations.count};
    measurer->gpu_start = measurer->gpu_end = 0;
    measurer->pieces.count = 0;
    if (measure.operations)
        measure_devices(measurer, &measure);

    int64_t finish = MAX(end, measurer->gpu_end), other = 0;
    if (measure.operations && accounts) {
        const DeviceAccount *device = &accounts[measurer->operations.items[0].device];
        measure.queued_ns = device_busy_between(device, start, measurer->gpu_start);
        other = other_work(&measurer->pieces, device, start, finish);
    }
    measure.latency_ns = finish - start;
    measure.network_ns = MAX(measure.latency_ns - measure.queued_ns, measure.cpu_ns);

    Account own = account_between(&measurer->pieces, start, finish);
    for (int part = 0; part < GPU_ACTIVITY_COUNT; part++)
        measure.gpu[part] = own.ns[part];
    measure.gpu[GPU_IDLE] = own.ns[GPU_IDLE] - other;
    /* The time taken off the latency was all queued, so it comes off the other work. */
    measure.gpu[GPU_OTHER_WORK] = other - (measure.latency_ns - measure.network_ns);

    measure.cpu[CPU_OWN_CODE] = measure.cpu_ns - add_outermost(&measurer->api_calls, start, end, measure.cpu);
    measure.cpu[CPU_RETURNED] = measure.network_ns - measure.cpu_ns;
    add_outermost(&measurer->leaf_layers, start, end, &measure.leaf_layer_ns);

    measurer->operations.count = measurer->api_calls.count = measurer->leaf_layers.count = 0;
    measurer->kernels = 0;
    return measure;
}

void measurer_free(Measurer *measurer) {
    array_free(&measurer->operations);
    array_free(&measurer->api_calls);
    array_free(&measurer->leaf_layers);
    array_free(&measurer->pieces);
}
