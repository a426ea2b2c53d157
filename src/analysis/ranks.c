/* What can be wrong with ranks that were put together. */
#include "analysis/passes.h"
#include "base/units.h"

#include <inttypes.h>

typedef struct {
    int64_t first, last;
    uint32_t input;
} Extent;

static void check_ranks(const Analysis *analysis) {
    Trace *trace = analysis->trace;
    Pool ranks = {0};
    ARRAY(Extent) extents = {0};
    for (uint32_t track = 0; track < trace->tracks.count; track++) {
        const Process *process = &trace->processes.items[trace->tracks.items[track].process];
        if (process->rank == UNKNOWN)
            continue;
        uint32_t at = pool_intern(&ranks, &process->rank, sizeof process->rank);
        if (at >= extents.count)
            array_push(&extents, (Extent){INT64_MAX, 0, process->input});
        Extent *extent = &extents.items[at];
        trace_anomaly(trace, "repeated-rank", extent->input != process->input && extent->input != NO_ID,
                      "Rank %" PRId64
                      " is in several inputs, whose figures are added up. To compare runs, use "
                      "'dlperf-tui diff'.",
                      process->rank);
        extent->input = extent->input == process->input ? extent->input : NO_ID;
        for (size_t id = analysis->track_starts[track]; id < analysis->track_starts[track + 1]; id++) {
            extent->first = MIN(extent->first, analysis_event(analysis, id)->start);
            extent->last = MAX(extent->last, analysis_event(analysis, id)->end);
        }
    }
    int64_t last_start = 0, first_end = INT64_MAX;
    array_each (extent, &extents) {
        last_start = MAX(last_start, extent->first);
        first_end = MIN(first_end, extent->last);
    }
    if (last_start > first_end && trace->input)
        trace_anomaly(
            trace, "ranks-apart", 1,
            "One rank ends %s before another starts: they are from different runs or steps, or their "
            "clocks are far apart. Each one's utilization counts the other's time as idle.",
            format_duration(last_start - first_end).text);
    pool_free(&ranks);
    array_free(&extents);
}

void check_merged_ranks(Analysis *analysis) {
    int64_t unchecked = 0;
    array_each (process, &analysis->trace->processes)
        unchecked += process->clock == CLOCK_UNCHECKED;
    trace_anomaly(
        analysis->trace, "clocks-unchecked", unchecked,
        "Some processes may be on other machines, and share too few collectives to check their clocks. "
        "They are placed by their own clocks, which NTP usually keeps within milliseconds.");
    check_ranks(analysis);
}
