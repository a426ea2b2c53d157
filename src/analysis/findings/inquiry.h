/* What idle causes and findings both ask of a finished analysis. */
#pragma once

#include "analysis/analysis.h"

typedef struct {
    uint64_t asked, matched; /* a bit for each RuleKind */
} NameAnswers;

/* Remembers which patterns each name matches, because a kernel's name can be 5,000 characters long. */
typedef struct {
    Analysis *analysis;
    const Rules *rules;
    ARRAY(NameAnswers) answers; /* by StringId */
} Inquiry;

bool name_matches(Inquiry *inquiry, RuleKind kind, StringId name);

static inline bool event_matches(Inquiry *inquiry, RuleKind kind, uint32_t event) {
    return name_matches(inquiry, kind, analysis_label(inquiry->analysis, event)->name);
}

static inline int64_t limit_us(const Inquiry *inquiry, Limit limit) {
    return inquiry->rules->limits[limit] * 1000;
}

/* Its index. */
static inline uint32_t largest_of(const int64_t *values, size_t count) {
    uint32_t largest = 0;
    for (uint32_t i = 1; i < count; i++)
        largest = values[i] > values[largest] ? i : largest;
    return largest;
}

/* What directly holds an operation's launch, or NO_ID. */
static inline uint32_t launching_range(const Analysis *analysis, uint32_t operation) {
    uint32_t launch = analysis->links[operation].parent;
    return launch == NO_ID ? NO_ID : analysis->links[launch].parent;
}

typedef struct {
    int64_t start;
    uint32_t event;
} Started;

typedef ARRAY(Started) StartedArray;

/* In order of start. */
StartedArray device_operations(const Analysis *analysis, uint32_t device);
/* The thread that runs the process's main loop, or else its predict calls; NO_ID if it has neither.
 * Indexed by id space. Free it. */
uint32_t *find_lead_threads(const Analysis *analysis);
/* The track's first event that starts at `time` or later. */
size_t event_from(const Analysis *analysis, size_t track, int64_t time);
/* The innermost named range of the thread that covers most of [start, end), or NO_ID. */
uint32_t range_covering(const Analysis *analysis, uint32_t thread, int64_t start, int64_t end);
/* The operation before it on its stream, or NO_ID. */
uint32_t previous_on_stream(const Analysis *analysis, uint32_t operation);

/* Copies are named as in "Memcpy HtoD (Pageable -> Device)" by every reader. */
bool copy_is_pageable(const Analysis *analysis, uint32_t copy);
bool copy_is_pinned(const Analysis *analysis, uint32_t copy);
bool copy_is_upload(const Analysis *analysis, uint32_t copy);
bool copy_is_download(const Analysis *analysis, uint32_t copy);
/* The one operation that a call launched, or NO_ID. */
uint32_t sole_operation(const Analysis *analysis, uint32_t call);
