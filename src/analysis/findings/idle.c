/* Gives every idle nanosecond of every device a cause. A gap ends when an operation starts, so until that
 * operation's launch the question is what its thread was doing, and afterwards why it did not start. */
#include "analysis/findings/holdups.h"
#include "analysis/findings/judge.h"
#include "analysis/passes.h"

/* The time that a thread spent blocked while the GPU worked. Unblocked, it would have been that far ahead,
 * so that much of the slow launching that follows is the blocking call's fault. */
typedef struct {
    size_t next; /* in Holdups.blocking */
    int64_t lost_ns, worst_ns;
    uint32_t cause, event; /* of the worst call */
    uint32_t device, iteration_number;
} Lead;

typedef struct {
    Inquiry *inquiry;
    const Analysis *analysis;
    Holdups *holdups;
    Lead *leads;                             /* by track */
    uint32_t *lead_threads, *loose_overhead; /* tracks, by id space */
    uint32_t device;
    IdlePieces *pieces;
    IdlePieces draft; /* the host's part of one gap */
} Explainer;

static void add_piece(IdlePieces *pieces, int64_t start, int64_t end, IdleCause cause, uint32_t event) {
    IdlePiece *last = pieces->count ? array_last(pieces) : NULL;
    if (end <= start)
        return;
    if (last && last->end == start && last->cause == cause && last->event == event)
        last->end = end;
    else
        array_push(pieces, (IdlePiece){start, end, cause, event});
}

/* The first layer that covers a moment gives its cause. What none covers is left as launching. */
static void paint(IdlePieces *out, const IdlePieces *const *layers, int count, int64_t start, int64_t end) {
    if (end <= start)
        return;
    if (!count) {
        add_piece(out, start, end, IDLE_LAUNCHING, NO_ID);
        return;
    }
    const IdlePieces *layer = layers[0];
    for (size_t i = idle_piece_after(layer, start); i < layer->count && layer->items[i].start < end; i++) {
        const IdlePiece *holdup = &layer->items[i];
        paint(out, layers + 1, count - 1, start, holdup->start);
        add_piece(out, MAX(start, holdup->start), MIN(end, holdup->end), holdup->cause, holdup->event);
        start = holdup->end;
    }
    paint(out, layers + 1, count - 1, start, end);
}

/* In the main loop; 0 outside it. */
static uint32_t iteration_number(const Analysis *analysis, uint32_t event) {
    const Scope *iterations = analysis->scopes[SCOPE_ITERATION].items;
    for (uint32_t id = analysis->links[event].iteration; id != NO_ID; id = iterations[id].iteration)
        if (iterations[id].owner == analysis->outline.main_loop)
            return iterations[id].number;
    return 0;
}

/* Takes in the thread's blocking calls up to `time`. A lead lasts into the next iteration at most, and one
 * from before the working window, such as the wait for a warm-up, does not count in it. */
static Lead *lead_at(Explainer *explainer, uint32_t thread, int64_t time, uint32_t launch) {
    const Analysis *analysis = explainer->analysis;
    const IdlePieces *calls = &explainer->holdups[thread].blocking;
    Lead *lead = &explainer->leads[thread];
    if (lead->device != explainer->device)
        *lead = (Lead){.device = explainer->device};
    for (; lead->next < calls->count && calls->items[lead->next].end <= time; lead->next++) {
        const IdlePiece *call = &calls->items[lead->next];
        int64_t blocked = device_busy_between(&analysis->accounts[explainer->device],
                                              MAX(call->start, analysis->outline.window_start), call->end);
        if (!blocked)
            continue;
        uint32_t number = iteration_number(analysis, call->event);
        if (number != lead->iteration_number || !lead->lost_ns)
            lead->lost_ns = lead->worst_ns = 0;
        lead->lost_ns += blocked;
        lead->iteration_number = number;
        if (blocked * 2 >= lead->worst_ns) {
            lead->worst_ns = blocked;
            lead->cause = call->cause;
            lead->event = call->event;
        }
    }
    if (lead->lost_ns && lead->iteration_number &&
        iteration_number(analysis, launch) > lead->iteration_number + 1)
        lead->lost_ns = 0;
    return lead;
}

