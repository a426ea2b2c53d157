/* Feeds a whole trace to the distributions; src/profile does so for a window of a stored one. */
#include "analysis/distributions.h"

StatisticArray analysis_statistics(const Analysis *analysis) {
    const Trace *trace = analysis->trace;
    Distributions *distributions = distributions_new(ALL_GROUPS, trace->devices.count, 0, LONGEST_PROFILE_NS);
    for (uint32_t id = 0; id < trace->events.count; id++) {
        const Event *event = analysis_event(analysis, id);
        const Links *links = &analysis->links[id];
        const Label *label = analysis_label(analysis, id);
        Measured measured = {event->start,
                             event->end,
                             links->children_ns,
                             .label = label,
                             .label_id = links->label,
                             .track = event->track,
                             .lane = links->lane,
                             .name = label->name};
        if (kind_is_gpu_operation(event->kind)) {
            measured.bytes = trace_event_detail(trace, event)->bytes;
            measured.is_own_layer = analysis->layers.items[label->layer].source == SOURCE_KERNEL;
            measured.launch_start =
                links->parent == NO_ID ? -1 : analysis_event(analysis, links->parent)->start;
        } else if (label->flags & FLAG_LAYER || kind_is_api_call(event->kind)) {
            measured.gpu_ns = analysis_gpu_work(analysis, id).total_ns;
        }
        if (label->flags & FLAG_ITERATION)
            measured.name =
                analysis->loops.items[analysis->scopes[SCOPE_ITERATION].items[links->iteration].owner].name;
        distributions_add(distributions, &measured);
    }
    return distributions_finish(distributions);
}
