/* Counter events, and the PyTorch allocator's `[memory]` events. */
#include "import/chrome.h"

#include <inttypes.h>

/* Interned by its bytes. */
typedef struct {
    int64_t owner; /* a pid, or for a GPU's counter its ordinal */
    uint32_t kind, on_gpu;
    StringId name, id, series, pid_name;
} CounterKey;

/* A new counter is not looked for among the trace's, because other inputs' may have the same name. */
static uint32_t counter_for(Chrome *chrome, const CounterKey *key) {
    uint32_t index = pool_intern(&chrome->counter_keys, key, sizeof *key);
    if (index < chrome->counters.count)
        return chrome->counters.items[index];
    if (index >= CHROME_MOST_COUNTERS)
        chrome_refuse(chrome, CHROME_MOST_COUNTERS, "counters");
    Trace *trace = chrome->trace;
    Counter counter = {.kind = key->kind,
                       .device = key->on_gpu ? chrome_device(chrome, key->owner) : NO_ID,
                       .input = trace->input};
    array_push(&chrome->counters, (uint32_t)trace->counters.count);
    array_push(&trace->counters, counter);
    return *array_last(&chrome->counters);
}

static void add_sample(Chrome *chrome, uint32_t counter, int64_t time, int64_t value) {
    if (value < 0 || value > INT64_MAX / 16)
        trace_anomaly(chrome->trace, "counter-range", 1,
                      "Counter values below 0, or too large to store, are drawn at the nearest limit.");
    trace_sample(chrome->trace, counter, time, value);
}

static void read_exported_sample(Chrome *chrome, const Fields *fields, int64_t time) {
    int64_t id = json_integer(fields->id, -1), value;
    if (id < 0 || (size_t)id >= chrome->counters.count || fields->args->size < 3) {
        chrome_count_damage(chrome);
        return;
    }
    uint32_t counter = chrome->counters.items[id];
    int decimals = chrome->trace->counters.items[counter].kind == COUNTER_NUMBER ? 3 : 0;
    if (json_scaled(json_first(fields->args) + 1, decimals, &value))
        add_sample(chrome, counter, time, value);
    else
        chrome_count_damage(chrome);
}

/* Each argument is a series of its own. */
void chrome_read_counter(Chrome *chrome, const Fields *fields) {
    int64_t time, value;
    if (!fields->args || fields->args->type != JSON_OBJECT) {
        chrome_count_damage(chrome);
        return;
    }
    if (!chrome_read_time(chrome, fields->ts, &time))
        return;
    if (chrome->is_export) {
        read_exported_sample(chrome, fields, time);
        return;
    }
    uint32_t row = chrome_row(chrome, fields->pid, NULL);
    CounterKey key = {.owner = chrome->rows.items[row].pid,
                      .kind = COUNTER_NUMBER,
                      .name = chrome_string(chrome, fields->name),
                      .id = chrome_string(chrome, fields->id),
                      .pid_name = chrome->rows.items[row].pid_name};
    bool has_value = false;
    for (const JsonValue *series = json_first(fields->args);
         series < json_end(fields->args) && !*chrome->refusal.message; series = json_next_key(series)) {
        if (!json_scaled(series + 1, 3, &value))
            continue;
        key.series = chrome_string(chrome, series);
        add_sample(chrome, counter_for(chrome, &key), time, value);
        has_value = true;
    }
    if (!has_value)
        chrome_count_damage(chrome);
}

static uint32_t memory_counter(Chrome *chrome, int64_t ordinal, const char *name) {
    const CounterKey key = {.owner = ordinal,
                            .kind = *name ? COUNTER_BYTES : COUNTER_MEMORY,
                            .on_gpu = ordinal >= 0,
                            .name = trace_string(chrome->trace, name)};
    return counter_for(chrome, &key);
}

/* The totals are what PyTorch's allocator has handed out, and what it holds. 2021 traces give only changes.
 */
