#include "analysis/tally.h"

#include "analysis/statistics.h"
#include "base/pool_lookup.h"

typedef struct {
    int64_t start, end;
    uint32_t track, lane, total; /* the last indexes totals.layers */
    uint8_t source, phase;
} LayerRange;

typedef struct {
    SpanArray operations;
    int64_t kernels, copies;
} DeviceTally;

struct Tally {
    int64_t start, end;
    Totals totals;
    Pool name_keys, layer_keys, operation_keys; /* their ids index the lists in `totals` */
    ARRAY(TimeArray) durations;                 /* per name */
    TimeArray longest_range;                    /* per layer */
    ARRAY(LayerRange) ranges;
    ARRAY(DeviceTally) devices;
};

Tally *tally_new(int64_t start, int64_t end) {
    Tally *tally = memory_new(1, sizeof *tally);
    tally->start = start;
    tally->end = end;
    return tally;
}

static void add_name(Tally *tally, NameGroup group, StringId name, int64_t duration) {
    const uint32_t key[] = {group, name};
    uint32_t id = pool_intern_inline(&tally->name_keys, key, sizeof key);
    if (id == tally->durations.count) {
        array_push(&tally->durations, (TimeArray){0});
        array_push(&tally->totals.names, (NameTotal){.group = group, .name = name});
    }
    array_push(&tally->durations.items[id], duration);
    tally->totals.names.items[id].total_ns += duration;
}

static uint32_t layer_index(Tally *tally, uint32_t layer) {
    uint32_t id = pool_intern_inline(&tally->layer_keys, &layer, sizeof layer);
    if (id == tally->totals.layers.count) {
        array_push(&tally->totals.layers, (LayerTotal){.layer = layer, .longest = {NO_ID, 0}});
        array_push(&tally->longest_range, -1);
    }
    return id;
}

static bool beats(int64_t duration, Place place, int64_t best_duration, Place best) {
    if (duration != best_duration)
        return duration > best_duration;
    return place.start != best.start ? place.start > best.start : place.lane > best.lane;
}

static void add_operation(Tally *tally, const TallyEvent *event, int64_t duration) {
    const Label *label = event->label;
    uint32_t layer = layer_index(tally, label->layer);
    tally->totals.layers.items[layer].operations++;
    tally->totals.layers.items[layer].calls += (label->flags & FLAG_REPLAYED_CALL) != 0;
    tally->totals.layers.items[layer].gpu_ns += duration;
    tally->totals.layers.items[layer].phase_gpu_ns[label->phase] += duration;

    const uint32_t key[] = {label->layer, label->name, label->phase};
    uint32_t id = pool_intern_inline(&tally->operation_keys, key, sizeof key);
    if (id == tally->totals.operations.count)
        array_push(&tally->totals.operations, (OperationTotal){.layer = label->layer, .max_ns = -1});
    OperationTotal *total = &tally->totals.operations.items[id];
    total->calls++;
    total->total_ns += duration;
    Place place = {event->lane, event->start};
    if (beats(duration, place, total->max_ns, total->longest)) {
        total->max_ns = duration;
        total->longest = place;
        total->label = event->label_id;
    }

    while (tally->devices.count <= event->device)
        array_push(&tally->devices, (DeviceTally){0});
    DeviceTally *device = &tally->devices.items[event->device];
    device->kernels += label->kind == EVENT_KERNEL;
    device->copies += label->kind == EVENT_COPY;
    int64_t start = MAX(event->start, tally->start);
    array_push(&device->operations, (Span){start, start + duration, label->part, event->device});
}

static void add_layer_range(Tally *tally, const TallyEvent *event, int64_t duration) {
    uint32_t id = layer_index(tally, event->label->layer);
    LayerTotal *total = &tally->totals.layers.items[id];
    total->calls +=
        event->source != SOURCE_KERNEL && !(event->label->flags & (FLAG_CAPTURED | FLAG_CREDITED));
    Place place = {event->lane, event->start};
    duration = event->label->flags & FLAG_CREDITED ? 0 : duration; /* a forward call is the one to show */
    if (beats(duration, place, tally->longest_range.items[id], total->longest)) {
        tally->longest_range.items[id] = duration;
        total->longest = place;
    }
    array_push(&tally->ranges, (LayerRange){event->start, event->end, event->track, event->lane, id,
                                            (uint8_t)event->source, (uint8_t)event->label->phase});
}

void tally_add(Tally *tally, const TallyEvent *event) {
    const Label *label = event->label;
    int64_t duration = overlap(event->start, event->end, tally->start, tally->end);
    if (label->kind == EVENT_KERNEL)
        add_name(tally, NAMES_KERNELS, label->name, duration);
    else if (kind_is_api_call(label->kind))
        add_name(tally, NAMES_API_CALLS, label->name, duration);
    else if (kind_is_host_range(label->kind) && !(label->flags & FLAG_INFERRED))
        add_name(tally, NAMES_RANGES, label->name, duration);

    if (kind_is_gpu_operation(label->kind))
        add_operation(tally, event, duration);
    else if (label->flags & FLAG_LAYER)
        add_layer_range(tally, event, duration);
}

