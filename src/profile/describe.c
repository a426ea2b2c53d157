#include "base/units.h"
#include "dlperf/profile.h"

#include <inttypes.h>
#include <string.h>

TimeArray device_ranks(const Catalog *catalog, uint32_t device) {
    TimeArray ranks = {0};
    array_each (track, &catalog->tracks) {
        int64_t rank = catalog->processes.items[track->process].rank;
        size_t at = 0;
        while (at < ranks.count && ranks.items[at] < rank)
            at++;
        if (track->device != device || rank == UNKNOWN || (at < ranks.count && ranks.items[at] == rank))
            continue;
        array_push(&ranks, rank);
        memmove(ranks.items + at + 1, ranks.items + at, (ranks.count - 1 - at) * sizeof rank);
        ranks.items[at] = rank;
    }
    return ranks;
}

int64_t device_peak(const Catalog *catalog, uint32_t device, CounterKind kind) {
    array_each (counter, &catalog->counters)
        if (counter->device == device && counter->kind == kind)
            return counter->peak;
    return UNKNOWN;
}

void describe_device(Buffer *out, Profile *profile, uint32_t device) {
    const Catalog *catalog = profile_catalog(profile);
    int64_t ordinal = catalog->devices.items[device].ordinal;
    int namesakes = 0;
    array_each (other, &catalog->devices)
        namesakes += other->ordinal == ordinal;
    buffer_printf(out, "GPU %" PRId64, ordinal);
    if (namesakes == 1)
        return;
    TimeArray ranks = device_ranks(catalog, device);
    if (ranks.count == 1)
        buffer_printf(out, " (rank %" PRId64 ")", ranks.items[0]);
    else
        buffer_printf(out, " (device %" PRIu32 ")", device);
    array_free(&ranks);
}

void describe_efficiency(Buffer *out, const Measure *measure) {
    if (measure->operations)
        buffer_printf(out, "%s compute / %s GPU span", format_duration(measure->compute_ns).text,
                      format_duration(measure->gpu_span_ns).text);
    else if (measure->leaf_layer_ns)
        buffer_printf(out, "%s in layers / %s in all", format_duration(measure->leaf_layer_ns).text,
                      format_duration(measure->network_ns).text);
    else
        buffer_append_string(out, "no GPU work and no layers");
}

static int largest_part(const int64_t *parts, int first, int end) {
    int largest = first;
    for (int part = first; part < end; part++)
        largest = parts[part] > parts[largest] ? part : largest;
    return largest;
}

bool describe_bottleneck(Buffer *out, const Measure *measure) {
    static const char *const gpu_causes[GPU_PART_COUNT] = {
        [GPU_COMMUNICATION] = "the GPU is in collectives, or waiting for its peers",
        [GPU_COPY] = "the GPU is moving data",
        [GPU_MEMSET] = "the GPU is clearing memory",
        [GPU_OTHER_WORK] = "the GPU is busy with work launched elsewhere",
    };
    /* Said of an idle GPU, by what the CPU did most. */
    static const char *const idle_causes[CPU_PART_COUNT] = {
        [CPU_OWN_CODE] = "the GPU is waiting for launches",
        [CPU_LAUNCH] = "the GPU is waiting for launches",
        [CPU_COPY] = "the CPU is mostly in copies",
        [CPU_ALLOCATION] = "the CPU is mostly allocating",
        [CPU_WAIT] = "the CPU is mostly waiting",
        [CPU_OTHER_CALL] = "the CPU is mostly in CUDA calls",
        [CPU_RETURNED] = "the GPU has gaps between queued operations",
    };
    int part = largest_part(measure->gpu, GPU_COMMUNICATION, GPU_PART_COUNT);
    if (!measure->operations || measure->gpu[part] * 5 < measure->network_ns)
        return false;
    int busiest = largest_part(measure->cpu, 0, CPU_PART_COUNT);
    const char *cause = part == GPU_IDLE ? idle_causes[busiest] : gpu_causes[part];
    bool few_gaps = (measure->gpu_span_ns - measure->gpu_ns) * 2 < measure->gpu[GPU_IDLE];
    if (part == GPU_IDLE && busiest == CPU_RETURNED && few_gaps)
        cause = "mostly before the first operation starts";
    buffer_printf(out, "%s %s: %s", gpu_part_names[part],
                  format_percent(ratio_of(measure->gpu[part], measure->network_ns), 0).text, cause);
    return true;
}
