/* How sure a mean time is, and whether two means differ by more than their noise. */
#pragma once

#include "base/array.h"

#include <stdbool.h>

enum { CONFIDENCE_PERCENT = 99 };

/* Times in the order they were measured, from one or more runs of a program. */
typedef struct {
    TimeArray times;
    ARRAY(size_t) run_ends; /* into `times` */
} Samples;

/* Closes the run whose times were just pushed. One with no times is left out. */
void samples_end_run(Samples *samples);
void samples_free(Samples *samples);

typedef struct {
    int64_t count, runs;
    double mean, deviation; /* of single samples */
    double error;           /* the standard error of the mean */
    int64_t freedom;        /* its degrees of freedom; 0 when noise is unknown */
} Estimate;

/* Neighbouring samples drift together, so the error comes from the means of whole runs or, within one
 * run, of 20 consecutive blocks. One pass, with no sorting. */
Estimate estimate_mean(const Samples *samples);
/* Half the width of the mean's confidence interval. Noise must be known. */
double estimate_margin(const Estimate *estimate);

typedef enum { VERDICT_SAME, VERDICT_FASTER, VERDICT_SLOWER, VERDICT_COUNT } Verdict;

extern const char *const verdict_names[VERDICT_COUNT];

typedef struct {
    Verdict verdict;
    bool noise_known;
    double ratio, margin; /* the change and half its interval, as fractions of the mean before */
} Change;

/* Welch's test. The mean before must be positive. */
Change estimate_change(const Estimate *before, const Estimate *after);
/* Student's t: the bound that holds CONFIDENCE_PERCENT of it, on both sides. */
double critical_t(int64_t freedom);
