#include "dlperf/findings.h"

#include "analysis/findings/limits.h"

const char *const idle_cause_names[] = {
    "data-loading", "own-code",     "allocation", "module-loading", "sync",    "launching",
    "other-call",   "other-stream", "queued",     "profiler",       "unknown",
};

const char *const idle_cause_phrases[] = {
    "loading data",         "the host's own code",  "allocating memory", "loading a module",
    "waiting on a sync",    "launching too slowly", "a slow CUDA call",  "waiting on another stream",
    "starting queued work", "profiler overhead",    "cause unknown",
};

const char *const finding_rule_names[] = {
    "transfer-bound",        "launch-bound",       "input-stall",      "host-bound",
    "exposed-communication", "straggler-rank",     "copies-in-loop",   "pageable-copy",
    "blocking-sync",         "allocation-in-loop", "fusion-candidate", "low-parallelism",
    "layout-conversion",     "no-tensor-cores",    "slow-setup",       "slow-iteration",
};

const char *const outcome_names[] = {"found", "cannot-tell", "counted-elsewhere", "nothing-found"};

int idle_causes_by_size(const IdleAccount *account, IdleCause order[IDLE_CAUSE_COUNT]) {
    int count = 0;
    for (IdleCause cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
        if (!account->ns[cause])
            continue;
        int at = count++;
        for (; at && account->ns[order[at - 1]] < account->ns[cause]; at--)
            order[at] = order[at - 1];
        order[at] = cause;
    }
    return count;
}

const char *const limit_keys[] = {
    "least_percent", "transfer_bound_percent", "launch_bound_percent",      "host_bound_percent",
    "own_code_us",   "slow_call_us",           "launch_latency_us",         "tiny_kernel_us",
    "fusion_chain",  "few_blocks_percent",     "tensor_core_speed_percent", "setup_iterations",
    "setup_ms",      "slow_iteration_percent", "slow_iteration_us",
};

size_t append_rules_with_reason(Buffer *out, const FindingArray *findings, size_t first) {
    const Finding *head = &findings->items[first];
    size_t next = first;
    for (; next < findings->count && findings->items[next].outcome == head->outcome &&
           findings->items[next].message == head->message;
         next++)
        buffer_printf(out, "%s%s", next > first ? ", " : "", finding_rule_names[findings->items[next].rule]);
    return next;
}
