/* Two profiles, or two folders of repeated runs, side by side. The diff view and its reports read only this.
 */
#pragma once

#include "base/units.h"
#include "dlperf/noise.h"
#include "dlperf/profile.h"

enum { BEFORE, AFTER, SIDE_COUNT };

/* What one sample is, best first. */
typedef enum { PER_ITERATION, PER_CALL, PER_RUN, UNIT_COUNT, PER_BEST_UNIT = UNIT_COUNT } Unit;

typedef enum { LEVEL_CATEGORY, LEVEL_TYPE, LEVEL_LAYER, LEVEL_KERNEL, LEVEL_COUNT } Level;

extern const char *const unit_names[UNIT_COUNT];
extern const char *const level_names[LEVEL_COUNT];

typedef struct {
    double calls, ns;             /* for one unit */
    double total_calls, total_ns; /* for one whole run, warm-up included */
} Amount;

typedef struct {
    const char *name, *type; /* only a layer has a type */
    Category category;
    Amount sides[SIDE_COUNT];
    double share; /* of the changes at its level, each without its sign */
} Difference;

typedef ARRAY(Difference) Differences;

typedef struct {
    const char *path, *subject; /* the loop or network; NULL per run */
    Estimate time;
    int64_t median_ns, left_out; /* the warm-up and the unfinished */
    bool has_gpu;
    double account[GPU_PART_COUNT]; /* for one unit */
} Side;

typedef struct {
    Unit unit;
    Side sides[SIDE_COUNT];
    Change change;
    bool by_gpu_time;                /* of the levels; otherwise they hold exclusive CPU time */
    bool has_operations;             /* on the GPU on both sides, so there are accounts and kernels */
    bool has_named_layers;           /* otherwise the layers only repeat the types or kernels */
    Level best_level;                /* types, unless their names have changed */
    Differences levels[LEVEL_COUNT]; /* largest change first */
    ARRAY(const char *) notes;       /* what could mislead */
    const char *flaw;                /* the first note that makes the verdict unfit for a gate, or NULL */
    Arena arena;
} Comparison;

/* Fails if a side has nothing to compare. `rules_path` may be NULL. Free it even after a failure. */
bool comparison_open(Comparison *comparison, const char *before, const char *after, Unit unit,
                     const char *rules_path, Error *error);
void comparison_free(Comparison *comparison);

static inline double difference_ns(const Difference *row) {
    return row->sides[AFTER].ns - row->sides[BEFORE].ns;
}

static inline bool amount_is_present(const Amount *amount) {
    return amount->calls > 0 || amount->ns > 0;
}

/* Wording that the view and the reports share. */

/* "appeared", "vanished", or NULL if it is on both sides or neither. */
const char *difference_presence(const Difference *row);
/* "Slower: 10.0 ms to 10.4 ms per iteration, +4.0% (+3.4% to +4.6%)". */
void describe_verdict(Buffer *out, const Comparison *comparison);
/* "98 iterations of train, 2 left out". */
void describe_side(Buffer *out, const Comparison *comparison, int index);
/* The part of the account that holds most of the change. Appends nothing, and returns false, if none does. */
bool describe_main_change(Buffer *out, const Comparison *comparison);
/* These two have a sign. */
Figure format_time_change(double ns);
Figure format_ratio_change(double ratio);
/* "68", or "2.5" for a mean that is not whole. */
Figure format_calls(double calls);
