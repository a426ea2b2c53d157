#pragma once

#include "bench/cases.h"
#include "report/sheet.h"

bool bench_report_write(FILE *out, const Bench *bench, ReportFormat format, int width, Error *error);
/* The half of it that is for people. */
void bench_show(Sheet *sheet, const Bench *bench);

/* The budgets of a case that failed or was cut short are not judged. */
static inline bool case_misses(const Case *own, const Budget *budget) {
    return own->state == CASE_OK && !budget_is_met(budget, own->metrics[budget->metric]);
}
