#include "import/spool_nvtx.h"

#include "base/text.h"

#include <string.h>

void nvtx_begin_chunk(NvtxReader *nvtx, const SpoolChunk *chunk) {
    nvtx->writer = pool_intern(&nvtx->writer_numbers, &chunk->writer, sizeof chunk->writer);
    if (nvtx->writer == nvtx->writers.count)
        array_push(&nvtx->writers, (WriterState){0});
    nvtx->writers.items[nvtx->writer].thread = chunk->thread;
}

static void add_unclosed(ProcessReader *reader, Event event, int64_t end) {
    event.end = MAX(MIN(end, reader->header->window_end), event.start);
    event.flags |= FLAG_UNCLOSED;
    process_add(reader, event);
    trace_anomaly(reader->trace, "unclosed-range", end < reader->header->window_end,
                  "Ranges that were never ended are drawn up to the end of their thread or process.");
}

static void count_unmatched_end(ProcessReader *reader) {
    trace_anomaly(reader->trace, "unmatched-end", 1, "Ends of ranges that had not begun were left out.");
}

static void abandon_pushed(WriterState *writer, ProcessReader *reader, int64_t end) {
    array_each (range, &writer->pushed)
        if (!range->left_out)
            add_unclosed(reader, range->event, end);
    writer->pushed.count = 0;
}

/* The push is missing if the process inherited the range through a fork, and then its parent has it. */
static void pop(WriterState *writer, ProcessReader *reader, const SpoolMoment *moment) {
    StringId domain = process_string(reader, moment->record.name);
    for (size_t i = writer->pushed.count; i--;) {
        PushedRange *range = &writer->pushed.items[i];
        if (range->domain != domain)
            continue;
        range->event.end = moment->time;
        if (!range->left_out && process_accepts_time(reader, moment->time))
            process_add(reader, range->event);
        memmove(range, range + 1, (--writer->pushed.count - i) * sizeof *range);
        return;
    }
}

/* A loop names the iterations in it, so it is kept from the window's start. Any other range would pass for
 * a whole one, and spoil the statistics of its name. */
static PushedRange earlier_range(ProcessReader *reader, Event event, StringId domain) {
    const char *name = trace_text(reader->trace, event.name);
    event.start = MIN(reader->header->window_start, event.start);
    bool is_loop = text_after(name, "loop:") || text_after(name, "#loop#");
    return (PushedRange){event, domain, !is_loop || !process_accepts_time(reader, event.start)};
}

static void read_annotation(NvtxReader *nvtx, ProcessReader *reader, const SpoolAnnotation *annotation) {
    if (!process_accepts_time(reader, annotation->time))
        return;
    WriterState *writer = &nvtx->writers.items[nvtx->writer];
    SpoolKind kind = annotation->record.kind;
    StringId name = process_string(reader, annotation->record.name);
    StringId domain = process_string(reader, annotation->domain);
    Event event = {
        .start = annotation->time,
        .end = annotation->time,
        .name = name || kind == SPOOL_RANGE_END ? name : trace_string(reader->trace, "(unnamed)"),
        .detail = domain ? trace_detail(reader->trace, &(Detail){.domain = domain}) : 0,
        .track = process_thread(reader, writer->thread),
        .kind = kind == SPOOL_MARK ? EVENT_MARK : EVENT_RANGE,
    };
    if (kind == SPOOL_PUSH && graphs_captured_push(nvtx->graphs, writer->thread, annotation->range))
        event.flags = FLAG_CAPTURED;
    if (kind == SPOOL_MARK)
        process_add(reader, event);
    else if (kind == SPOOL_PUSH)
        array_push(&writer->pushed, (PushedRange){event, domain, false});
    else if (kind == SPOOL_EARLIER_PUSH)
        array_push(&writer->pushed, earlier_range(reader, event, domain));
    else
        array_push(&nvtx->edges, (RangeEdge){event, annotation->range, kind == SPOOL_RANGE_END});
}

static void name_thread(ProcessReader *reader, const SpoolThread *record) {
    StringId name = process_string(reader, record->record.name);
    uint32_t track = process_thread(reader, record->thread);
    if (name)
        reader->trace->tracks.items[track].name = name;
}

bool nvtx_read(NvtxReader *nvtx, ProcessReader *reader, const SpoolRecord *record) {
    WriterState *writer = &nvtx->writers.items[nvtx->writer];
    const SpoolMoment *moment = (const SpoolMoment *)record;
    switch (record->kind) {
    case SPOOL_THREAD_BEGIN:
        writer->thread = ((const SpoolThread *)record)->thread;
        return true;
    case SPOOL_THREAD_END:
        abandon_pushed(writer, reader, process_accepts_time(reader, moment->time) ? moment->time : 0);
        return true;
    case SPOOL_THREAD_NAME:
        name_thread(reader, (const SpoolThread *)record);
        return true;
    case SPOOL_POP:
        pop(writer, reader, moment);
        return true;
    case SPOOL_STRAY_POP:
        count_unmatched_end(reader);
        return true;
    case SPOOL_PUSH:
    case SPOOL_EARLIER_PUSH:
    case SPOOL_RANGE_START:
    case SPOOL_RANGE_END:
    case SPOOL_MARK:
        read_annotation(nvtx, reader, (const SpoolAnnotation *)record);
        return true;
    default:
        return false;
    }
}

static int by_range_and_time(const void *left, const void *right) {
    const RangeEdge *a = left, *b = right;
    if (a->range != b->range)
        return COMPARE(a->range, b->range);
    return a->event.start != b->event.start ? COMPARE(a->event.start, b->event.start)
                                            : COMPARE(a->is_end, b->is_end);
}

/* An end may be in the file before its start, as each thread has its own chunks. */
static void join_edges(NvtxReader *nvtx, ProcessReader *reader) {
    array_sort(&nvtx->edges, by_range_and_time);
    for (size_t i = 0; i < nvtx->edges.count; i++) {
        RangeEdge *edge = &nvtx->edges.items[i], *next = edge + 1;
        if (edge->is_end) {
            count_unmatched_end(reader);
        } else if (i + 1 == nvtx->edges.count || !next->is_end || next->range != edge->range) {
            add_unclosed(reader, edge->event, reader->last_seen);
        } else {
            edge->event.end = next->event.start;
            edge->event.flags = edge->event.track != next->event.track ? FLAG_DETACHED : 0;
            process_add(reader, edge->event);
            i++;
        }
    }
}

void nvtx_finish(NvtxReader *nvtx, ProcessReader *reader) {
    join_edges(nvtx, reader);
    array_each (writer, &nvtx->writers) {
        abandon_pushed(writer, reader, reader->last_seen);
        array_free(&writer->pushed);
    }
    array_free(&nvtx->writers);
    array_free(&nvtx->edges);
    pool_free(&nvtx->writer_numbers);
}
