/* Chooses the device, thread and stretch of time that the rules judge. */
#include "analysis/findings/judge.h"
#include "analysis/statistics.h"

/* The thread that launched the middle operation of the device's busiest stream, or NO_ID. */
static uint32_t feeding_thread(const Analysis *analysis, uint32_t device) {
    uint32_t thread = NO_ID;
    size_t most = 0;
    for (size_t track = 0; track < analysis->trace->tracks.count; track++) {
        size_t first = analysis->track_starts[track], count = analysis->track_starts[track + 1] - first;
        if (analysis->trace->tracks.items[track].device != device || count <= most)
            continue;
        for (size_t i = 0; i < count && most != count; i++) {
            uint32_t launch = analysis->links[first + (count / 2 + i) % count].parent;
            if (launch != NO_ID) {
                thread = analysis_event(analysis, launch)->track;
                most = count;
            }
        }
    }
    return thread;
}

/* A median cannot mark the first of two iterations as warm-up, and predict calls are never marked. This one
 * is if it takes far longer than any other, and another does like work. */
static const Scope *unmarked_warmup(const ScopeList *scopes) {
    enum { TIMES_LONGER = 3 };
    const Scope *first = NULL;
    array_each (scope, scopes)
        first = !first || (*scope)->start < first->start ? *scope : first;
    bool is_repeated = false;
    array_each (scope, scopes) {
        const Measure *measure = &(*scope)->measure;
        if (*scope == first)
            continue;
        if (measure->network_ns > first->measure.cpu_ns / TIMES_LONGER || (*scope)->start < first->end)
            return NULL;
        is_repeated |= measure->operations && measure->operations >= first->measure.operations / 2;
    }
    return is_repeated ? first : NULL;
}

Subject subject_of(const Analysis *analysis, uint32_t device) {
    const Trace *trace = analysis->trace;
    const Outline *outline = &analysis->outline;
    uint32_t thread = device == NO_ID ? NO_ID : feeding_thread(analysis, device);
    Subject subject = {
        .device = device, .thread = thread == NO_ID ? outline->main_thread : thread, .start = INT64_MAX};
    uint32_t space = subject.thread == NO_ID
                         ? NO_ID
                         : trace->processes.items[trace->tracks.items[subject.thread].process].id_space;
    ScopeKind kind = outline->main_loop != NO_ID ? SCOPE_ITERATION : SCOPE_CALL;
    const uint32_t *events = analysis->scope_events[kind].items;
    ScopeList scopes = {0};
    array_each (scope, &analysis->scopes[kind])
        if (!scope->warmup && analysis_id_space(analysis, events[scope->id]) == space &&
            (kind == SCOPE_CALL || scope->owner == outline->main_loop))
            array_push(&scopes, scope);
    const Scope *warmup = unmarked_warmup(&scopes);
    TimeArray times = {0};
    array_each (scope, &scopes) {
        if (*scope == warmup)
            continue;
        if ((*scope)->start < subject.start)
            subject.thread = analysis_event(analysis, events[(*scope)->id])->track;
        subject.start = MIN(subject.start, (*scope)->start);
        subject.end = MAX(subject.end, MIN(scope_finish(*scope), outline->window_end));
        array_push(&times, (*scope)->measure.network_ns);
    }
    subject.typical_ns = MAX(percentile(&times, 50), 0);
    if (subject.end <= subject.start) {
        subject.start = outline->window_start;
        subject.end = outline->window_end;
    }
    array_free(&times);
    array_free(&scopes);
    return subject;
}

uint32_t most_wasted_device(const Analysis *analysis) {
    int64_t most_busy = 0, least_compute = INT64_MAX;
    array_each (total, &analysis->totals.devices)
        most_busy = MAX(most_busy, account_total(&total->window) - total->window.ns[GPU_IDLE]);
    uint32_t device = NO_ID;
    array_each (total, &analysis->totals.devices) {
        int64_t busy = account_total(&total->window) - total->window.ns[GPU_IDLE];
        if (total->kernels + total->copies && busy >= most_busy / 4 &&
            total->window.ns[GPU_COMPUTE] < least_compute) {
            least_compute = total->window.ns[GPU_COMPUTE];
            device = total->device;
        }
    }
    return device;
}
