/* The rules whose time is collectives with no compute running. */
#include "analysis/findings/judge.h"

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
