/* The times of a loop's iterations, and what makes one of them differ from the median one. */
#pragma once

#include "base/buffer.h"
#include "dlperf/query.h"

typedef struct {
    int64_t ns;
    uint32_t id, number;
    bool warmup, unclosed;
} Lap;

/* One loop in one process. The percentiles leave out warm-up and iterations that were cut short, unless
 * there are no others. `median` and `slowest` index `laps`, and are among those too. */
typedef struct {
    uint32_t loop, process;
    ARRAY(Lap) laps; /* in time order; none after an interruption */
    size_t median, slowest;
    int64_t p90_ns, p99_ns;
} Series;

/* `process` is an id_space. Free the laps. */
Series profile_series(Profile *profile, uint32_t loop, uint32_t process);

/* The first is the iteration's own thread, whose parts add up to its time. The others run beside it. */
typedef enum { WHERE_HOST, WHERE_OTHER_THREAD, WHERE_GPU, WHERE_COUNT } Where;

extern const char *const where_names[WHERE_COUNT];

/* Interned by its bytes. */
typedef struct {
    uint32_t where;
    StringId name;   /* of an event with nothing inside it, or 0 for the time between events */
    StringId within; /* its layer or caller */
    StringId before; /* what follows the time between events; 0 at the end of the caller */
} PartKey;

/* The same part of the two iterations: first the chosen one, then the median one. */
typedef struct {
    PartKey key;
    int64_t ns[2], calls[2];
    int64_t start[2], end[2]; /* of its longest instance */
} IterationPart;

typedef ARRAY(IterationPart) IterationPartArray;

/* The parts that differ, from the most added time to the most saved. */
IterationPartArray profile_explain_iteration(Profile *profile, const Scope *iteration, const Scope *median);
/* "cudaMalloc in Linear_3", "own code in forward, before conv2d". */
void describe_iteration_part(Buffer *out, Profile *profile, const PartKey *key);
