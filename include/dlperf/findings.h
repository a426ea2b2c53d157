/* Why a GPU was idle, and what is worth fixing. Both are worked out at import; these queries only seek.
 * Enum values are stored: append, never reorder. */
#pragma once

#include "base/buffer.h"
#include "dlperf/query.h"

typedef enum {
    IDLE_DATA_LOADING,
    IDLE_OWN_CODE,
    IDLE_ALLOCATION,
    IDLE_MODULE_LOADING,
    IDLE_SYNC,
    IDLE_LAUNCHING,
    IDLE_OTHER_CALL,
    IDLE_OTHER_STREAM,
    IDLE_QUEUED, /* launched already, and waiting for nothing that the trace shows */
    IDLE_PROFILER,
    IDLE_UNKNOWN,
    IDLE_CAUSE_COUNT
} IdleCause;

/* Stable names in kebab-case, and phrases for people. */
extern const char *const idle_cause_names[IDLE_CAUSE_COUNT];
extern const char *const idle_cause_phrases[IDLE_CAUSE_COUNT];

/* Adds up to the idle time of the device's account over the same range. */
typedef struct {
    int64_t ns[IDLE_CAUSE_COUNT];
} IdleAccount;

/* A stretch in which a device ran nothing. */
typedef struct {
    int64_t start, end;
    IdleAccount causes;
    StringId culprits[IDLE_CAUSE_COUNT]; /* the range or call behind each cause's longest part, or 0 */
} Gap;

typedef enum {
    FINDING_TRANSFER_BOUND,
    FINDING_LAUNCH_BOUND,
    FINDING_INPUT_STALL,
    FINDING_HOST_BOUND,
    FINDING_EXPOSED_COMMUNICATION,
    FINDING_STRAGGLER_RANK,
    FINDING_COPIES_IN_LOOP,
    FINDING_PAGEABLE_COPY,
    FINDING_BLOCKING_SYNC,
    FINDING_ALLOCATION_IN_LOOP,
    FINDING_FUSION_CANDIDATE,
    FINDING_LOW_PARALLELISM,
    FINDING_LAYOUT_CONVERSION,
    FINDING_NO_TENSOR_CORES,
    FINDING_SLOW_SETUP,
    FINDING_SLOW_ITERATION,
    FINDING_RULE_COUNT
} FindingRule;

typedef enum {
    OUTCOME_FOUND,
    OUTCOME_CANNOT_TELL,
    OUTCOME_COUNTED_ELSEWHERE, /* its time is part of another finding's */
    OUTCOME_NOTHING_FOUND,
    OUTCOME_COUNT
} Outcome;

extern const char *const finding_rule_names[FINDING_RULE_COUNT];
extern const char *const outcome_names[OUTCOME_COUNT];

/* What one rule concluded. Unless it found something, only `message` follows, and gives the reason. */
typedef struct {
    uint32_t rule, outcome;
    StringId message, headline, advice;
    int64_t at_stake_ns, whole_ns; /* the whole is the working window; for set-up, the run */
    uint32_t device;               /* the one that was judged, or NO_ID */
    int64_t start, end;            /* of the worst instance */
    Place place;                   /* the event that shows it best */
} Finding;

typedef ARRAY(Finding) FindingArray;

/* One for each rule, in order of outcome, and then with the most at stake first. */
FindingArray profile_findings(Profile *profile);

/* How many of the sorted list have the outcome. */
static inline size_t findings_with(const FindingArray *findings, Outcome outcome) {
    size_t count = 0;
    array_each (finding, findings)
        count += finding->outcome == outcome;
    return count;
}

/* Two seeks, whatever the range. */
IdleAccount profile_idle(Profile *profile, uint32_t device, int64_t start, int64_t end);
/* The first gap of `least_ns` or more that ends after `time`, or the last that starts before it. */
bool profile_gap_beside(Profile *profile, uint32_t device, int64_t time, Direction direction,
                        int64_t least_ns, Gap *gap);

/* The causes from largest to smallest, and how many of them have any time. */
int idle_causes_by_size(const IdleAccount *account, IdleCause order[IDLE_CAUSE_COUNT]);
/* Lists the rules from `first` on that share its outcome and reason. Returns where the next such run starts.
 */
size_t append_rules_with_reason(Buffer *out, const FindingArray *findings, size_t first);
