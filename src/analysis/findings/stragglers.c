/* Finds the rank that keeps the others waiting. A collective ends together on every rank, so the rank on
 * which it is shortest came last, and the others waited for the difference. That needs no common clock. */
#include "analysis/findings/stragglers.h"

#include "analysis/findings/judge.h"

typedef struct {
    StringId name;
    uint32_t device, event;
    int64_t start, end;
    int64_t order; /* equal for one collective on every rank, or with a common clock, close */
} Collective;

typedef ARRAY(Collective) Collectives;

static int by_device_name_and_start(const void *left, const void *right) {
    const Collective *a = left, *b = right;
    if (a->device != b->device || a->name != b->name)
        return a->device != b->device ? COMPARE(a->device, b->device) : COMPARE(a->name, b->name);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->event, b->event);
}

static int by_name_and_order(const void *left, const void *right) {
    const Collective *a = left, *b = right;
    if (a->name != b->name)
        return COMPARE(a->name, b->name);
    return a->order != b->order ? COMPARE(a->order, b->order) : COMPARE(a->event, b->event);
}

static bool share_a_clock(const Trace *trace, const Collectives *collectives) {
    const Device *first = &trace->devices.items[collectives->items[0].device];
    array_each (collective, collectives) {
        const Device *device = &trace->devices.items[collective->device];
        if (device->input != first->input || device->host != first->host)
            return false;
    }
    return true;
}

/* Numbers each name's collectives on each device. False unless every device has as many of each name. */
static bool number_collectives(Collectives *collectives) {
    Pool names = {0};
    TimeArray counts = {0};
    bool alike = true;
    array_sort(collectives, by_device_name_and_start);
    array_each (at, collectives) {
        at->order = at > collectives->items && at[-1].device == at->device && at[-1].name == at->name
                        ? at[-1].order + 1
                        : 0;
        if (at < array_last(collectives) && at[1].device == at->device && at[1].name == at->name)
            continue;
        uint32_t id = pool_intern(&names, &at->name, sizeof at->name);
        if (id < counts.count)
            alike &= counts.items[id] == at->order;
        else
            array_push(&counts, at->order);
    }
    pool_free(&names);
    array_free(&counts);
    return alike;
}

static void add_waits(Stragglers *stragglers, const Collective *group, size_t count) {
    const Collective *last = group;
    for (size_t i = 1; i < count; i++)
        last = group[i].end - group[i].start < last->end - last->start ? &group[i] : last;
    stragglers->matched += count > 1;
    for (const Collective *at = group; at < group + count; at++)
        if (at->device != last->device)
            array_push(&stragglers->waits, (PeerWait){at->start, at->end - (last->end - last->start),
                                                      at->event, at->device, last->device});
}

static void match_collectives(const Trace *trace, Collectives *collectives, Stragglers *stragglers) {
    bool by_time = share_a_clock(trace, collectives);
    if (!by_time && !number_collectives(collectives))
        return;
    array_sort(collectives, by_name_and_order);
    for (size_t first = 0, next; first < collectives->count; first = next) {
        const Collective *head = &collectives->items[first];
        for (next = first + 1; next < collectives->count && next - first < trace->devices.count; next++) {
            const Collective *other = &collectives->items[next];
            if (other->name != head->name || other->device == head->device ||
                (by_time ? other->start >= head->end : other->order != head->order))
                break;
        }
        add_waits(stragglers, head, next - first);
    }
}

int wait_by_start(const void *left, const void *right) {
    const PeerWait *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->event, b->event);
}

/* A straggler keeps a rank waiting for twice as long as it waits itself. Ranks that take turns are not. */
static void choose_straggler(const Inquiry *inquiry, Stragglers *stragglers) {
    const Analysis *analysis = inquiry->analysis;
    size_t devices = analysis->trace->devices.count;
    int64_t *caused = memory_new(devices, sizeof *caused), *waited = memory_new(devices, sizeof *waited);
    int64_t start = analysis->outline.window_start, end = analysis->outline.window_end, own_wait = 0;
    array_each (wait, &stragglers->waits)
        caused[wait->late_device] += overlap(wait->start, wait->end, start, end);
    uint32_t late = largest_of(caused, devices);
    array_each (wait, &stragglers->waits) {
        int64_t ns = overlap(wait->start, wait->end, start, end);
        waited[wait->device] += wait->late_device == late ? ns : 0;
        own_wait += wait->device == late ? ns : 0;
    }
    uint32_t waiting = largest_of(waited, devices);
    Subject subject = subject_of(analysis, waiting);
    if (waited[waiting] / 2 > own_wait && ratio_of(waited[waiting], subject.end - subject.start) * 100 >=
                                              (double)inquiry->rules->limits[LIMIT_LEAST_PERCENT]) {
        stragglers->late = late;
        stragglers->waiting = waiting;
    }
    free(caused);
    free(waited);
}

Stragglers find_stragglers(const Inquiry *inquiry) {
    const Analysis *analysis = inquiry->analysis;
    Stragglers stragglers = {.late = NO_ID, .waiting = NO_ID};
    Collectives collectives = {0};
    for (uint32_t id = 0; analysis->trace->devices.count > 1 && id < analysis->trace->events.count; id++) {
        const Event *event = analysis_event(analysis, id);
        if (event->kind == EVENT_KERNEL && analysis_label(analysis, id)->part == GPU_COMMUNICATION)
            array_push(&collectives, (Collective){event->name, analysis_track(analysis, id)->device, id,
                                                  event->start, event->end, event->end});
    }
    if (collectives.count)
        match_collectives(analysis->trace, &collectives, &stragglers);
    array_sort(&stragglers.waits, wait_by_start);
    if (stragglers.waits.count)
        choose_straggler(inquiry, &stragglers);
    array_free(&collectives);
    return stragglers;
}
