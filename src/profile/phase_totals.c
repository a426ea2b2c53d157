#include "profile/phase_totals.h"

#include "analysis/tally.h"

PhaseTotals totals_by_phase(const Totals *totals) {
    PhaseTotals phases = {0};
    array_each (layer, &totals->layers) {
        int64_t gpu_left = layer->gpu_ns, cpu_left = layer->cpu_ns;
        for (int phase = PHASE_COUNT; phase--;) {
            int64_t gpu = phase ? MIN(layer->phase_gpu_ns[phase], gpu_left) : gpu_left;
            int64_t cpu = phase ? MIN(layer->phase_cpu_ns[phase], cpu_left) : cpu_left;
            phases.gpu_ns[phase] += gpu;
            phases.cpu_ns[phase] += cpu;
            gpu_left -= gpu;
            cpu_left -= cpu;
        }
    }
    return phases;
}

bool phases_are_mixed(const PhaseTotals *phases) {
    for (int phase = PHASE_BACKWARD; phase < PHASE_COUNT; phase++)
        if (phases->gpu_ns[phase] || phases->cpu_ns[phase])
            return true;
    return false;
}

void leave_out_backward(Profile *profile, Totals *totals) {
    Pool index = {0};
    array_each (layer, &totals->layers) {
        pool_intern(&index, &layer->layer, sizeof layer->layer);
        layer->gpu_ns = MAX(layer->gpu_ns - layer->phase_gpu_ns[PHASE_BACKWARD], 0);
        layer->cpu_ns = MAX(layer->cpu_ns - layer->phase_cpu_ns[PHASE_BACKWARD], 0);
        layer->phase_gpu_ns[PHASE_BACKWARD] = layer->phase_cpu_ns[PHASE_BACKWARD] = 0;
    }
    size_t kept = 0;
    array_each (total, &totals->operations) {
        uint32_t at = pool_find(&index, &total->layer, sizeof total->layer);
        if (profile_label(profile, total->label)->phase != PHASE_BACKWARD)
            totals->operations.items[kept++] = *total;
        else if (at != NO_ID)
            totals->layers.items[at].operations -= MIN(total->calls, totals->layers.items[at].operations);
    }
    totals->operations.count = kept;
    array_sort(&totals->layers, largest_layer_first);
    pool_free(&index);
}
