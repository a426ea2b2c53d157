/* Callers, callees and self time on each thread. Ranges may partly overlap: a Python frame often begins
 * outside an annotation and ends inside it. The parent is the innermost range that wholly contains. */
#include "analysis/passes.h"
#include "dlperf/spool_python.h"

#include <string.h>

typedef struct {
    uint32_t event;
    int64_t covered_until; /* by its children so far */
} OpenRange;

static void adopt(Analysis *analysis, OpenRange *parent, uint32_t child) {
    const Event *event = analysis_event(analysis, child);
    Links *links = &analysis->links[parent->event];
    links->children_ns += overlap(event->start, event->end, parent->covered_until, event->end);
    parent->covered_until = MAX(parent->covered_until, event->end);
    if (links->callee == NO_ID || event_duration(analysis, child) > event_duration(analysis, links->callee))
        links->callee = child;
}

static bool contains(const Event *outer, const Event *inner) {
    return outer->track == inner->track && inner->start < outer->end && inner->end <= outer->end;
}

/* The Python hook can begin and end these only inside the autograd engine's own ranges. */
static bool is_hooks_backward(const Trace *trace, const Event *event) {
    StringId domain = trace_event_detail(trace, event)->domain;
    return !strcmp(trace_text(trace, domain), spool_python_domain(PYTHON_BACKWARD));
}

/* Less than this is rounding. Python frames and annotations are recorded apart, and cross each other freely.
 */
static bool crosses(const Trace *trace, const Event *earlier, const Event *later) {
    const int64_t rounding_ns = 1000;
    return earlier->track == later->track && earlier->kind == later->kind && later->kind != EVENT_PYTHON &&
           earlier->end - later->start > rounding_ns && later->end - earlier->end > rounding_ns &&
           !is_hooks_backward(trace, earlier) && !is_hooks_backward(trace, later);
}

void nest_host_events(Analysis *analysis) {
    ARRAY(OpenRange) open = {0};
    int64_t crossings = 0;
    for (uint32_t id = 0; id < analysis->trace->events.count; id++) {
        const Event *event = analysis_event(analysis, id);
        bool nests = kind_is_host_range(event->kind) || kind_is_api_call(event->kind);
        if (!nests || event->flags & FLAG_DETACHED)
            continue;
        /* A range that this one outlasts can be dropped for good: whatever starts later and fits inside
         * it also fits inside this one. */
        while (open.count && !contains(analysis_event(analysis, array_last(&open)->event), event))
            crossings +=
                crosses(analysis->trace, analysis_event(analysis, open.items[--open.count].event), event);
        if (open.count) {
            analysis->links[id].parent = array_last(&open)->event;
            adopt(analysis, array_last(&open), id);
        }
        array_push(&open, (OpenRange){id, event->start});
    }
    array_free(&open);
    trace_anomaly(
        analysis->trace, "partial-overlap", crossings,
        "Ranges on one thread overlap with neither inside the other. Both keep their times, and what "
        "they share counts as inside the later one.");
}
