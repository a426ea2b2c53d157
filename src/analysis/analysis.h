/* Everything that is worked out from a finished trace. No I/O happens here. */
#pragma once

#include "analysis/account.h"
#include "analysis/findings/idle.h"
#include "analysis/rules.h"
#include "dlperf/statistics.h"
#include "trace/trace.h"

/* One for each event. */
typedef struct {
    uint32_t parent; /* the innermost event that contains it; for GPU work, the call that launched it */
    uint32_t callee; /* its longest child */
    uint32_t label, lane;
    uint32_t call, iteration; /* the predict call and innermost iteration that it is, or is part of */
    int64_t children_ns;
} Links;

typedef struct {
    uint32_t launch, operation; /* events */
} Launch;

typedef struct {
    Trace *trace;
    Links *links;
    size_t *track_starts;   /* each track's first event, and then the event count */
    ARRAY(Launch) launches; /* by launch, so those inside a host range are one slice */
    GpuWork *work_tree;     /* see launches.c, for both */
    uint32_t *launch_index;
    Pool labels;
    ARRAY(Layer) layers;
    ARRAY(Lane) lanes;
    ScopeArray scopes[SCOPE_KIND_COUNT];
    IdArray scope_events[SCOPE_KIND_COUNT];
    ARRAY(Network) networks;
    ARRAY(Loop) loops;
    DeviceAccount *accounts; /* by device */
    Outline outline;
    Totals totals;
    IdlePieces *idle; /* by device */
    FindingArray findings;
    StatisticArray statistics;
} Analysis;

/* Adds strings and anomalies to the trace, which must outlive the analysis. */
void analyse(Analysis *analysis, Trace *trace, const Rules *rules);
void analysis_free(Analysis *analysis);

/* What a host event launched, itself or through the calls inside it. O(log n). */
GpuWork analysis_gpu_work(const Analysis *analysis, uint32_t event);

static inline const Event *analysis_event(const Analysis *analysis, size_t event) {
    return &analysis->trace->events.items[event];
}

static inline const Label *analysis_label(const Analysis *analysis, size_t event) {
    return pool_get(&analysis->labels, analysis->links[event].label);
}

static inline int64_t event_duration(const Analysis *analysis, uint32_t event) {
    return analysis_event(analysis, event)->end - analysis_event(analysis, event)->start;
}

static inline const Track *analysis_track(const Analysis *analysis, size_t event) {
    return &analysis->trace->tracks.items[analysis_event(analysis, event)->track];
}

static inline uint32_t analysis_id_space(const Analysis *analysis, size_t event) {
    return analysis->trace->processes.items[analysis_track(analysis, event)->process].id_space;
}
