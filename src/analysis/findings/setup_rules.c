/* The rule about slow work that is done once, outside the loop. */
#include "analysis/findings/judge.h"

/* The innermost callee that still has most of the event's time. */
static uint32_t main_callee(const Analysis *analysis, uint32_t event) {
    int64_t most = event_duration(analysis, event) / 5 * 4;
    while (analysis->links[event].callee != NO_ID &&
           event_duration(analysis, analysis->links[event].callee) >= most)
        event = analysis->links[event].callee;
    return event;
}

/* Outermost host events that lie wholly outside the window. Time that the GPU spends computing is work. */
static void gather_outside(const Judge *judge, int64_t least_ns, Stake *stake) {
    const Analysis *analysis = judge->analysis;
    const Subject *subject = &judge->subject;
    int64_t counted_until = 0;
    for (uint32_t id = analysis->track_starts[subject->thread];
         id < analysis->track_starts[subject->thread + 1]; id++) {
        const Event *event = analysis_event(analysis, id);
        if (event->end - event->start < least_ns || event->start < counted_until ||
            event->kind > EVENT_DRIVER || event->flags & (FLAG_DETACHED | FLAG_UNCLOSED) ||
            (event->end > subject->start && event->start < subject->end))
            continue;
        counted_until = event->end;
        uint32_t callee = main_callee(analysis, id);
        int64_t ns = event->end - event->start;
        if (subject->device != NO_ID)
            ns -= device_busy_between(&analysis->accounts[subject->device], event->start, event->end);
        if (ns >= least_ns && !event_matches(judge->inquiry, RULE_PROFILER, id))
            stake_add(stake, ns, analysis_label(analysis, callee)->title, callee, event->start, event->end);
    }
}

/* With no loop, set-up is the long CUDA calls that the GPU idles through and no other rule has. */
static void gather_slow_calls(const Judge *judge, int64_t least_ns, Stake *stake) {
    const Analysis *analysis = judge->analysis;
    array_each (piece, &analysis->idle[judge->subject.device]) {
        bool is_setup = piece->cause == IDLE_MODULE_LOADING || piece->cause == IDLE_OTHER_CALL ||
                        (piece->cause == IDLE_ALLOCATION && !judge->repeats);
        int64_t ns = judged_ns(judge, piece->start, piece->end);
        if (is_setup && ns >= least_ns)
            stake_add(stake, ns, analysis_label(analysis, piece->event)->title, piece->event, piece->start,
                      piece->end);
    }
}

void judge_setup(Judge *judge) {
    const Analysis *analysis = judge->analysis;
    const int64_t *limits = judge->inquiry->rules->limits;
    int64_t repeat_ns = judge->subject.typical_ns, run_ns = analysis->trace->run.duration_ns;
    int64_t least_ns = limits[LIMIT_SETUP_MS] * 1000000;
    Stake stake = {0};
    if (repeat_ns && judge->subject.thread != NO_ID)
        gather_outside(
            judge, (int64_t)MIN(MAX((__int128)repeat_ns * limits[LIMIT_SETUP_ITERATIONS], least_ns), run_ns),
            &stake);
    else if (judge->subject.device != NO_ID)
        gather_slow_calls(judge, least_ns, &stake);

    if (stake.ns && (__int128)stake.ns * 100 >= (__int128)run_ns * limits[LIMIT_LEAST_PERCENT]) {
        const Share *top = stake_largest(&stake);
        char *cost =
            repeat_ns ? memory_format(", as long as %s %s", format_count(top->ns / repeat_ns).text,
                                      analysis->outline.main_loop != NO_ID ? "iterations" : "predict calls")
                      : memory_copy_string(" with the GPU idle");
        Finding *finding = report_finding(
            judge, FINDING_SLOW_SETUP, &stake, "One-off work takes much of the run",
            memory_format("%s takes %s%s. One-off calls take %s of the run's %s.",
                          say_name(judge, top->name).text, format_duration(top->ns).text, cost,
                          format_duration(stake.ns).text, format_duration(run_ns).text),
            kind_is_api_call(analysis_event(analysis, top->event)->kind)
                ? "The first CUDA calls create the context and load modules. Keep the process alive between runs, "
                  "build for this GPU so that nothing is compiled at start, and leave this time out of benchmarks."
                : "It is paid once a run, so it matters for short runs and start-up time. Cache its result, overlap "
                  "it with other set-up, or keep the process alive between runs.");
        finding->whole_ns = run_ns;
        free(cost);
    } else {
        give_outcome(judge, FINDING_SLOW_SETUP, repeat_ns ? OUTCOME_NOTHING_FOUND : OUTCOME_CANNOT_TELL,
                     repeat_ns ? "" : "there is no loop");
    }
    stake_free(&stake);
}
