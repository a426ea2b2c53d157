#include "import/spool_pauses.h"

#include "base/text.h"

bool pauses_read(Pauses *pauses, ProcessReader *reader, const SpoolRecord *record, uint32_t thread) {
    if (record->kind != SPOOL_PAUSE && record->kind != SPOOL_RESUME)
        return false;
    int64_t time = ((const SpoolMoment *)record)->time;
    if (process_accepts_time(reader, time))
        array_push(&pauses->edges,
                   (PauseEdge){time + reader->to_wall_clock, thread, record->kind == SPOOL_PAUSE});
    return true;
}

static int by_time(const void *left, const void *right) {
    const PauseEdge *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(b->pauses, a->pauses);
}

static PauseList overlap(const PauseList *a, const PauseList *b) {
    PauseList both = {0};
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        Pause pause = {MAX(a->items[i].start, b->items[j].start), MIN(a->items[i].end, b->items[j].end), 0};
        if (pause.start < pause.end)
            array_push(&both, pause);
        if (a->items[i].end < b->items[j].end)
            i++;
        else
            j++;
    }
    return both;
}

void pauses_end_process(Pauses *pauses, const ProcessReader *reader) {
    PausingProcess process = {.process = reader->process};
    bool is_paused = false;
    array_sort(&pauses->edges, by_time);
    array_each (edge, &pauses->edges) {
        if (edge->pauses && !is_paused)
            array_push(&process.pauses, (Pause){edge->time, INT64_MAX, edge->thread});
        else if (!edge->pauses && is_paused)
            array_last(&process.pauses)->end = edge->time;
        is_paused = edge->pauses;
    }
    pauses->edges.count = 0;
    if (!process.pauses.count)
        return;

    /* Others go on being recorded once this process has ended, resumed or not. */
    const PauseList life = {.items = &(Pause){INT64_MIN, reader->last_seen + reader->to_wall_clock, 0},
                            .count = 1};
    PauseList own = overlap(&process.pauses, &life);
    PauseList common = overlap(&own, pauses->processes.count ? &pauses->common : &life);
    array_free(&own);
    array_free(&pauses->common);
    pauses->common = common;
    array_push(&pauses->processes, process);
}

bool pause_list_holds(const PauseList *list, int64_t time) {
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle].start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low && time < list->items[low - 1].end;
}

const PauseList *pauses_of_pid(const Pauses *pauses, const Trace *trace, StringId host, int64_t pid) {
    array_each (pausing, &pauses->processes) {
        const Process *process = &trace->processes.items[pausing->process];
        if (process->pid == pid && process->host == host)
            return &pausing->pauses;
    }
    return &pauses->common;
}

static const PauseList *pauses_of(const Pauses *pauses, uint32_t process) {
    array_each (pausing, &pauses->processes)
        if (pausing->process == process)
            return &pausing->pauses;
    return &pauses->common;
}

/* A loop is kept, as it names the iterations that follow a resume. */
static bool began_in_pause(const Pauses *pauses, const Trace *trace, const Event *event) {
    if (!pause_list_holds(pauses_of(pauses, trace->tracks.items[event->track].process), event->start))
        return false;
    const char *name = trace_text(trace, event->name);
    return !text_after(name, "loop:") && !text_after(name, "#loop#");
}

/* GPU work goes with its launch, whenever it ran. */
static void drop_paused_events(const Pauses *pauses, Trace *trace, size_t first_event) {
    Pool launches = {0};
    for (size_t i = first_event; i < trace->events.count; i++) {
        const Event *event = &trace->events.items[i];
        uint32_t key[] = {trace->tracks.items[event->track].process, event->correlation};
        if (kind_is_api_call(event->kind) && began_in_pause(pauses, trace, event))
            pool_intern(&launches, key, sizeof key);
    }
    size_t kept = first_event;
    for (size_t i = first_event; i < trace->events.count; i++) {
        Event event = trace->events.items[i];
        uint32_t key[] = {trace->tracks.items[event.track].process, event.correlation};
        bool is_on_gpu = kind_is_gpu_operation(event.kind) || event.kind == EVENT_GPU_WAIT;
        if (is_on_gpu ? pool_find(&launches, key, sizeof key) == NO_ID
                      : !began_in_pause(pauses, trace, &event))
            trace->events.items[kept++] = event;
    }
    trace->events.count = kept;
    pool_free(&launches);
}

/* Only a pause with something recorded on both sides is drawn, so that none stretches the timeline. */
static void draw_pauses(const Pauses *pauses, Trace *trace, size_t first_event) {
    int64_t first = INT64_MAX, last = INT64_MIN;
    for (size_t i = first_event; i < trace->events.count; i++) {
        first = MIN(first, trace->events.items[i].start);
        last = MAX(last, trace->events.items[i].end);
    }
    array_each (process, &pauses->processes)
        array_each (pause, &process->pauses)
            if (pause->start > first && pause->end < last)
                trace_add(trace, (Event){pause->start, pause->end, trace_string(trace, "Collection paused"),
                                         .track = trace_thread(trace, process->process, pause->thread),
                                         .kind = EVENT_OVERHEAD});
}

void pauses_apply(const Pauses *pauses, Trace *trace, size_t first_event) {
    if (!pauses->processes.count)
        return;
    drop_paused_events(pauses, trace, first_event);
    draw_pauses(pauses, trace, first_event);
    array_each (process, &pauses->processes)
        trace_anomaly(trace, "collection-paused", (int64_t)process->pauses.count,
                      "The program paused collection through ITT. What began in a pause is left out, so the "
                      "GPU and the CPU seem idle there.");
}

void pauses_free(Pauses *pauses) {
    array_each (process, &pauses->processes)
        array_free(&process->pauses);
    array_free(&pauses->processes);
    array_free(&pauses->edges);
    array_free(&pauses->common);
}
