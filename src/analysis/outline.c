/* Picks the main network, loop and thread, the working window, and the place to open on. */
#include "analysis/measure.h"
#include "analysis/passes.h"
#include "analysis/statistics.h"

static uint32_t main_network(const Analysis *analysis) {
    const Network *best = NULL;
    array_each (network, &analysis->networks)
        if (!best || network->total.gpu_ns > best->total.gpu_ns ||
            (network->total.gpu_ns == best->total.gpu_ns && network->total.cpu_ns > best->total.cpu_ns))
            best = network;
    return best ? (uint32_t)(best - analysis->networks.items) : NO_ID;
}

static uint32_t main_loop(const Analysis *analysis) {
    const Loop *best = NULL, *repeating = NULL;
    array_each (loop, &analysis->loops) {
        if (loop->inferred == LOOP_OF_BLOCKS)
            continue;
        if (loop->iterations && (!best || loop->total_ns > best->total_ns))
            best = loop;
        if (loop->last_number > 1 && (!repeating || loop->total_ns > repeating->total_ns))
            repeating = loop;
    }
    /* In a run of one epoch, the batches are the iterations. */
    if (best && repeating && repeating->depth > best->depth && repeating->total_ns >= best->total_ns / 2)
        best = repeating;
    return best ? (uint32_t)(best - analysis->loops.items) : NO_ID;
}

static const Scope *main_iteration_around(const Analysis *analysis, const Scope *scope) {
    while (scope->iteration != NO_ID) {
        scope = &analysis->scopes[SCOPE_ITERATION].items[scope->iteration];
        if (scope->owner == analysis->outline.main_loop)
            return scope;
    }
    return NULL;
}

/* The last of the scopes that are most complete. A profiler's final step is often an empty stub. */
static const Scope *last_complete(const Analysis *analysis, ScopeKind kind, uint32_t owner) {
    const Scope *best = NULL;
    int best_score = -1;
    array_each (scope, &analysis->scopes[kind]) {
        if (scope->owner != owner)
            continue;
        const Scope *around = main_iteration_around(analysis, scope);
        int score = 4 * !scope->unclosed + 2 * (around && !around->unclosed) +
                    (scope->measure.operations || scope->measure.leaf_layer_ns);
        if (score > best_score || (best && score == best_score && scope->start > best->start)) {
            best = scope;
            best_score = score;
        }
    }
    return best;
}

static uint32_t busiest_thread(const Analysis *analysis) {
    const Lane *best = NULL;
    array_each (lane, &analysis->lanes) {
        if (lane->row >= ROW_STREAM)
            continue;
        int launching = best ? COMPARE(lane->row == ROW_API, best->row == ROW_API) : 1;
        if (launching > 0 || (!launching && lane->events > best->events))
            best = lane;
    }
    return best ? best->track : NO_ID;
}

static Measure measure_whole(const Analysis *analysis) {
    Measurer measurer = {0};
    for (size_t id = 0; id < analysis->trace->events.count; id++) {
        const Event *event = analysis_event(analysis, id);
        if (event->kind >= EVENT_KERNEL || event->track == analysis->outline.main_thread)
            measurer_add(&measurer, event->start, event->end, analysis_label(analysis, id),
                         analysis_track(analysis, id)->device);
    }
    Measure measure = measurer_finish(&measurer, 0, analysis->trace->run.duration_ns, NULL);
    measurer_free(&measurer);
    return measure;
}

void outline_profile(Analysis *analysis) {
    Outline *outline = &analysis->outline;
    outline->main_network = main_network(analysis);
    outline->main_loop = main_loop(analysis);
    const ScopeArray *scopes = &analysis->scopes[outline->main_loop != NO_ID ? SCOPE_ITERATION : SCOPE_CALL];
    if (!find_working_window(scopes, outline->main_loop, &outline->window_start, &outline->window_end))
        outline->window_end = analysis->trace->run.duration_ns;

    const Scope *call = last_complete(analysis, SCOPE_CALL, outline->main_network);
    const Scope *iteration = call ? main_iteration_around(analysis, call)
                                  : last_complete(analysis, SCOPE_ITERATION, outline->main_loop);
    outline->opening_call = call ? call->id : NO_ID;
    outline->opening_iteration = iteration ? iteration->id : NO_ID;

    const Scope *opening = call ? call : iteration;
    outline->main_thread = opening ? analysis->lanes.items[opening->lane].track : busiest_thread(analysis);
    outline->whole = measure_whole(analysis);
}
