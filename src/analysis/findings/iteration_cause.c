/* Gives the slow-iteration finding the cause that the Iterations view lists first. */
#include "analysis/findings/judge.h"
#include "analysis/iteration_parts.h"

static void add_stream(const Analysis *analysis, Aligner *aligner, size_t track) {
    const Scope *iteration = aligner->iteration;
    for (size_t id = event_from(analysis, track, iteration->gpu_start),
                end = event_from(analysis, track, iteration->gpu_end + 1);
         id < end; id++) {
        const Event *event = analysis_event(analysis, id);
        uint32_t owner = analysis->links[id].iteration;
        if (kind_is_gpu_operation(event->kind) && owner >= iteration->id && owner <= iteration->last)
            aligner_add_operation(aligner, analysis_label(analysis, id), event->start, event->end);
    }
}

static void add_thread(const Analysis *analysis, Aligner *aligner, size_t track) {
    const Scope *iteration = aligner->iteration;
    for (size_t id = analysis->track_starts[track], end = event_from(analysis, track, iteration->end);
         id < end; id++) {
        const Event *event = analysis_event(analysis, id);
        if (event->start < iteration->start && event->end <= iteration->start)
            continue;
        const Label *label = analysis_label(analysis, id);
        if (row_is_aligned(label->row))
            aligner_add_host_event(aligner, label,
                                   label->layer == NO_ID ? NULL : &analysis->layers.items[label->layer],
                                   analysis->links[id].lane, event->start, event->end);
    }
    aligner_end_thread(aligner, track == analysis->lanes.items[iteration->lane].track);
}

static void add_iteration(const Analysis *analysis, Aligner *aligner, const Scope *iteration, int which) {
    const Trace *trace = analysis->trace;
    uint32_t space =
        analysis_id_space(analysis, analysis->scope_events[SCOPE_ITERATION].items[iteration->id]);
    aligner->iteration = iteration;
    aligner->which = which;
    for (size_t track = 0; track < trace->tracks.count; track++) {
        if (trace->processes.items[trace->tracks.items[track].process].id_space != space)
            continue;
        if (trace->tracks.items[track].device == NO_ID)
            add_thread(analysis, aligner, track);
        else
            add_stream(analysis, aligner, track);
    }
}

static const char *text_in_trace(void *trace, StringId id) {
    return trace_text(trace, id);
}

/* Where the GPU or another thread explains half, the iteration's own thread only waited for it. */
static const IterationPart *main_cause(const IterationPartArray *parts, int64_t excess_ns) {
    const IterationPart *host = NULL, *thread = NULL;
    array_each (part, parts) {
        int64_t extra = part->ns[0] - part->ns[1];
        if (part->key.where == WHERE_GPU && extra >= excess_ns / 2)
            return part;
        if (!thread && part->key.where == WHERE_OTHER_THREAD && extra >= excess_ns / 2)
            thread = part;
        if (!host && part->key.where != WHERE_OTHER_THREAD && extra >= excess_ns / 4)
            host = part;
    }
    bool host_is_named = host && host->key.name && host->ns[0] - host->ns[1] >= excess_ns / 2;
    return thread && !host_is_named ? thread : host;
}

void append_iteration_cause(Buffer *out, const Analysis *analysis, const Scope *slow, const Scope *median,
                            int64_t excess_ns) {
    enum { WIDEST = 100 };
    Strings strings = {text_in_trace, analysis->trace};
    Aligner aligner = {0};
    add_iteration(analysis, &aligner, slow, 0);
    add_iteration(analysis, &aligner, median, 1);
    IterationPartArray parts = aligner_finish(&aligner, strings);
    const IterationPart *cause = main_cause(&parts, excess_ns);
    if (cause) {
        Buffer name = {0};
        describe_part(&name, strings, &cause->key);
        text_append_clipped(out, buffer_text(&name), WIDEST, "...");
        buffer_printf(out, " adds %s", format_duration(cause->ns[0] - cause->ns[1]).text);
        array_free(&name);
    } else {
        buffer_append_string(out, "no one cause stands out");
    }
    array_free(&parts);
}
