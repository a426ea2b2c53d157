/* The rules whose time is the GPU's idle time, divided by its causes. */
#include "analysis/findings/judge.h"

#include <string.h>

static StringId name_of(const Analysis *analysis, uint32_t event) {
    return event == NO_ID ? 0 : family_name(analysis, event);
}

/* The device's idle time or, with no device, what held up the main thread. */
static const IdlePieces *stalls_of(const Judge *judge) {
    static const IdlePieces none = {0};
    if (judge->subject.device != NO_ID)
        return &judge->analysis->idle[judge->subject.device];
    return judge->subject.thread == NO_ID ? &none : &judge->holdups[judge->subject.thread].own;
}

int64_t input_stall_ns(const Judge *judge, int64_t start, int64_t end) {
    const IdlePieces *pieces = stalls_of(judge);
    int64_t total = 0;
    for (size_t i = idle_piece_after(pieces, start); i < pieces->count && pieces->items[i].start < end; i++)
        if (pieces->items[i].cause == IDLE_DATA_LOADING)
            total += overlap(pieces->items[i].start, pieces->items[i].end, start, end);
    return total;
}

static bool has_loader_ranges(const Judge *judge) {
    for (size_t track = 0; track < judge->analysis->trace->tracks.count; track++)
        array_each (holdup, &judge->holdups[track].own)
            if (holdup->cause == IDLE_DATA_LOADING)
                return true;
    return false;
}

static const char *const no_loader_ranges =
    "no range is named as data loading; add your loader's under data_loading in rules.yaml";

/* Records lost in the middle look like idle time. Those missing at the end, or of a whole process, do not. */
static bool lost_gpu_records(const Trace *trace) {
    array_each (anomaly, &trace->anomalies)
        if (!strcmp(trace_text(trace, anomaly->kind), "dropped-record") ||
            !strcmp(trace_text(trace, anomaly->kind), "unreadable-record"))
            return true;
    return false;
}

bool judge_input(Judge *judge) {
    const Subject *subject = &judge->subject;
    Stake stake = {0};
    array_each (piece, stalls_of(judge))
        if (piece->cause == IDLE_DATA_LOADING)
            stake_add(&stake, overlap(piece->start, piece->end, subject->start, subject->end),
                      name_of(judge->analysis, piece->event), piece->event, piece->start, piece->end);
    bool found = reaches(judge, stake.ns, LIMIT_LEAST_PERCENT) && !lost_gpu_records(judge->analysis->trace);
    bool has_gpu = subject->device != NO_ID;
    if (found) {
        StringId loader = stake_largest(&stake)->name;
        bool in_process = strstr(trace_text(judge->analysis->trace, loader), "SingleProcess");
        report_finding(
            judge, FINDING_INPUT_STALL, &stake,
            has_gpu ? "The GPU waits for data loading" : "The loop waits for data loading",
            memory_format("%s %s %s while data is loaded in %s. The longest wait is %s.",
                          has_gpu ? say_device(judge, subject->device).text : "the main thread",
                          has_gpu ? "idles" : "waits", say_share(judge, stake.ns).text,
                          say_name(judge, loader).text, format_duration(stake.worst_ns).text),
            in_process
                ? "The loader runs in the main process. Give the DataLoader num_workers above 0, with "
                  "persistent_workers=True, so that the next batch is ready when the step ends."
                : "Prepare batches ahead of the loop: raise the loader's workers and prefetch depth, cache "
                  "decoded samples, or move decoding and augmentation to the GPU.");
    } else if (!has_gpu) {
        bool can_tell = has_loader_ranges(judge);
        give_outcome(judge, FINDING_INPUT_STALL, can_tell ? OUTCOME_NOTHING_FOUND : OUTCOME_CANNOT_TELL,
                     can_tell ? "" : no_loader_ranges);
    }
    stake_free(&stake);
    return found;
}

static bool has_python_frames(const Analysis *analysis) {
    array_each (lane, &analysis->lanes)
        if (lane->row == ROW_PYTHON)
            return true;
    return false;
}

