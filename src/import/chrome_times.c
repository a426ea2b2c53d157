/* Leaves out the events whose times cannot be right, and moves the rest onto the file's clock. */
#include "import/chrome.h"

/* A start of 0 says nothing about the clock, and neither does an end that was counted from it. Such an event
 * is a stray only if it ends far too late, and is otherwise left to chrome_drop_untimed. */
static void widen(int64_t *first, int64_t *last, const Event *event) {
    *first = event->start ? MIN(*first, event->start) : *first;
    *last = MAX(*last, event->end);
}

static bool fits_in_a_profile(const Chrome *chrome) {
    const Trace *trace = chrome->trace;
    int64_t first = INT64_MAX, last = INT64_MIN;
    for (size_t i = chrome->first_event; i < trace->events.count; i++)
        widen(&first, &last, &trace->events.items[i]);
    array_each (bracket, &chrome->brackets)
        widen(&first, &last, &bracket->event);
    first = first == INT64_MAX ? 0 : first;
    return last < first || (uint64_t)last - (uint64_t)first < LONGEST_PROFILE_NS;
}

static int earliest_first(const void *left, const void *right) {
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static int64_t median_time(const Chrome *chrome) {
    const Trace *trace = chrome->trace;
    TimeArray times = {0};
    for (size_t i = chrome->first_event; i < trace->events.count; i++)
        if (trace->events.items[i].start)
            array_push(&times, trace->events.items[i].start);
    array_each (bracket, &chrome->brackets)
        if (bracket->event.start)
            array_push(&times, bracket->event.start);
    array_sort(&times, earliest_first);
    int64_t median = times.count ? times.items[(times.count - 1) / 2] : 0;
    array_free(&times);
    return median;
}

static bool is_near(int64_t time, int64_t median) {
    int64_t distance;
    return !__builtin_sub_overflow(time, median, &distance) && distance > -LONGEST_PROFILE_NS / 2 &&
           distance < LONGEST_PROFILE_NS / 2;
}

static bool is_stray(const Event *event, int64_t median) {
    return event->start ? !is_near(event->start, median) || !is_near(event->end, median)
                        : event->end > median && !is_near(event->end, median);
}

void chrome_drop_strays(Chrome *chrome) {
    if (fits_in_a_profile(chrome))
        return;
    Trace *trace = chrome->trace;
    int64_t median = median_time(chrome);
    size_t events = chrome->first_event, brackets = 0;
    for (size_t i = events; i < trace->events.count; i++)
        if (!is_stray(&trace->events.items[i], median))
            trace->events.items[events++] = trace->events.items[i];
    array_each (bracket, &chrome->brackets)
        if (!is_stray(&bracket->event, median))
            chrome->brackets.items[brackets++] = *bracket;
    if (events == chrome->first_event && !brackets)
        return; /* nothing was moved, and trace_finish refuses it */
    trace_anomaly(trace, "stray-time",
                  (int64_t)(trace->events.count - events + chrome->brackets.count - brackets),
                  "Events that start or end over 52 days from the middle of %s were left out.",
                  chrome->json.input->path);
    trace->events.count = events;
    chrome->brackets.count = brackets;
}

static bool is_timed_by_cupti(const Event *event) {
    return event->kind >= EVENT_KERNEL || (kind_is_api_call(event->kind) && !event->end);
}

/* CUPTI gives time 0 to work that it could not time. Among real clock values that is no time at all. A host
 * range can well begin a trace and be alone for a minute, so it takes more to doubt one. */
void chrome_drop_untimed(Chrome *chrome) {
    const int64_t minute_ns = 60 * (int64_t)1000000000, day_ns = minute_ns * 60 * 24;
    Trace *trace = chrome->trace;
    Event *events = trace->events.items;
    int64_t first_nonzero = INT64_MAX;
    bool host_has_zero = false;
    for (size_t i = chrome->first_event; i < trace->events.count; i++) {
        first_nonzero = events[i].start ? MIN(first_nonzero, events[i].start) : first_nonzero;
        host_has_zero |= !events[i].start && !is_timed_by_cupti(&events[i]);
    }
    if (first_nonzero == INT64_MAX || first_nonzero < 0 || (host_has_zero && first_nonzero <= minute_ns))
        return;
    size_t kept = chrome->first_event;
    for (size_t i = kept; i < trace->events.count; i++)
        if (events[i].start || (is_timed_by_cupti(&events[i]) ? events[i].end && first_nonzero <= minute_ns
                                                              : first_nonzero <= day_ns))
            events[kept++] = events[i];
    chrome_count_untimed(chrome, (int64_t)(trace->events.count - kept));
    trace->events.count = kept;
}

void chrome_move_to_base(Chrome *chrome) {
    Trace *trace = chrome->trace;
    const int64_t base_ns = chrome->base_ns;
    if (!base_ns)
        return;
    size_t kept = chrome->first_event;
    for (size_t i = kept; i < trace->events.count; i++) {
        Event event = trace->events.items[i];
        if (!__builtin_add_overflow(event.start, base_ns, &event.start) &&
            !__builtin_add_overflow(event.end, base_ns, &event.end))
            trace->events.items[kept++] = event;
    }
    chrome_count_untimed(chrome, (int64_t)(trace->events.count - kept));
    trace->events.count = kept;
    for (size_t i = chrome->first_sample; i < trace->samples.count; i++)
        trace->samples.items[i].time += base_ns;
}