void chrome_read_allocation(Chrome *chrome, const Fields *fields) {
    enum { CPU_TYPE = 0, CUDA_TYPE = 1, HIP_TYPE = 6 };
    int64_t time, bytes, type = json_integer(json_member(fields->args, "Device Type"), -1);
    int64_t ordinal = type == CPU_TYPE ? -1 : json_integer(json_member(fields->args, "Device Id"), -1);
    if (type != CPU_TYPE && ((type != CUDA_TYPE && type != HIP_TYPE) || ordinal < 0)) {
        trace_anomaly(chrome->trace, "unsupported-events", 1,
                      "Allocations on devices other than CPUs and CUDA or ROCm GPUs are not shown.");
        return;
    }
    if (!chrome_read_time(chrome, fields->ts, &time))
        return;
    if (json_scaled(json_member(fields->args, "Total Allocated"), 0, &bytes)) {
        add_sample(chrome, memory_counter(chrome, ordinal, ordinal < 0 ? "CPU memory" : ""), time, bytes);
        if (ordinal >= 0 && json_scaled(json_member(fields->args, "Total Reserved"), 0, &bytes))
            add_sample(chrome, memory_counter(chrome, ordinal, "Reserved"), time, bytes);
    } else if (json_scaled(json_member(fields->args, "Bytes"), 0, &bytes)) {
        uint32_t counter = memory_counter(chrome, ordinal, ordinal < 0 ? "CPU growth" : "Growth");
        array_push(&chrome->memory_changes, (AllocatorChange){time, bytes, counter});
    } else {
        chrome_count_damage(chrome);
    }
}

static int by_counter_and_time(const void *left, const void *right) {
    const AllocatorChange *a = left, *b = right;
    return a->counter != b->counter ? COMPARE(a->counter, b->counter) : COMPARE(a->time, b->time);
}

/* The start is unknown, so a level counts from the lowest in the trace. */
static void add_up_changes(Chrome *chrome) {
    const int64_t bound = INT64_MAX / 32;
    array_sort(&chrome->memory_changes, by_counter_and_time);
    AllocatorChange *changes = chrome->memory_changes.items;
    for (size_t first = 0, end = 0; first < chrome->memory_changes.count; first = end) {
        int64_t level = 0, lowest = 0;
        for (; end < chrome->memory_changes.count && changes[end].counter == changes[first].counter; end++) {
            level = changes[end].bytes = CLAMP(level + changes[end].bytes, -bound, bound);
            lowest = MIN(lowest, level);
        }
        for (size_t i = first; i < end; i++)
            trace_sample(chrome->trace, changes[i].counter, changes[i].time, changes[i].bytes - lowest);
    }
    array_free(&chrome->memory_changes);
}

/* A name says only what tells its counter from the others. */
static StringId name_of(Chrome *chrome, const CounterKey *key, int64_t rank) {
    Trace *trace = chrome->trace;
    bool needs_series = !key->name, needs_pid = false;
    for (uint32_t i = 0; i < pool_count(&chrome->counter_keys); i++) {
        const CounterKey *other = pool_get(&chrome->counter_keys, i);
        bool is_namesake = other->name == key->name && other->id == key->id && other->kind == COUNTER_NUMBER;
        needs_series |= is_namesake && other->series != key->series;
        needs_pid |= is_namesake && other->owner != key->owner;
    }
    Buffer *name = &chrome->scratch;
    name->count = 0;
    const StringId parts[] = {key->name, key->id, needs_series ? key->series : 0};
    for (size_t i = 0; i < LENGTH(parts); i++)
        if (parts[i])
            buffer_printf(name, "%s%s", name->count ? " " : "", trace_text(trace, parts[i]));
    if (!name->count)
        buffer_append_string(name, counter_titles[key->kind]);
    if (needs_pid && key->pid_name)
        buffer_printf(name, ", %s", trace_text(trace, key->pid_name));
    else if (needs_pid)
        buffer_printf(name, ", pid %" PRId64, key->owner);
    if (!key->on_gpu && rank != UNKNOWN)
        buffer_printf(name, ", rank %" PRId64, rank);
    else if (!key->on_gpu && trace->input)
        buffer_printf(name, ", input %" PRIu32, trace->input + 1);
    return trace_string(trace, buffer_text(name));
}

void chrome_settle_counters(Chrome *chrome, int64_t rank) {
    add_up_changes(chrome);
    for (uint32_t i = 0; i < pool_count(&chrome->counter_keys); i++) {
        const CounterKey *key = pool_get(&chrome->counter_keys, i);
        if (key->kind != COUNTER_MEMORY)
            chrome->trace->counters.items[chrome->counters.items[i]].name = name_of(chrome, key, rank);
    }
}
