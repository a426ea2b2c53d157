#include "analysis/findings/holdups.h"

#include <string.h>

/* When each kernel was first launched in each process, which is when CUDA loads its module. */
typedef struct {
    Pool keys;
    TimeArray times;
} FirstLaunches;

static uint32_t kernel_key(const Analysis *analysis, FirstLaunches *first, uint32_t call, uint32_t kernel) {
    const uint32_t key[] = {analysis_id_space(analysis, call), analysis_event(analysis, kernel)->name};
    return pool_intern(&first->keys, key, sizeof key);
}

/* The table is built on the first question, and most traces have no launch slow enough to ask. */
static bool is_first_launch(const Analysis *analysis, FirstLaunches *first, uint32_t call, uint32_t kernel) {
    if (!first->times.count) {
        array_each (launch, &analysis->launches) {
            uint32_t id = kernel_key(analysis, first, launch->launch, launch->operation);
            if (id == first->times.count)
                array_push(&first->times, INT64_MAX);
            first->times.items[id] =
                MIN(first->times.items[id], analysis_event(analysis, launch->launch)->start);
        }
    }
    uint32_t id = kernel_key(analysis, first, call, kernel);
    return id < first->times.count && first->times.items[id] == analysis_event(analysis, call)->start;
}

/* Even an asynchronous call waits when the host's side is pageable. */
static bool copy_call_blocks(const Analysis *analysis, uint32_t call) {
    uint32_t copy = sole_operation(analysis, call);
    if (copy == NO_ID || !(copy_is_upload(analysis, copy) || copy_is_download(analysis, copy)))
        return false;
    return copy_is_pageable(analysis, copy) ||
           !strstr(trace_text(analysis->trace, analysis_event(analysis, call)->name), "Async");
}

/* IDLE_LAUNCHING for the quick calls that are a normal part of launching. */
static IdleCause cause_of_call(Inquiry *inquiry, FirstLaunches *first, uint32_t id) {
    const Analysis *analysis = inquiry->analysis;
    CpuPart part = analysis_label(analysis, id)->part;
    if (part == CPU_WAIT || (part == CPU_COPY && copy_call_blocks(analysis, id)))
        return IDLE_SYNC;
    if (part == CPU_ALLOCATION)
        return IDLE_ALLOCATION;
    if (event_matches(inquiry, RULE_MODULE_LOAD, id))
        return IDLE_MODULE_LOADING;
    if (event_duration(analysis, id) < limit_us(inquiry, LIMIT_SLOW_CALL_US))
        return IDLE_LAUNCHING;
    if (part != CPU_LAUNCH)
        return IDLE_OTHER_CALL;
    uint32_t kernel = sole_operation(analysis, id);
    return kernel != NO_ID && is_first_launch(analysis, first, id, kernel) ? IDLE_MODULE_LOADING
                                                                           : IDLE_LAUNCHING;
}

static IdleCause cause_of_event(Inquiry *inquiry, FirstLaunches *first, uint32_t id) {
    const Event *event = analysis_event(inquiry->analysis, id);
    if (kind_is_api_call(event->kind))
        return cause_of_call(inquiry, first, id);
    if (event->kind == EVENT_OVERHEAD && !event_matches(inquiry, RULE_DRIVER_WAIT, id))
        return event_matches(inquiry, RULE_MODULE_LOAD, id) ? IDLE_MODULE_LOADING : IDLE_PROFILER;
    if (!kind_is_host_range(event->kind) || event->flags & FLAG_DETACHED)
        return IDLE_LAUNCHING;
    if (event_matches(inquiry, RULE_DATA_LOADING, id))
        return IDLE_DATA_LOADING;
    return event_matches(inquiry, RULE_PROFILER, id) ? IDLE_PROFILER : IDLE_LAUNCHING;
}

/* Events come outer before inner, so one inside the last adds nothing. */
static void add_outermost(IdlePieces *pieces, const Event *event, IdleCause cause, uint32_t id) {
    int64_t start = pieces->count ? MAX(event->start, array_last(pieces)->end) : event->start;
    if (event->end > start)
        array_push(pieces, (IdlePiece){start, event->end, cause, id});
}

Holdups *find_holdups(Inquiry *inquiry) {
    const Analysis *analysis = inquiry->analysis;
    Holdups *all = memory_new(analysis->trace->tracks.count, sizeof *all);
    FirstLaunches first = {0};
    for (uint32_t id = 0; id < analysis->trace->events.count; id++) {
        const Event *event = analysis_event(analysis, id);
        if (event->kind >= EVENT_KERNEL)
            continue;
        Holdups *holdups = &all[event->track];
        IdleCause cause = cause_of_event(inquiry, &first, id);
        if (kind_is_api_call(event->kind) && event_matches(inquiry, RULE_STREAM_WAIT, id))
            array_push(&holdups->stream_waits, id);
        if (cause == IDLE_LAUNCHING)
            continue;
        add_outermost(event->kind == EVENT_OVERHEAD ? &holdups->overhead : &holdups->own, event, cause, id);
        if (cause == IDLE_SYNC || cause == IDLE_ALLOCATION)
            add_outermost(&holdups->blocking, event, cause, id);
    }
    pool_free(&first.keys);
    array_free(&first.times);
    return all;
}

void holdups_free(Holdups *holdups, size_t tracks) {
    for (size_t i = 0; i < tracks; i++) {
        array_free(&holdups[i].overhead);
        array_free(&holdups[i].own);
        array_free(&holdups[i].blocking);
        array_free(&holdups[i].stream_waits);
    }
    free(holdups);
}
