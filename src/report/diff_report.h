#pragma once

#include "dlperf/compare.h"
#include "report/report.h"

typedef struct {
    ReportFormat format;
    int width;
    double fail_over; /* a fraction; negative for no gate */
} DiffOptions;

/* Only for a slowdown that is both real and over the limit. */
bool diff_gate_is_missed(const Comparison *comparison, const DiffOptions *options);
bool diff_report_write(FILE *out, const Comparison *comparison, const DiffOptions *options, Error *error);
