#include "import/spool_gaps.h"

#include <errno.h>
#include <string.h>

/* By number, since the viewer builds without NVIDIA's headers. */
static const char *refusal_remedy(uint32_t code) {
    switch (code) {
    case 14:
        return "it does not suit this GPU or driver, or another profiler is using it; point DLPERF_CUPTI at the "
               "libcupti of the program's CUDA version";
    case 15:
        return "it is probably too new for the driver; update the driver, or point DLPERF_CUPTI at an older libcupti";
    case 33:
    case 40:
        return "profiling is turned off for this virtual GPU; ask for it to be enabled on the host";
    case 35:
        return "this user may not profile the GPU; run as root, or get access to the profiling devices";
    case 39:
        return "another profiler or debugger is using it; run without Nsight, cuda-gdb, compute-sanitizer or "
               "torch.profiler";
    case 41:
        return "the GPU is in confidential computing mode; use its developer-tools mode";
    case 42:
        return "mining cards cannot be traced; use another GPU";
    case 43:
        return "it cannot trace this MIG instance; use a newer CUPTI or a whole GPU";
    case 45:
        return "it cannot trace this GPU under WSL; update the Windows driver, or use Linux itself";
    default:
        return "check that nvidia-smi works, and point DLPERF_CUPTI at a libcupti no newer than the driver";
    }
}

void gaps_explain_cupti(Buffer *sentence, const SpoolCupti *cupti) {
    if (cupti->state == SPOOL_CUPTI_NOT_FOUND)
        buffer_printf(sentence,
                      "CUPTI was not found; install the CUDA toolkit or NVIDIA's CUPTI wheel, or point "
                      "DLPERF_CUPTI at libcupti");
    else if (cupti->state == SPOOL_CUPTI_UNUSABLE)
        buffer_printf(sentence, "CUPTI could not be loaded (%s); point DLPERF_CUPTI at a working libcupti",
                      cupti->detail);
    else if (cupti->state == SPOOL_CUPTI_REFUSED)
        buffer_printf(sentence, "CUPTI (%.400s) refused with code %u: %s", cupti->path, cupti->refusal,
                      refusal_remedy(cupti->refusal));
    else
        buffer_printf(sentence,
                      "the program ended while CUPTI (%.400s) was starting; check that this user may "
                      "profile the GPU, or point DLPERF_CUPTI at another version",
                      cupti->path);
}

/* Keeps a damaged counter from overflowing a sum. */
static int64_t bounded(uint64_t count) {
    return (int64_t)MIN(count, (uint64_t)1 << 40);
}

static void add_cupti_losses(Trace *trace, const SpoolCupti *cupti) {
    trace_anomaly(trace, "cupti-partial", cupti->refusal != 0, "CUPTI refused to give %s (code %u): %s.",
                  cupti->detail, cupti->refusal, refusal_remedy(cupti->refusal));
    trace_anomaly(trace, "dropped-record", bounded(cupti->dropped_records),
                  "CUPTI ran out of buffer space and dropped records; leave more GPU and host memory free.");
    trace_anomaly(trace, "unreadable-record", bounded(cupti->unreadable),
                  "Records from CUPTI version %u could not be read; point DLPERF_CUPTI at another version.",
                  cupti->version);
    trace->run.complete &= !cupti->taken_over;
    trace_anomaly(
        trace, "cupti-taken-over", cupti->taken_over != 0,
        "The program took CUPTI's records for a profiler of its own, such as torch.profiler, so its process ends there in this profile; turn that profiler off.");
    trace_anomaly(trace, "flush-failed", cupti->flush_failures,
                  "CUPTI did not hand over its records when asked, so the last GPU work may be missing.");
}

static void add_size_limit(Trace *trace, int64_t lost_events) {
    trace->run.complete = false;
    trace_anomaly(
        trace, "size-limit", MAX(lost_events, 1),
        "Events were lost after the spool reached --max-size; raise it, or record a part of the run "
        "with --delay, --duration or --iterations.");
}

void gaps_add_process(SpoolGaps *gaps, Trace *trace, const SpoolProcess *process) {
    const SpoolCupti *cupti = &process->cupti;
    if (cupti->state == SPOOL_CUPTI_TRACING) {
        gaps->tracing++;
        gaps->lost_records |= cupti->refusal || cupti->dropped_records || cupti->unreadable ||
                              cupti->flush_failures || cupti->taken_over || process->stop_errno ||
                              !process->header.end_ns;
        add_cupti_losses(trace, cupti);
    } else if (cupti->state != SPOOL_CUPTI_UNUSED && !gaps->failed++) {
        gaps->first_failure = *cupti;
    }
    if (process->stop_errno == SPOOL_AT_SIZE_LIMIT) {
        gaps->reached_size_limit = true;
        add_size_limit(trace, bounded(process->lost_events));
    } else if (process->stop_errno) {
        trace->run.complete = false;
        trace_anomaly(trace, "collection-stopped", MAX(bounded(process->lost_events), 1),
                      "Events were lost after the spool could not grow (%s); %s.",
                      strerror(process->stop_errno),
                      process->stop_errno == EFBIG ? "raise ulimit -f"
                                                   : "point --spool-dir at a local folder with room");
    } else {
        trace_anomaly(trace, "lost-event", bounded(process->lost_events),
                      "Annotations were lost because they interrupted another, or because memory ran out.");
    }
}

static void add_window(const SpoolGaps *gaps, Trace *trace, const SpoolPlan *plan) {
    if (gaps->events) {
        trace_anomaly(
            trace, "capture-window", 1,
            "Only a part of the run was recorded. Ranges that began before it are left out, apart from "
            "loops, and those that outlasted it are cut.");
        return;
    }
    trace_anomaly(
        trace, "empty-window", 1, "Nothing happened in the part of the run that was recorded%s%s%s%s.",
        plan->delay_ns ? "; try a shorter --delay" : "", plan->duration_ns ? "; try a longer --duration" : "",
        plan->iterations ? "; --iterations needs NVTX push/pop ranges named 'iteration', or optimizer steps"
                         : "",
        plan->profiler_api ? "; --profiler-api needs a call of cudaProfilerStart or __itt_resume" : "");
}

void gaps_finish(const SpoolGaps *gaps, Trace *trace, const SpoolRun *run) {
    bool has_window = run && spool_plan_has_window(&run->plan);
    if (has_window && (gaps->events || !gaps->reached_size_limit))
        add_window(gaps, trace, &run->plan);
    /* A process that starts after the limit was reached has no file to say so in. */
    if (run && run->claimed_bytes > (uint64_t)run->plan.max_bytes && !gaps->reached_size_limit)
        add_size_limit(trace, 1);

    Buffer reason = {0};
    if (gaps->failed)
        gaps_explain_cupti(&reason, &gaps->first_failure);
    else if (gaps->lost_records)
        buffer_printf(&reason, "no GPU work was launched, or its records were lost");
    else if (gaps->tracing)
        buffer_printf(&reason, "no GPU work was launched%s", has_window ? " in the capture window" : "");
    else if (run && !run->has_driver)
        buffer_printf(&reason, "the machine that ran the program has no NVIDIA driver");
    else
        buffer_printf(&reason, "the program never initialised CUDA");

    if (!gaps->gpu_operations)
        trace_anomaly(trace, "no-gpu-data", 1, "There is no GPU data because %s.", buffer_text(&reason));
    else
        trace_anomaly(trace, "untraced-process", gaps->failed, "Some processes have no GPU data because %s.",
                      buffer_text(&reason));
    array_free(&reason);
}
