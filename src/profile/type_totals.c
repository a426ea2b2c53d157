#include "dlperf/profile.h"

static int largest_type_first(const void *left, const void *right) {
    const TypeTotal *a = left, *b = right;
    if (a->gpu_ns != b->gpu_ns)
        return COMPARE(b->gpu_ns, a->gpu_ns);
    return a->cpu_ns != b->cpu_ns ? COMPARE(b->cpu_ns, a->cpu_ns) : COMPARE(a->type, b->type);
}

TypeTotalArray profile_type_totals(Profile *profile, const Totals *totals) {
    TypeTotalArray types = {0};
    Pool seen = {0};
    array_each (total, &totals->layers) {
        const Layer *layer = profile_layer(profile, total->layer);
        uint32_t index = pool_intern(&seen, &layer->type, sizeof layer->type);
        if (index >= types.count)
            array_push(&types, (TypeTotal){.type = layer->type, .category = layer->category});
        types.items[index].gpu_ns += total->gpu_ns;
        types.items[index].cpu_ns += total->cpu_ns;
    }
    pool_free(&seen);
    array_sort(&types, largest_type_first);
    return types;
}
