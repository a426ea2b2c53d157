/* Where the CPU's time went: the samples of a part of a profile, added up in every way that is shown. */
#pragma once

#include "dlperf/profile.h"

/* Every distinct stack of a profile. The ids in it have been checked. */
typedef struct {
    ARRAY(Function) functions;
    ARRAY(CountedFrame) frames;
    ARRAY(Concurrency) concurrency; /* over the whole profile, from 0 threads up */
} Stacks;

Stacks profile_stacks(Profile *profile);
void stacks_free(Stacks *stacks);

/* Which samples to add up. Every condition that is set must hold. */
typedef struct {
    Focus focus;
    uint32_t layer;         /* or NO_ID */
    const char *layer_name; /* every layer of this name; or NULL */
    bool gpu_idle;          /* alone, it keeps to the working window, since start-up would drown the rest */
} SampleFocus;

#define ALL_SAMPLES ((SampleFocus){WHOLE_PROFILE, NO_ID, NULL, false})

/* By frame and by sampled thread. */
typedef struct {
    int64_t *frames, *threads;
} SampleCounts;

/* Reads stored totals for the whole profile, and otherwise scans the focus's window. */
SampleCounts profile_count_samples(Profile *profile, const Stacks *stacks, const SampleFocus *wanted);

/* A function under one chain of callers. Node 0 is the root, and has no function. */
typedef struct {
    uint32_t function, parent, depth, inlined;
    uint32_t first_child, child_count; /* children are neighbours, largest first, and come after it */
    int64_t self, total;
    int64_t start; /* the samples to its left */
} FlameNode;

typedef enum { BY_FUNCTION, BY_LIBRARY, HOTSPOT_GROUPING_COUNT } HotspotGrouping;

/* A sample counts once towards a total, however deep the recursion. */
typedef struct {
    uint32_t function; /* of a library, any of its functions */
    uint32_t first_caller, caller_count;
    uint32_t hottest_line; /* of a function; 0 if unknown */
    int64_t self, total;
} HotRow;

typedef struct {
    uint32_t callee, caller; /* rows */
    int64_t samples;
} HotCaller;

typedef struct {
    ARRAY(HotRow) rows;       /* by self, then total */
    ARRAY(HotCaller) callers; /* by callee, then largest first */
    uint32_t *row_of;         /* by function; NO_ID without samples */
} HotTable;

/* A Python line's `self` includes the native code that it calls. */
typedef struct {
    StringId file;
    uint32_t line, function;
    int64_t self, total;
} HotLine;

typedef struct {
    int64_t samples;
    int64_t *thread_samples;
    ARRAY(FlameNode) nodes;
    HotTable tables[HOTSPOT_GROUPING_COUNT];
    ARRAY(HotLine) lines; /* by file and line */
} Hotspots;

/* Linear in the frames that have samples, apart from sorting. After an interruption it is only fit to be
 * freed. */
Hotspots profile_hotspots(Profile *profile, const Stacks *stacks, const SampleFocus *focus);
void hotspots_free(Hotspots *hotspots);
/* The index of a file's first line from `line` on. */
size_t hotspots_find_line(const Hotspots *hotspots, StringId file, uint32_t line);

/* Wording that the TUI and the reports share. */

/* A C++ signature as "Class::method", without types and outer namespaces; any other name whole. */
void append_short_function_name(Buffer *out, const char *name);
/* "libm.so.6", "Python", or a marker's own name. */
const char *function_library_name(Profile *profile, const Function *function);
/* "1.84 instructions per cycle, 3.1% cache misses, 0.4% branch misses", or "not available". */
void describe_hardware(Buffer *out, const Sampling *sampling);
