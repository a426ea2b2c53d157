#pragma once

#include "dlperf/profile.h"

#include <stdio.h>

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN, FORMAT_COUNT } ReportFormat;

typedef enum {
    SECTION_PROFILE,
    SECTION_ANOMALIES,
    SECTION_FINDINGS,
    SECTION_CHECKS,
    SECTION_DEVICES,
    SECTION_IDLE_CAUSES,
    SECTION_RANKS,
    SECTION_LOOPS,
    SECTION_SLOW_ITERATION,
    SECTION_NETWORKS,
    SECTION_PHASES,
    SECTION_OP_TYPES,
    SECTION_LAYERS,
    SECTION_KERNELS,
    SECTION_API_CALLS,
    SECTION_RANGES,
    SECTION_SAMPLING,
    SECTION_HOTSPOTS,
    SECTION_HOT_LINES,
    SECTION_CONCURRENCY,
    SECTION_COUNT
} SectionKind;

extern const char *const report_format_names[FORMAT_COUNT];
extern const char *const report_section_names[SECTION_COUNT];

typedef struct {
    ReportFormat format;
    unsigned sections; /* a bit for each one asked for; 0 for all, which cuts long tables for people */
    Focus focus;
    int width; /* of text */
    /* These narrow only the CPU samples. */
    const char *layer;
    bool gpu_idle;
} ReportOptions;

/* Writes nothing if the profile turns out to be damaged. */
bool report_write(FILE *out, Profile *profile, const ReportOptions *options, Error *error);
/* At most ten lines, for the end of a run. */
void report_write_brief(FILE *out, Profile *profile, const char *path);
