/* Flows are often unbalanced or missing, and correlation ids say the same. So a flow counts only where it
 * leads from an API call to a GPU operation that has no id. */
#include "import/chrome.h"

void chrome_read_flow(Chrome *chrome, const Fields *fields, bool begins) {
    FlowEnd end = {.begins = begins};
    if (!fields->id || !json_scaled(fields->ts, 3, &end.time) || json_is(fields->category, "fwdbwd"))
        return;
    end.id = (int64_t)hash_bytes(fields->id->text, fields->id->length);
    end.row = chrome_row(chrome, fields->pid, fields->tid);
    array_push(&chrome->flow_ends, end);
}

typedef struct {
    uint32_t track;
    int64_t start;
    Event *event;
} Anchor;

typedef ARRAY(Anchor) AnchorArray;

static int by_place(const void *left, const void *right) {
    const Anchor *a = left, *b = right;
    return a->track != b->track ? COMPARE(a->track, b->track) : COMPARE(a->start, b->start);
}

static int by_id_and_time(const void *left, const void *right) {
    const FlowEnd *a = left, *b = right;
    if (a->id != b->id)
        return COMPARE(a->id, b->id);
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(b->begins, a->begins);
}

/* The last event on the track to start by `time`, if it lasts until then. */
static Event *event_at(const AnchorArray *anchors, uint32_t track, int64_t time) {
    const Anchor after = {track, time + 1, NULL};
    size_t count = array_count_before(anchors, &after, by_place);
    const Anchor *anchor = count ? &anchors->items[count - 1] : NULL;
    return anchor && anchor->track == track && anchor->event->end >= time ? anchor->event : NULL;
}

static bool lacks_ids(const Chrome *chrome) {
    const Trace *trace = chrome->trace;
    for (size_t i = chrome->first_event; i < trace->events.count; i++)
        if (kind_is_gpu_operation(trace->events.items[i].kind) &&
            !(trace->events.items[i].flags & FLAG_CORRELATED))
            return true;
    return false;
}

static void link_by_flows(Chrome *chrome) {
    Trace *trace = chrome->trace;
    AnchorArray anchors = {0};
    uint32_t last_id = 0;
    for (size_t i = chrome->first_event; i < trace->events.count; i++) {
        Event *event = &trace->events.items[i];
        if (!kind_is_api_call(event->kind) && !kind_is_gpu_operation(event->kind))
            continue;
        array_push(&anchors, (Anchor){event->track, event->start, event});
        last_id = MAX(last_id, event->correlation);
    }
    array_sort(&anchors, by_place);
    array_sort(&chrome->flow_ends, by_id_and_time);
    Event *launch = NULL;
    array_each (end, &chrome->flow_ends) {
        const ChromeRow *row = &chrome->rows.items[end->row];
        if (end->begins || (end > chrome->flow_ends.items && end[-1].id != end->id))
            launch = end->begins ? event_at(&anchors, row->thread, end->time) : NULL;
        Event *operation = launch && !end->begins ? event_at(&anchors, row->stream, end->time) : NULL;
        if (!operation || operation->flags & FLAG_CORRELATED)
            continue;
        if (!(launch->flags & FLAG_CORRELATED))
            launch->correlation = ++last_id;
        operation->correlation = launch->correlation;
        launch->flags |= FLAG_CORRELATED;
        operation->flags |= FLAG_CORRELATED;
    }
    array_free(&anchors);
}

void chrome_follow_flows(Chrome *chrome) {
    if (chrome->flow_ends.count && lacks_ids(chrome))
        link_by_flows(chrome);
    array_free(&chrome->flow_ends);
}