static int outer_range_first(const void *left, const void *right) {
    const LayerRange *a = left, *b = right;
    if (a->track != b->track)
        return COMPARE(a->track, b->track);
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->lane, b->lane);
}

typedef ARRAY(const LayerRange *) RangeStack;

/* Gives each moment from `now` to `until` to the innermost open range of the best source. */
static void credit_cpu_time(Tally *tally, RangeStack open[SOURCE_COUNT], int64_t now, int64_t until) {
    for (RangeStack *stack = open; stack < open + SOURCE_COUNT; stack++) {
        while (stack->count && now < until) {
            const LayerRange *range = *array_last(stack);
            int64_t end = MIN(range->end, until);
            int64_t ns = overlap(now, end, tally->start, tally->end);
            tally->totals.layers.items[range->total].cpu_ns += ns;
            tally->totals.layers.items[range->total].phase_cpu_ns[range->phase] += ns;
            now = MAX(now, end);
            stack->count -= range->end <= until;
        }
    }
}

static void finish_layers(Tally *tally) {
    RangeStack open[SOURCE_COUNT] = {0};
    array_sort(&tally->ranges, outer_range_first);
    array_each (range, &tally->ranges) {
        array_push(&open[range->source], range);
        bool thread_goes_on = range < array_last(&tally->ranges) && range[1].track == range->track;
        credit_cpu_time(tally, open, range->start, thread_goes_on ? range[1].start : INT64_MAX);
    }
    for (int source = 0; source < SOURCE_COUNT; source++)
        array_free(&open[source]);
    array_free(&tally->ranges);
    array_each (layer, &tally->totals.layers)
        layer->calls = layer->calls ? layer->calls : layer->operations;
}

static void finish_names(Tally *tally) {
    for (size_t i = 0; i < tally->durations.count; i++) {
        TimeArray *durations = &tally->durations.items[i];
        NameTotal *total = &tally->totals.names.items[i];
        total->calls = (int64_t)durations->count;
        total->min_ns = total->max_ns = durations->items[0];
        array_each (ns, durations) {
            total->min_ns = MIN(total->min_ns, *ns);
            total->max_ns = MAX(total->max_ns, *ns);
        }
        total->median_ns = select_rank(durations->items, 0, total->calls - 1, total->calls / 2);
        array_free(durations);
    }
}

static void finish_devices(Tally *tally, int64_t window_start, int64_t window_end) {
    array_each (device, &tally->devices) {
        if (!device->operations.count)
            continue;
        SpanArray pieces = {0};
        array_sort(&device->operations, span_by_start);
        account_pieces(device->operations.items, device->operations.count, &pieces);
        int64_t first = device->operations.items[0].start, last = first;
        array_each (operation, &device->operations)
            last = MAX(last, operation->end);
        DeviceTotal total = {(uint32_t)(device - tally->devices.items), device->kernels, device->copies,
                             account_between(&pieces, first, last),
                             account_between(&pieces, window_start, window_end)};
        array_push(&tally->totals.devices, total);
        array_free(&pieces);
        array_free(&device->operations);
    }
}

static int largest_name_first(const void *left, const void *right) {
    const NameTotal *a = left, *b = right;
    if (a->total_ns != b->total_ns)
        return COMPARE(b->total_ns, a->total_ns);
    return a->name != b->name ? COMPARE(a->name, b->name) : COMPARE(a->group, b->group);
}

int largest_layer_first(const void *left, const void *right) {
    const LayerTotal *a = left, *b = right;
    if (a->gpu_ns != b->gpu_ns)
        return COMPARE(b->gpu_ns, a->gpu_ns);
    return a->cpu_ns != b->cpu_ns ? COMPARE(b->cpu_ns, a->cpu_ns) : COMPARE(a->layer, b->layer);
}

static int largest_operation_first(const void *left, const void *right) {
    const OperationTotal *a = left, *b = right;
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns) : COMPARE(a->label, b->label);
}

Totals tally_finish(Tally *tally, int64_t window_start, int64_t window_end) {
    finish_names(tally);
    finish_layers(tally);
    finish_devices(tally, window_start, window_end);
    Totals totals = tally->totals;
    array_sort(&totals.names, largest_name_first);
    array_sort(&totals.layers, largest_layer_first);
    array_sort(&totals.operations, largest_operation_first);

    pool_free(&tally->name_keys);
    pool_free(&tally->layer_keys);
    pool_free(&tally->operation_keys);
    array_free(&tally->durations);
    array_free(&tally->longest_range);
    array_free(&tally->devices);
    free(tally);
    return totals;
}
