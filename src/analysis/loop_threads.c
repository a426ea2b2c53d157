#include "analysis/loop_threads.h"

Slice thread_launches(const Analysis *analysis, uint32_t track) {
    size_t next = analysis->track_starts[track + 1];
    return (Slice){launches_during(analysis, (uint32_t)analysis->track_starts[track]).first,
                   track + 1 < analysis->trace->tracks.count ? launches_during(analysis, (uint32_t)next).first
                                                             : analysis->launches.count};
}

static Thread describe_thread(Tokenizer *tokenizer, uint32_t track) {
    const Analysis *analysis = tokenizer->analysis;
    uint32_t first = (uint32_t)analysis->track_starts[track],
             end = (uint32_t)analysis->track_starts[track + 1];
    const Track *own = analysis_track(analysis, first);
    Thread thread = {track, analysis_id_space(analysis, first), .first_kernel = INT64_MAX,
                     .is_main = own->number == analysis->trace->processes.items[own->process].pid};
    for (const Event *event = analysis_event(analysis, first); event < analysis_event(analysis, end);
         event++) {
        thread.end = MAX(thread.end, event->end);
        if (!kind_is_host_range(event->kind) || event->kind == EVENT_PYTHON || event->flags & FLAG_DETACHED)
            continue;
        const NameFacts *facts = name_facts(tokenizer, event);
        thread.ranges++;
        thread.backward_ranges += facts->is_backward;
        thread.annotated |= facts->is_iteration;
    }
    for (Slice slice = thread_launches(analysis, track); slice.first < slice.end; slice.first++) {
        const Launch *launch = &analysis->launches.items[slice.first];
        if (analysis_event(analysis, launch->operation)->kind == EVENT_KERNEL && !thread.kernels++)
            thread.first_kernel = analysis_event(analysis, launch->launch)->start;
    }
    return thread;
}

static int likeliest_first(const void *left, const void *right) {
    const Thread *a = left, *b = right;
    if (a->process != b->process)
        return COMPARE(a->process, b->process);
    if (a->annotated != b->annotated)
        return COMPARE(b->annotated, a->annotated);
    if (a->is_main != b->is_main)
        return COMPARE(b->is_main, a->is_main);
    if (!a->backward_ranges != !b->backward_ranges)
        return a->backward_ranges ? 1 : -1;
    if (a->first_kernel != b->first_kernel)
        return COMPARE(a->first_kernel, b->first_kernel);
    return a->ranges != b->ranges ? COMPARE(b->ranges, a->ranges) : COMPARE(a->track, b->track);
}

ThreadArray survey_threads(Tokenizer *tokenizer) {
    const Trace *trace = tokenizer->analysis->trace;
    ThreadArray threads = {0};
    for (uint32_t track = 0; track < trace->tracks.count; track++)
        if (trace->tracks.items[track].device == NO_ID)
            array_push(&threads, describe_thread(tokenizer, track));
    array_sort(&threads, likeliest_first);
    return threads;
}