static uint32_t own_code_in(const Explainer *explainer, uint32_t thread, uint32_t lead_thread,
                            const IdlePiece *piece) {
    uint32_t range = range_covering(explainer->analysis, thread, piece->start, piece->end);
    if (range == NO_ID && lead_thread != thread)
        range = range_covering(explainer->analysis, lead_thread, piece->start, piece->end);
    return range;
}

/* The part of a gap before `launch` returns. After the device's last operation, `launch` is that one's. */
static void explain_host(Explainer *explainer, uint32_t launch, int64_t start, int64_t end) {
    const Analysis *analysis = explainer->analysis;
    const Event *call = analysis_event(analysis, launch);
    uint32_t space = analysis_id_space(analysis, launch), loose = explainer->loose_overhead[space];
    uint32_t lead_thread =
        explainer->lead_threads[space] == NO_ID ? call->track : explainer->lead_threads[space];
    const IdlePieces *layers[4] = {&explainer->holdups[call->track].overhead};
    int count = 1;
    if (loose != NO_ID)
        layers[count++] = &explainer->holdups[loose].overhead;
    layers[count++] = &explainer->holdups[call->track].own;
    if (lead_thread != call->track)
        layers[count++] = &explainer->holdups[lead_thread].own;
    explainer->draft.count = 0;
    paint(&explainer->draft, layers, count, start, end);

    bool is_last = end > call->end;
    int64_t launching_from = is_last ? end : call->start, own_ns = 0;
    array_each (piece, &explainer->draft)
        own_ns +=
            piece->cause == IDLE_LAUNCHING ? overlap(piece->start, piece->end, start, launching_from) : 0;
    bool is_long = is_last || own_ns >= limit_us(explainer->inquiry, LIMIT_OWN_CODE_US);

    Lead *lead = lead_at(explainer, call->track, launching_from, launch);
    if (!lead->lost_ns)
        lead = lead_at(explainer, lead_thread, launching_from, launch);
    array_each (piece, &explainer->draft) {
        int64_t from = piece->start;
        if (piece->cause != IDLE_LAUNCHING) {
            add_piece(explainer->pieces, from, piece->end, piece->cause, piece->event);
        } else if (is_long) {
            int64_t until = CLAMP(launching_from, from, piece->end);
            if (until > from)
                add_piece(explainer->pieces, from, until, IDLE_OWN_CODE,
                          own_code_in(explainer, call->track, lead_thread, piece));
            add_piece(explainer->pieces, until, piece->end, IDLE_LAUNCHING, NO_ID);
        } else {
            int64_t until = MIN(from + lead->lost_ns, piece->end);
            add_piece(explainer->pieces, from, until, lead->cause, lead->event);
            add_piece(explainer->pieces, until, piece->end, IDLE_LAUNCHING, NO_ID);
        }
        if (piece->cause != IDLE_SYNC)
            lead->lost_ns = MAX(lead->lost_ns - (piece->end - from), 0);
    }
}

