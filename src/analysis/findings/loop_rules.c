/* The rule about iterations that are much slower than the rest. */
#include "analysis/findings/judge.h"
#include "analysis/statistics.h"

#include <inttypes.h>

/* What an iteration adds to the run: from when the one before it was over, GPU work included, to when it is.
 * A stall on the host that the GPU's queue hides therefore costs nothing. */
typedef struct {
    const Scope *scope;
    int64_t start, end;
    int64_t excess_ns; /* what is at stake, if it is slow */
} Turn;

typedef ARRAY(Turn) Turns;

static int turn_by_start(const void *left, const void *right) {
    const Turn *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->scope->id, b->scope->id);
}

static uint32_t iteration_event(const Analysis *analysis, const Scope *scope) {
    return analysis->scope_events[SCOPE_ITERATION].items[scope->id];
}

static Turns find_turns(const Judge *judge) {
    const Analysis *analysis = judge->analysis;
    Turns turns = {0};
    array_each (scope, &analysis->scopes[SCOPE_ITERATION])
        if (scope->owner == analysis->outline.main_loop && scope->start >= judge->subject.start &&
            !scope->unclosed &&
            analysis_event(analysis, iteration_event(analysis, scope))->track == judge->subject.thread)
            array_push(&turns, (Turn){scope, scope->start,
                                      CLAMP(scope_finish(scope), scope->start, judge->subject.end), 0});
    array_sort(&turns, turn_by_start);
    for (size_t i = 1; i < turns.count; i++) {
        turns.items[i].start = MAX(turns.items[i].start, turns.items[i - 1].end);
        turns.items[i].end = MAX(turns.items[i].end, turns.items[i].start);
    }
    return turns;
}

static int quickest_on_the_host_first(const void *left, const void *right) {
    const Turn *a = left, *b = right;
    return a->scope->measure.cpu_ns != b->scope->measure.cpu_ns
               ? COMPARE(a->scope->measure.cpu_ns, b->scope->measure.cpu_ns)
               : turn_by_start(a, b);
}

static int most_excess_first(const void *left, const void *right) {
    const Turn *a = left, *b = right;
    return a->excess_ns != b->excess_ns ? COMPARE(b->excess_ns, a->excess_ns) : turn_by_start(a, b);
}

/* In the Iterations view's figures, which are host time, unless the host ran on without waiting. */
static void append_times(Buffer *out, const Turn *slow, const Scope *median, int64_t usual_ns) {
    int64_t host_ns = slow->scope->measure.cpu_ns;
    bool on_host = host_ns - median->measure.cpu_ns >= slow->excess_ns / 2;
    buffer_printf(out, "Iteration %" PRIu32 " takes %s%s, against a median of %s: ", slow->scope->number,
                  format_duration(on_host ? host_ns : slow->end - slow->start).text,
                  on_host ? "" : " with its GPU work",
                  format_duration(on_host ? median->measure.cpu_ns : usual_ns).text);
}

/* Reorders the turns. */
static void report_slow_iterations(Judge *judge, const Stake *stake, Turns *turns, int64_t usual_ns) {
    enum { MOST_EXPLAINED = 4 };
    array_sort(turns, quickest_on_the_host_first);
    const Scope *median = turns->items[turns->count / 2].scope;
    array_sort(turns, most_excess_first);
    Buffer message = {0};
    append_times(&message, turns->items, median, usual_ns);
    for (int64_t i = 0; i < MIN(stake->count, MOST_EXPLAINED); i++) {
        const Turn *slow = &turns->items[i];
        if (i)
            buffer_printf(&message, " In iteration %" PRIu32 ", ", slow->scope->number);
        /* Host time can be even where GPU time is not, and a slow one can then be the median. */
        append_iteration_cause(&message, judge->analysis, slow->scope,
                               slow->scope == median ? array_last(turns)->scope : median, slow->excess_ns);
        buffer_append_string(&message, ".");
    }
    if (stake->count > 1)
        buffer_printf(&message, " %s of %s iterations are slow, by %s in all.",
                      format_count(stake->count).text, format_count((int64_t)turns->count).text,
                      format_duration(stake->ns).text);
    report_finding(
        judge, FINDING_SLOW_ITERATION, stake,
        stake->count == 1 ? "One iteration is much slower than the rest"
                          : "A few iterations are much slower than the rest",
        memory_copy_string(buffer_text(&message)),
        "Look for work that comes only now and then: logging, checkpoints, garbage collection, or a new "
        "shape that is compiled or tuned. Do it less often, or in the background.");
    array_free(&message);
}

/* Slow is over the limit's percentage of the median, and far outside the usual spread. */
static int64_t least_excess(const Judge *judge, const Turns *turns, const Turn **typical) {
    enum { DEVIATIONS = 6 };
    TimeArray times = {0};
    array_each (turn, turns)
        array_push(&times, turn->end - turn->start);
    int64_t median = percentile(&times, 50);
    array_each (turn, turns)
        *typical = turn->end - turn->start == median ? turn : *typical;
    array_each (time, &times)
        *time = llabs(*time - median);
    int64_t spread = percentile(&times, 50) * DEVIATIONS;
    array_free(&times);
    double part = ratio_of(judge->inquiry->rules->limits[LIMIT_SLOW_ITERATION_PERCENT], 100) - 1;
    return MAX(MAX(spread, (int64_t)MIN((double)median * part, (double)LONGEST_PROFILE_NS)),
               limit_us(judge->inquiry, LIMIT_SLOW_ITERATION_US));
}