static void report_launching(Judge *judge, const Stake *stake) {
    const Analysis *analysis = judge->analysis;
    int64_t count = 0, busy_ns = 0, in_graphs_ns = 0;
    array_each (operation, &judge->operations) {
        int64_t ns = judged_ns(judge, operation->start, analysis_event(analysis, operation->event)->end);
        uint32_t launch = analysis->links[operation->event].parent;
        count += ns > 0;
        busy_ns += ns;
        in_graphs_ns += launch != NO_ID && event_matches(judge->inquiry, RULE_GRAPH_LAUNCH, launch) ? ns : 0;
    }
    count = MAX(count, 1);
    report_finding(
        judge, FINDING_LAUNCH_BOUND, stake, "The host launches work too slowly",
        memory_format("%s idles %s in %s, waiting for the next launch. Its %s last %s on average.%s",
                      say_device(judge, judge->subject.device).text, say_share(judge, stake->ns).text,
                      say_count(stake->count, "short gap", "short gaps").text,
                      say_count(count, "operation", "operations").text, format_duration(busy_ns / count).text,
                      has_python_frames(analysis)
                          ? " Python stack tracing was on, which slows the host: expect less without it."
                          : ""),
        in_graphs_ns * 2 > busy_ns
            ? "Most of the work is in a CUDA graph already. Capture the launches around it too, or prepare the "
              "next step while this one runs."
            : "Launch fewer, larger kernels: capture the step in a CUDA graph (torch.compile with "
              "mode=\"reduce-overhead\"), fuse operations, or raise the batch size.");
}

static void report_own_code(Judge *judge, const Stake *stake) {
    const Share *top = stake_largest(stake);
    report_finding(
        judge, FINDING_HOST_BOUND, stake, "The GPU waits for the host's own code",
        memory_format(
            "%s idles %s while the host runs its own code, %s of it %s%s. The longest stretch is %s.",
            say_device(judge, judge->subject.device).text, say_share(judge, stake->ns).text,
            say_part(top, stake).text, top->name ? "in " : "outside any named range",
            top->name ? say_name(judge, top->name).text : "", format_duration(stake->worst_ns).text),
        top->name
            ? "Speed that code up, take it out of the loop, or run it on another thread while the GPU works. "
              "dlperf-tui run --sample shows the functions inside it."
            : "Find that code with dlperf-tui run --sample, or put ranges around it. Then speed it up, or "
              "run it on another thread while the GPU works.");
}

/* " under aten::item", or nothing. */
static Phrase say_caller(const Judge *judge, uint32_t call) {
    const Analysis *analysis = judge->analysis;
    uint32_t caller = NO_ID;
    /* The outermost of nested operators is the one that the user wrote. */
    for (uint32_t id = analysis->links[call].parent; id != NO_ID; id = analysis->links[id].parent) {
        const Label *label = analysis_label(analysis, id);
        bool is_operator = label->kind == EVENT_OPERATOR && label->layer != NO_ID;
        if (label->row == ROW_LOOPS || (caller != NO_ID && !is_operator))
            break;
        if (kind_is_api_call(label->kind))
            continue;
        caller = id;
        if (!is_operator)
            break;
    }
    Phrase phrase = {""};
    if (caller != NO_ID) {
        char *text = memory_format(" under %s", say_name(judge, analysis_label(analysis, caller)->name).text);
        strncat(phrase.text, text, sizeof phrase.text - 1);
        free(text);
    }
    return phrase;
}

static void report_syncs(Judge *judge, const Stake *stake) {
    report_finding(
        judge, FINDING_BLOCKING_SYNC, stake, "Synchronizing drains the GPU's queue",
        memory_format(
            "%s idles %s because the host waits for it and then has to refill its queue. The worst is "
            "%s%s.",
            say_device(judge, judge->subject.device).text, say_share(judge, stake->ns).text,
            say_name(judge, name_of(judge->analysis, stake->worst_event)).text,
            say_caller(judge, stake->worst_event).text),
        "Keep values on the GPU and read them once every few steps: .item(), .cpu(), printing a tensor and "
        "data-dependent shapes all synchronize. Order streams with events, not by blocking the host.");
}

