/* A row for each rank of a job. */
#include "report/values.h"

static Value gpu_part(const RankTotal *rank, GpuPart part) {
    return duration(rank->devices ? rank->account.ns[part] : UNKNOWN);
}

void build_ranks(Report *report) {
    static const Field fields[] = {{"rank", "Rank"},
                                   {"host", "Host"},
                                   {"devices", NULL},
                                   {"iterations", NULL},
                                   {"iteration_ns", "Iteration"},
                                   {"network_ns", "Network"},
                                   {"window_ns", NULL},
                                   {"compute_ns", "Compute"},
                                   {"communication_ns", "Comm."},
                                   {"copy_ns", "Copy"},
                                   {"memset_ns", NULL},
                                   {"idle_ns", "Idle"},
                                   {"utilization", "Util."},
                                   {"kernels", NULL},
                                   {"clock", NULL},
                                   {"clock_shift_ns", NULL},
                                   {"clock_error_ns", NULL}};
    Section *section = BEGIN_SECTION(report, SECTION_RANKS, "Ranks", fields);
    if (!report_has(report, SECTION_RANKS))
        return;
    report->ranks = profile_rank_totals(report->profile, &report->options->focus);
    array_each (rank, &report->ranks) {
        const Process *process = &profile_catalog(report->profile)->processes.items[rank->process];
        int64_t window = account_total(&rank->account);
        ADD_ROW(section, number(rank->rank), name_or_null(report, process->host), number(rank->devices),
                number(rank->iterations), duration(rank->iteration_ns), duration(rank->network_ns),
                duration(rank->devices ? window : UNKNOWN), gpu_part(rank, GPU_COMPUTE),
                gpu_part(rank, GPU_COMMUNICATION), gpu_part(rank, GPU_COPY), gpu_part(rank, GPU_MEMSET),
                gpu_part(rank, GPU_IDLE), ratio(window ? account_utilization(&rank->account) : -1),
                number(rank->kernels), word(clock_check_names[process->clock]),
                duration(process->clock_shift_ns),
                duration(process->clock == CLOCK_UNCHECKED ? UNKNOWN : process->clock_error_ns));
    }
}

void append_rank_notes(Buffer *out, const Report *report) {
    if (report->ranks.count < 2)
        return;
    Buffer straggler = {0};
    if (describe_straggler(&straggler, &report->ranks))
        buffer_printf(out, "  %s\n", buffer_text(&straggler));
    array_free(&straggler);
    buffer_append_string(out, "  Clocks: ");
    describe_clocks(out, profile_catalog(report->profile));
    array_push(out, '\n');
}
