/* Aligns two iterations by what each moment was spent in: an event, or the time just before one. It is fed
 * from the trace for the slow-iteration finding and from a stored profile for the view, so the two agree. */
#pragma once

#include "dlperf/iterations.h"

typedef struct {
    int64_t start, end;
    const Label *label;
    StringId layer; /* its layer's title, or 0 */
    uint32_t lane;
    bool has_children;
} AlignedEvent;

/* Zero it. Then set the first two fields and add the events, once for each iteration. */
typedef struct {
    const Scope *iteration;
    int which;                        /* indexes the pairs in IterationPart */
    ARRAY(AlignedEvent) events, open; /* of one thread */
    Pool keys;
    IterationPartArray parts;
} Aligner;

typedef struct {
    const char *(*text)(void *owner, StringId id);
    void *owner;
} Strings;

/* Iterations say nothing about one another, and have names of their own each time. */
static inline bool row_is_aligned(uint32_t row) {
    return row < ROW_STREAM && row != ROW_LOOPS && row != ROW_MARKS;
}

/* One that the iteration launched. */
void aligner_add_operation(Aligner *aligner, const Label *label, int64_t start, int64_t end);
/* Those of one thread that overlap the iteration, in any order, and then aligner_end_thread. `layer` may be
 * NULL. */
void aligner_add_host_event(Aligner *aligner, const Label *label, const Layer *layer, uint32_t lane,
                            int64_t start, int64_t end);
void aligner_end_thread(Aligner *aligner, bool runs_the_iteration);
/* The parts that differ, from the most added time to the most saved. Frees the rest. */
IterationPartArray aligner_finish(Aligner *aligner, Strings strings);

void describe_part(Buffer *out, Strings strings, const PartKey *key);