static void report_allocation(Judge *judge, const Stake *stake) {
    const Share *top = stake_largest(stake);
    report_finding(
        judge, FINDING_ALLOCATION_IN_LOOP, stake, "Memory is allocated or freed inside the loop",
        memory_format("%s idles %s for allocation inside the loop, %s of it for %s. The worst is %s%s.",
                      say_device(judge, judge->subject.device).text, say_share(judge, stake->ns).text,
                      say_part(top, stake).text, say_name(judge, top->name).text,
                      say_name(judge, name_of(judge->analysis, stake->worst_event)).text,
                      say_caller(judge, stake->worst_event).text),
        "Allocate buffers once and reuse them, or use a pool such as cudaMallocAsync. In PyTorch, leave the "
        "caching allocator on, do not call empty_cache() in the loop, and keep shapes steady.");
}

static bool is_pageable_upload(const Analysis *analysis, uint32_t call) {
    uint32_t copy = sole_operation(analysis, call);
    return copy != NO_ID && copy_is_pageable(analysis, copy) && copy_is_upload(analysis, copy);
}

static void judge_unknowns(Judge *judge, const Stake *stakes) {
    static const FindingRule rules[] = {FINDING_LAUNCH_BOUND, FINDING_INPUT_STALL, FINDING_HOST_BOUND,
                                        FINDING_BLOCKING_SYNC, FINDING_ALLOCATION_IN_LOOP};
    const char *reason = lost_gpu_records(judge->analysis->trace) ? "lost GPU records look like idle time"
                         : reaches(judge, stakes[IDLE_UNKNOWN].ns, LIMIT_HOST_BOUND_PERCENT)
                             ? "the trace does not show what the idle GPU was waiting for"
                             : NULL;
    for (size_t i = 0; reason && i < LENGTH(rules); i++)
        if (judge->findings[rules[i]].outcome != OUTCOME_FOUND)
            give_outcome(judge, rules[i], OUTCOME_CANNOT_TELL, reason);
}

void judge_idle(Judge *judge, Stake *pageable) {
    const Analysis *analysis = judge->analysis;
    Stake stakes[IDLE_CAUSE_COUNT] = {0};
    array_each (piece, &analysis->idle[judge->subject.device]) {
        int64_t ns = judged_ns(judge, piece->start, piece->end);
        if (!ns)
            continue;
        if (piece->cause == IDLE_SYNC && is_pageable_upload(analysis, piece->event))
            pageable->ns += ns;
        else
            stake_add(&stakes[piece->cause], ns, name_of(analysis, piece->event), piece->event, piece->start,
                      piece->end);
    }
    judge_unknowns(judge, stakes);
    if (reaches(judge, stakes[IDLE_OWN_CODE].ns, LIMIT_LEAST_PERCENT) && !has_loader_ranges(judge))
        give_outcome(judge, FINDING_INPUT_STALL, OUTCOME_CANNOT_TELL, no_loader_ranges);

    if (!lost_gpu_records(analysis->trace)) {
        if (reaches(judge, stakes[IDLE_LAUNCHING].ns, LIMIT_LAUNCH_BOUND_PERCENT))
            report_launching(judge, &stakes[IDLE_LAUNCHING]);
        if (reaches(judge, stakes[IDLE_OWN_CODE].ns, LIMIT_HOST_BOUND_PERCENT))
            report_own_code(judge, &stakes[IDLE_OWN_CODE]);
        if (reaches(judge, stakes[IDLE_SYNC].ns, LIMIT_LEAST_PERCENT))
            report_syncs(judge, &stakes[IDLE_SYNC]);
        if (!judge->repeats)
            give_outcome(judge, FINDING_ALLOCATION_IN_LOOP, OUTCOME_CANNOT_TELL, "there is no loop");
        else if (reaches(judge, stakes[IDLE_ALLOCATION].ns, LIMIT_LEAST_PERCENT))
            report_allocation(judge, &stakes[IDLE_ALLOCATION]);
    }
    for (IdleCause cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        stake_free(&stakes[cause]);
}
