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
