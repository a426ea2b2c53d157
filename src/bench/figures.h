/* From the times of calls to the figures of cases. No I/O. */
#pragma once

#include "bench/cases.h"

/* Turns the case's calls into one run of samples: inner iterations are averaged, and warm-up is left out. */
void case_end_run(Case *own, const Plan *plan);
/* Works out every metric and warning. Call it once, after the last run. */
void bench_sum_up(Bench *bench);
/* The median over the case's processes, or UNKNOWN. */
int64_t case_phase_ns(const Case *own, size_t phase);

/* How far one phase differs along one parameter, all else being equal. */
typedef struct {
    size_t phase;
    const char *parameter, *slowest, *fastest; /* "config" and "batch_size" are parameters too */
    double ratio;                              /* a geometric mean */
    size_t pairs;
} Contrast;

typedef ARRAY(Contrast) Contrasts;

/* Largest first. Their text is in `arena` or the plan. */
Contrasts bench_contrasts(const Bench *bench, Arena *arena);
