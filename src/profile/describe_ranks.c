#include "base/units.h"
#include "dlperf/profile.h"

#include <inttypes.h>

void describe_clock(Buffer *out, const Process *process) {
    int64_t shift = MAX(process->clock_shift_ns, -INT64_MAX);
    if (process->clock != CLOCK_MATCHED) {
        buffer_append_string(out, clock_check_names[process->clock]);
        return;
    }
    if (shift)
        buffer_printf(out, "%c%s ", shift < 0 ? '-' : '+', format_duration(llabs(shift)).text);
    buffer_printf(out, "within %s", format_duration(process->clock_error_ns).text);
}

void describe_clocks(Buffer *out, const Catalog *catalog) {
    int64_t error = UNKNOWN, shift = 0;
    bool unchecked = false;
    array_each (process, &catalog->processes) {
        unchecked |= process->clock == CLOCK_UNCHECKED;
        if (process->clock == CLOCK_MATCHED) {
            error = MAX(error, process->clock_error_ns);
            shift = MAX(shift, llabs(MAX(process->clock_shift_ns, -INT64_MAX)));
        }
    }
    if (error != UNKNOWN)
        buffer_printf(out, "within %s by the ends of collectives", format_duration(error).text);
    if (shift)
        buffer_printf(out, ", after shifts of up to %s", format_duration(shift).text);
    if (unchecked)
        buffer_append_string(out, error == UNKNOWN ? "unchecked, with too few collectives in common"
                                                   : "; some are unchecked");
    if (error == UNKNOWN && !unchecked)
        buffer_append_string(out, "the same, on one machine");
}

/* A collective's kernel runs until its last peer has arrived, so the rank that is waited for spends least
 * time in them. */
bool describe_straggler(Buffer *out, const RankTotals *ranks) {
    const RankTotal *least = NULL, *most = NULL;
    array_each (rank, ranks) {
        int64_t ns = rank->account.ns[GPU_COMMUNICATION];
        least = ns && (!least || ns < least->account.ns[GPU_COMMUNICATION]) ? rank : least;
        most = ns && (!most || ns > most->account.ns[GPU_COMMUNICATION]) ? rank : most;
    }
    if (!least || !most)
        return false;
    int64_t extra = most->account.ns[GPU_COMMUNICATION] - least->account.ns[GPU_COMMUNICATION];
    if (extra <= account_total(&most->account) / 20)
        return false;
    buffer_printf(
        out, "Rank %" PRId64 " spends %s more in collectives than rank %" PRId64 ", and likely waits for it",
        most->rank, format_duration(extra).text, least->rank);
    return true;
}
