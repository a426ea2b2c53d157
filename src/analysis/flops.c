/* Gives each layer the FLOPs that its own operators state, as a mean over its calls. */
#include "analysis/passes.h"

void credit_flops(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    int64_t *sums = memory_new(analysis->layers.count, sizeof *sums);
    const Event *counted = NULL;
    array_each (event, &trace->events) {
        int64_t flops = event->detail ? trace_event_detail(trace, event)->flops : 0;
        /* An operator's figure includes those of the operators inside it. */
        if (flops <= 0 || !kind_is_host_range(event->kind) ||
            (counted && counted->track == event->track && event->end <= counted->end))
            continue;
        counted = event;
        const Label *label = analysis_label(analysis, (size_t)(event - trace->events.items));
        uint32_t layer = label->layer;
        /* Only some backward operators state theirs, so a named layer has its forward FLOPs. */
        if (layer != NO_ID && label->phase == PHASE_BACKWARD &&
            analysis->layers.items[layer].source < SOURCE_OPERATOR)
            continue;
        if (layer != NO_ID && sums[layer] >= 0 && __builtin_add_overflow(sums[layer], flops, &sums[layer]))
            sums[layer] = -1;
    }
    array_each (total, &analysis->totals.layers) {
        Layer *layer = &analysis->layers.items[total->layer];
        if (!layer->flops && sums[total->layer] > 0 && total->calls)
            layer->flops = sums[total->layer] / total->calls;
    }
    free(sums);
}
