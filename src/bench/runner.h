#pragma once

#include "analysis/rules.h"
#include "bench/cases.h"

typedef struct {
    const Rules *rules;
    const char *results_dir; /* keeps the profiles; may be NULL */
    bool quiet;
} RunnerOptions;

/* Runs every case and sums it up. A case that fails is no failure here, nor is an interruption. */
bool bench_run(Bench *bench, const RunnerOptions *options, Error *error);
