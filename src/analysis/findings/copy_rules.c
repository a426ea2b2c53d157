/* The rules whose time is copying with no kernel running. The first of them that applies has the time. */
#include "analysis/findings/judge.h"

#include <stdio.h>

typedef struct {
    Stake all, unpageable;
    int64_t unknown_kind_ns; /* between host and device, with no word on whether the host's side was pinned */
} Copies;

static void add_copy(Stake *stake, const Analysis *analysis, uint32_t id, int64_t ns) {
    const Event *event = analysis_event(analysis, id);
    Share *share = stake_add(stake, ns, event->name, id, event->start, event->end);
    /* In proportion to the time counted, so that bytes over time is the copies' true speed. */
    double part = ratio_of(ns, event->end - event->start);
    int64_t bytes = CLAMP(trace_event_detail(analysis->trace, event)->bytes, 0, (int64_t)1 << 40);
    if (share && share->bytes < INT64_MAX / 2)
        share->bytes += (int64_t)((double)bytes * part);
}

static Copies gather_copies(Judge *judge, Stake *pageable) {
    const Analysis *analysis = judge->analysis;
    Copies copies = {0};
    int64_t counted_until = 0;
    array_each (operation, &judge->operations) {
        const Event *event = analysis_event(analysis, operation->event);
        if (event->kind != EVENT_COPY)
            continue;
        int64_t ns = judged_part_ns(judge, GPU_COPY, MAX(event->start, counted_until), event->end);
        counted_until = MAX(counted_until, event->end);
        add_copy(&copies.all, analysis, operation->event, ns);
        bool is_pageable = copy_is_pageable(analysis, operation->event);
        add_copy(is_pageable ? pageable : &copies.unpageable, analysis, operation->event, ns);
        if (!is_pageable && !copy_is_pinned(analysis, operation->event) &&
            (copy_is_upload(analysis, operation->event) || copy_is_download(analysis, operation->event)))
            copies.unknown_kind_ns += ns;
    }
    return copies;
}

/* "446 Memcpy HtoD (Pinned -> Device) take 921 ms for 23.7 GiB (27.7 GB/s)" */
static Phrase say_largest_kind(const Judge *judge, const Stake *stake) {
    const Share *top = stake_largest(stake);
    char speed[96] = "";
    if (top->bytes)
        snprintf(speed, sizeof speed, " for %s (%.3g GB/s)", format_bytes(top->bytes).text,
                 ratio_of(top->bytes, top->ns));
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.64s takes %s in %.32s%s", say_name(judge, top->name).text,
             format_duration(top->ns).text, say_count(top->count, "copy", "copies").text, speed);
    return phrase;
}

static const char *advice_for(const Analysis *analysis, uint32_t copy) {
    if (copy_is_pageable(analysis, copy))
        return "Pin the host's memory (pin_memory=True, cudaMallocHost) and copy asynchronously on a stream of "
               "its own, so that copies overlap with kernels. Keep on the GPU whatever is reused.";
    if (copy_is_upload(analysis, copy))
        return "Keep on the GPU whatever is reused, such as weights. Send less (8-bit or 16-bit data, converted "
               "on the GPU), and prefetch on a stream of its own so that copies overlap with kernels.";
    if (copy_is_download(analysis, copy))
        return "Reduce results on the GPU and fetch only what is needed, less often, on a stream of its own so "
               "that copies overlap with kernels.";
    return "Write results where they are needed instead of cloning, concatenating or moving them between GPUs, "
           "or copy on a stream of its own so that copies overlap with kernels.";
}

static void report_copies(Judge *judge, FindingRule rule, const Stake *stake, const char *headline) {
    report_finding(judge, rule, stake, headline,
                   memory_format("%s spends %s only copying, with no kernel running. %s.",
                                 say_device(judge, judge->subject.device).text,
                                 say_share(judge, stake->ns).text, say_largest_kind(judge, stake).text),
                   advice_for(judge->analysis, stake_largest(stake)->event));
}

static void report_pageable(Judge *judge, const Stake *stake, int64_t idle_ns) {
    report_finding(
        judge, FINDING_PAGEABLE_COPY, stake, "Copies use pageable host memory",
        memory_format(
            "%s loses %s to copies of pageable memory, which block the host: %s copying and %s idle. %s.",
            say_device(judge, judge->subject.device).text, say_share(judge, stake->ns).text,
            format_duration(stake->ns - idle_ns).text, format_duration(idle_ns).text,
            say_largest_kind(judge, stake).text),
        "Pin the host's memory and copy asynchronously: pin_memory=True with .to(device, non_blocking=True), or "
        "cudaMallocHost with cudaMemcpyAsync. On a stream of its own, the copy then overlaps with kernels.");
}

void judge_copies(Judge *judge, Stake *pageable) {
    int64_t idle_ns = pageable->ns;
    Copies copies = gather_copies(judge, pageable);
    bool is_bound = reaches(judge, copies.all.ns, LIMIT_TRANSFER_BOUND_PERCENT);
    bool is_pageable = pageable->count && reaches(judge, pageable->ns, LIMIT_LEAST_PERCENT);
    const Stake *rest = is_pageable ? &copies.unpageable : &copies.all;

    if (is_bound)
        report_copies(judge, FINDING_TRANSFER_BOUND, &copies.all, "Copies take the time, not compute");
    if (is_pageable && is_bound)
        give_outcome(judge, FINDING_PAGEABLE_COPY, OUTCOME_COUNTED_ELSEWHERE, "under transfer-bound");
    else if (is_pageable)
        report_pageable(judge, pageable, idle_ns);
    else if (reaches(judge, copies.unknown_kind_ns, LIMIT_LEAST_PERCENT))
        give_outcome(judge, FINDING_PAGEABLE_COPY, OUTCOME_CANNOT_TELL,
                     "the trace does not say which memory is pinned");

    if (!judge->repeats)
        give_outcome(judge, FINDING_COPIES_IN_LOOP, OUTCOME_CANNOT_TELL, "there is no loop");
    else if (!is_bound && reaches(judge, rest->ns, LIMIT_LEAST_PERCENT))
        report_copies(judge, FINDING_COPIES_IN_LOOP, rest, "Copies in the loop hold up the kernels");
    else if (reaches(judge, copies.all.ns, LIMIT_LEAST_PERCENT))
        give_outcome(judge, FINDING_COPIES_IN_LOOP, OUTCOME_COUNTED_ELSEWHERE,
                     is_bound ? "under transfer-bound" : "under pageable-copy");
    stake_free(&copies.all);
    stake_free(&copies.unpageable);
}