static int by_id(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* A call that told a stream to wait, made since this stream's previous launch; or NO_ID. */
static uint32_t stream_wait_before(const Explainer *explainer, uint32_t operation, uint32_t launch) {
    const Analysis *analysis = explainer->analysis;
    const IdArray *waits = &explainer->holdups[analysis_event(analysis, launch)->track].stream_waits;
    size_t before = array_count_before(waits, &launch, by_id);
    if (!before)
        return NO_ID;
    uint32_t wait = waits->items[before - 1], previous = previous_on_stream(analysis, operation);
    previous = previous == NO_ID ? NO_ID : analysis->links[previous].parent;
    bool is_recent = previous == NO_ID ||
                     analysis_event(analysis, previous)->start <= analysis_event(analysis, wait)->start;
    return is_recent ? wait : NO_ID;
}

static void explain_gap(Explainer *explainer, int64_t start, int64_t end, uint32_t operation) {
    const Analysis *analysis = explainer->analysis;
    IdlePieces *pieces = explainer->pieces;
    uint32_t launch = analysis->links[operation].parent;
    if (launch == NO_ID) {
        add_piece(pieces, start, end, IDLE_UNKNOWN, NO_ID);
        return;
    }
    int64_t launched = CLAMP(analysis_event(analysis, launch)->end, start, end);
    int64_t due = MIN(launched + limit_us(explainer->inquiry, LIMIT_LAUNCH_LATENCY_US), end);
    if (launched > start) {
        explain_host(explainer, launch, start, launched);
        /* The way to the GPU is part of launching, and of the restart after a sync. */
        IdlePiece last = *array_last(pieces);
        add_piece(pieces, launched, due, last.cause == IDLE_SYNC ? IDLE_SYNC : IDLE_LAUNCHING,
                  last.cause == IDLE_SYNC ? last.event : NO_ID);
        start = due;
    }
    uint32_t wait = due < end ? stream_wait_before(explainer, operation, launch) : NO_ID;
    /* A long wait for nothing visible is another process's work, or work from before the trace. */
    bool is_long = end - start >= limit_us(explainer->inquiry, LIMIT_SLOW_CALL_US);
    add_piece(pieces, start, end,
              wait != NO_ID ? IDLE_OTHER_STREAM
              : is_long     ? IDLE_UNKNOWN
                            : IDLE_QUEUED,
              wait);
}

static void explain_device(Explainer *explainer) {
    const Analysis *analysis = explainer->analysis;
    StartedArray operations = device_operations(analysis, explainer->device);
    int64_t busy_until = 0, end = analysis->trace->run.duration_ns;
    uint32_t last_launch = NO_ID;
    array_each (operation, &operations) {
        if (operation->start > busy_until)
            explain_gap(explainer, busy_until, operation->start, operation->event);
        busy_until = MAX(busy_until, analysis_event(analysis, operation->event)->end);
        last_launch = analysis->links[operation->event].parent;
    }
    if (last_launch == NO_ID)
        add_piece(explainer->pieces, busy_until, end, IDLE_UNKNOWN, NO_ID);
    else if (end > busy_until)
        explain_host(explainer, last_launch, busy_until, end);
    array_free(&operations);
}

/* Where a trace gives its overhead no thread, it may have held up any thread of the process. */
static uint32_t *find_loose_overhead(const Trace *trace, const Holdups *holdups) {
    uint32_t *tracks = memory_new(trace->processes.count, sizeof *tracks);
    for (size_t i = 0; i < trace->processes.count; i++)
        tracks[i] = NO_ID;
    for (uint32_t i = 0; i < trace->tracks.count; i++)
        if (holdups[i].overhead.count && trace->tracks.items[i].number <= 0)
            tracks[trace->processes.items[trace->tracks.items[i].process].id_space] = i;
    return tracks;
}

static void explain_idle_time(Inquiry *inquiry, Holdups *holdups) {
    Analysis *analysis = inquiry->analysis;
    const Trace *trace = analysis->trace;
    Explainer explainer = {.inquiry = inquiry,
                           .analysis = analysis,
                           .holdups = holdups,
                           .leads = memory_new(trace->tracks.count, sizeof(Lead)),
                           .lead_threads = find_lead_threads(analysis),
                           .loose_overhead = find_loose_overhead(trace, holdups)};
    analysis->idle = memory_new(trace->devices.count, sizeof *analysis->idle);
    for (; explainer.device < trace->devices.count; explainer.device++) {
        explainer.pieces = &analysis->idle[explainer.device];
        explain_device(&explainer);
    }
    array_free(&explainer.draft);
    free(explainer.leads);
    free(explainer.lead_threads);
    free(explainer.loose_overhead);
}

void diagnose(Analysis *analysis, const Rules *rules) {
    Inquiry inquiry = {.analysis = analysis, .rules = rules};
    Holdups *holdups = find_holdups(&inquiry);
    explain_idle_time(&inquiry, holdups);
    judge_profile(&inquiry, holdups);
    holdups_free(holdups, analysis->trace->tracks.count);
    array_free(&inquiry.answers);
}
