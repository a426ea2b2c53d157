#pragma once

#include "dlperf/compare.h"
#include "report/report.h"

typedef struct {
    ReportFormat format;
    int width;
    double fail_over; /* a fraction; negative for no gate */
} DiffOptions;

typedef enum {
    GATE_NONE,
    GATE_MET,
    GATE_MISSED,    /* the slowdown is real, and over the limit */
    GATE_TOO_NOISY, /* it is over the limit, but may be noise */
    GATE_NOISE_UNKNOWN,
    GATE_FLAWED,
} Gate;

Gate diff_gate(const Comparison *comparison, const DiffOptions *options);
bool diff_report_write(FILE *out, const Comparison *comparison, const DiffOptions *options, Error *error);