/* Takes a slow iteration's excess from the other rules. If the GPU did little extra work, that is idle time,
 * with the usual launch gaps taken last. Otherwise it is somewhere in the iteration, so all of that goes. */
static void withhold_excess(const Judge *judge, const Turn *turn, const Turn *typical, int64_t excess,
                            SpanArray *withheld) {
    uint32_t device = judge->subject.device;
    size_t before = withheld->count;
    const DeviceAccount *account = device == NO_ID ? NULL : &judge->analysis->accounts[device];
    bool is_idle = account && device_busy_between(account, turn->start, turn->end) -
                                      device_busy_between(account, typical->start, typical->end) <
                                  excess / 4;
    for (int usual = 0; is_idle && usual <= 1; usual++) {
        const IdlePieces *pieces = &judge->analysis->idle[device];
        for (size_t i = idle_piece_after(pieces, turn->start);
             excess && i < pieces->count && pieces->items[i].start < turn->end; i++) {
            const IdlePiece *piece = &pieces->items[i];
            bool is_usual =
                piece->cause == IDLE_LAUNCHING || piece->cause == IDLE_SYNC || piece->cause == IDLE_QUEUED;
            if (piece->cause == IDLE_DATA_LOADING || is_usual != usual)
                continue;
            int64_t start = MAX(piece->start, turn->start),
                    ns = MIN(MIN(piece->end, turn->end) - start, excess);
            array_push(withheld, (Span){.start = start, .end = start + ns});
            excess -= ns;
        }
    }
    if (excess) {
        withheld->count = before;
        array_push(withheld, (Span){.start = turn->start, .end = turn->end});
    }
}

/* Returns the time that the other rules must leave alone. */
static SpanArray find_slow_iterations(Judge *judge, Turns *turns, bool input_stalls) {
    const Turn *typical = turns->items;
    int64_t least = least_excess(judge, turns, &typical), median = typical->end - typical->start;
    SpanArray slow = {0};
    Stake stake = {0};
    const char *elsewhere = "";
    /* Where copies are the loop's trouble anyway, a burst of them is more of the same. */
    bool transfer_bound =
        judge->subject.device != NO_ID &&
        reaches(judge, part_between(judge, GPU_COPY, judge->subject.start, judge->subject.end),
                LIMIT_TRANSFER_BOUND_PERCENT);
    array_each (turn, turns) {
        int64_t excess = turn->end - turn->start - median;
        /* A loop's first pass is often a little slower, or queues behind work from before the trace. */
        if (excess < least || turn->scope->number == 1)
            continue;
        int64_t loading = input_stalls ? input_stall_ns(judge, turn->start, turn->end) : 0;
        int64_t copying = transfer_bound ? part_between(judge, GPU_COPY, turn->start, turn->end) : 0;
        excess -= loading + copying;
        if (excess < least) {
            elsewhere = loading > copying ? "under input-stall" : "under transfer-bound";
            continue;
        }
        turn->excess_ns = excess;
        stake_add(&stake, excess, 0, iteration_event(judge->analysis, turn->scope), turn->scope->start,
                  turn->end);
        withhold_excess(judge, turn, typical, excess, &slow);
    }
    /* Where many are slow, that is how the loop runs, and the other rules should see them. */
    bool rare = (size_t)stake.count <= MAX(turns->count / 4, 1);
    bool matters = stake.worst_ns >= median || stake.ns >= window_ns(judge) / 500;
    if (slow.count && rare && matters) {
        report_slow_iterations(judge, &stake, turns, median);
    } else {
        give_outcome(judge, FINDING_SLOW_ITERATION,
                     *elsewhere ? OUTCOME_COUNTED_ELSEWHERE : OUTCOME_NOTHING_FOUND, elsewhere);
        slow.count = 0;
    }
    stake_free(&stake);
    return slow;
}

void judge_iterations(Judge *judge, bool input_stalls) {
    enum { FEWEST_TO_COMPARE = 3 };
    Turns turns = find_turns(judge);
    SpanArray slow = {0}, judged = {0};
    if (turns.count >= FEWEST_TO_COMPARE)
        slow = find_slow_iterations(judge, &turns, input_stalls);
    else
        give_outcome(judge, FINDING_SLOW_ITERATION, OUTCOME_CANNOT_TELL,
                     turns.count ? "there are too few iterations to compare" : "there is no loop");
    array_sort(&slow, span_by_start);
    int64_t from = judge->subject.start;
    array_each (hole, &slow) {
        array_push(&judged, (Span){.start = from, .end = MAX(hole->start, from)});
        from = hole->end;
    }
    array_push(&judged, (Span){.start = from, .end = MAX(judge->subject.end, from)});
    device_account_init(&judge->judged, &judged);
    array_free(&judged);
    array_free(&slow);
    array_free(&turns);
}
