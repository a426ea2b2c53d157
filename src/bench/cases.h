/* A case is one configuration at one point of the matrix and one batch size, with what was measured of it. */
#pragma once

#include "bench/plan.h"
#include "dlperf/noise.h"

typedef enum {
    CASE_NOT_RUN,
    CASE_OK,
    CASE_FAILED,
    CASE_TIMED_OUT,
    CASE_INTERRUPTED,
    CASE_STATE_COUNT
} CaseState;

extern const char *const case_state_names[CASE_STATE_COUNT];

/* Owns its strings. */
typedef ARRAY(char *) Strings;

typedef struct {
    TimeArray totals; /* one for each process that has the range */
    int64_t calls;    /* in the last of them */
} PhaseTimes;

typedef struct {
    const Configuration *configuration;
    size_t point; /* of the matrix, with the last parameter changing fastest */
    int64_t batch_size;
    Strings command, environment; /* placeholders are filled in, and each list ends in NULL */

    CaseState state;
    char *failure, *stderr_text;
    Strings warnings;
    int64_t processes;
    TimeArray calls; /* of the run under way */
    Samples samples;
    PhaseTimes *phases;
    double utilization_sum;
    int64_t utilization_count;

    Estimate time;
    double metrics[METRIC_COUNT]; /* NaN where unknown */
    bool has_baseline;
    Change against_baseline;
} Case;

/* Cases are in order of point, batch size and configuration, so each lies beside its baseline. */
typedef struct {
    const Plan *plan;
    ARRAY(Case) cases;
    int interruption; /* the signal that stopped it, or 0 */
} Bench;

void bench_init(Bench *bench, const Plan *plan);
void bench_free(Bench *bench);

const char *case_parameter(const Plan *plan, const Case *own, size_t parameter);
/* The configuration, the parameters and the batch size, as far as they say anything. */
void describe_case(Buffer *out, const Plan *plan, const Case *own);

/* A warning that it already has is not repeated. */
void case_warn(Case *own, const char *format, ...) PRINTF_LIKE(2);
void case_fail(Case *own, CaseState state, const char *format, ...) PRINTF_LIKE(3);

static inline bool case_has_failed(const Case *own) {
    return own->state == CASE_FAILED || own->state == CASE_TIMED_OUT;
}

static inline bool case_times_processes(const Case *own) {
    return own->configuration->timed.kind == TIME_PROCESS;
}
