/* The rules whose time is collectives with no compute running. A collective ends together on every rank, so
 * the rank on which it is shortest came last, and the others waited for the difference. That needs no
 * common clock. */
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

static int wait_by_start(const void *left, const void *right) {
    const PeerWait *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->event, b->event);
}

static uint32_t largest_of(const int64_t *values, size_t count) {
    uint32_t largest = 0;
    for (uint32_t i = 1; i < count; i++)
        largest = values[i] > values[largest] ? i : largest;
    return largest;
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

enum { USE_COMPUTE = IDLE_CAUSE_COUNT, USE_COPY, USE_COUNT };

static void add_uses(const Analysis *analysis, uint32_t device, int sign, int64_t uses[USE_COUNT]) {
    Subject subject = subject_of(analysis, device);
    Account account = account_between(&analysis->accounts[device].pieces, subject.start, subject.end);
    uses[USE_COMPUTE] += sign * account.ns[GPU_COMPUTE];
    uses[USE_COPY] += sign * account.ns[GPU_COPY];
    array_each (piece, &analysis->idle[device])
        /* The rank that waits is blocked for longer, which alone moves its launch gaps under sync. */
        uses[piece->cause == IDLE_SYNC ? IDLE_LAUNCHING : piece->cause] +=
            sign * overlap(piece->start, piece->end, subject.start, subject.end);
}

/* What the late rank spent more time on than the waiting one, if that explains much of the wait. */
static char *explain_lateness(const Judge *judge, uint32_t late, int64_t wait_ns) {
    int64_t more[USE_COUNT] = {0};
    add_uses(judge->analysis, late, 1, more);
    add_uses(judge->analysis, judge->subject.device, -1, more);
    uint32_t use = largest_of(more, USE_COUNT);
    if (more[use] < wait_ns / 2)
        return memory_copy_string(" Its own work does not explain that, so it may have started behind.");
    if (use >= USE_COMPUTE)
        return memory_format(" It spends %s more in %s.", format_duration(more[use]).text,
                             use == USE_COPY ? "copies" : "kernels");
    return memory_format(" Its GPU idles %s more (%s).", format_duration(more[use]).text,
                         idle_cause_phrases[use]);
}

typedef struct {
    Stake all, waiting, rest; /* the last two add up to the first */
} Exposure;

static Exposure gather_exposure(const Judge *judge, const Stragglers *stragglers) {
    const Analysis *analysis = judge->analysis;
    Exposure exposure = {0};
    int64_t counted_until = 0;
    size_t next_wait = 0;
    array_each (operation, &judge->operations) {
        const Event *event = analysis_event(analysis, operation->event);
        const Label *label = analysis_label(analysis, operation->event);
        if (event->kind != EVENT_KERNEL || label->part != GPU_COMMUNICATION)
            continue;
        int64_t from = MAX(event->start, counted_until), arrived = from;
        for (; next_wait < stragglers->waits.count; next_wait++) {
            const PeerWait *wait = &stragglers->waits.items[next_wait];
            if (wait_by_start(wait, &(PeerWait){.start = event->start, .event = operation->event}) > 0)
                break;
            if (wait->event == operation->event && wait->late_device == stragglers->late)
                arrived = MAX(from, wait->end);
        }
        int64_t waiting = judged_part_ns(judge, GPU_COMMUNICATION, from, arrived);
        int64_t rest = judged_part_ns(judge, GPU_COMMUNICATION, arrived, event->end);
        stake_add(&exposure.all, waiting + rest, label->title, operation->event, event->start, event->end);
        stake_add(&exposure.waiting, waiting, label->title, operation->event, event->start, arrived);
        stake_add(&exposure.rest, rest, label->title, operation->event, arrived, event->end);
        counted_until = MAX(counted_until, event->end);
    }
    return exposure;
}

static void report_straggler(Judge *judge, const Stragglers *stragglers, const Stake *stake) {
    char *why = explain_lateness(judge, stragglers->late, stake->ns);
    report_finding(judge, FINDING_STRAGGLER_RANK, stake, "One rank keeps the others waiting",
                   memory_format("%s comes last to %s, and keeps %s waiting for %s.%s",
                                 say_device(judge, stragglers->late).text,
                                 say_count(stake->count, "collective", "collectives").text,
                                 say_device(judge, stragglers->waiting).text,
                                 say_share(judge, stake->ns).text, why),
                   "Even out the ranks' work (batch sizes, sequence lengths, shards), and look on the late "
                   "rank for logging, slow storage, a busy CPU or a throttled GPU.");
    free(why);
}

static void report_exposure(Judge *judge, const Stake *stake, const char *remark) {
    const Share *top = stake_largest(stake);
    report_finding(
        judge, FINDING_EXPOSED_COMMUNICATION, stake, "Communication is not hidden behind compute",
        memory_format("%s spends %s in collectives with no compute running, %s of it in %s.%s",
                      say_device(judge, judge->subject.device).text, say_share(judge, stake->ns).text,
                      say_part(top, stake).text, say_name(judge, top->name).text, remark),
        "Overlap collectives with compute (async_op=True, smaller DDP buckets, FSDP prefetching), send "
        "less (16-bit gradients, no_sync() while accumulating), or give each rank more work a step.");
}

void judge_communication(Judge *judge, const Stragglers *stragglers) {
    Exposure exposure = gather_exposure(judge, stragglers);
    bool straggles = reaches(judge, exposure.waiting.ns, LIMIT_LEAST_PERCENT);
    bool is_exposed = reaches(judge, exposure.all.ns, LIMIT_LEAST_PERCENT);
    if (straggles)
        report_straggler(judge, stragglers, &exposure.waiting);
    else if (exposure.all.ns && !stragglers->matched)
        give_outcome(judge, FINDING_STRAGGLER_RANK, OUTCOME_CANNOT_TELL,
                     "no other rank's collectives match this one's; import every rank's trace together");

    if (straggles && reaches(judge, exposure.rest.ns, LIMIT_LEAST_PERCENT))
        report_exposure(judge, &exposure.rest, " That leaves out the wait for the late rank.");
    else if (straggles)
        give_outcome(judge, FINDING_EXPOSED_COMMUNICATION, OUTCOME_COUNTED_ELSEWHERE, "under straggler-rank");
    else if (is_exposed)
        report_exposure(judge, &exposure.all, " That includes any wait for a slower rank.");
    stake_free(&exposure.all);
    stake_free(&exposure.waiting);
    stake_free(&exposure.rest);
}
