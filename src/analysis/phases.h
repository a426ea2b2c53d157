/* Which phase each host event is in, and which forward layer a backward range works for. */
#pragma once

#include "analysis/meaning.h"
#include "analysis/sequences.h"

typedef struct {
    int64_t end;
    Phase phase;
    uint32_t layer; /* that backward work is credited to, or NO_ID */
} OpenPhase;

typedef struct {
    uint32_t process;
    int64_t start, end;
} BackwardPass;

typedef enum { THREAD_UNMARKED, THREAD_MIXED, THREAD_STARTS_BACKWARD, THREAD_ONLY_BACKWARD } ThreadRole;

typedef struct {
    Analysis *analysis;
    Meanings *meanings;
    SequenceLinks links;
    IdArray track_order; /* threads that only run backward come after those that give them their layers */
    ThreadRole *roles;   /* by track, from the ranges that tell a phase */
    ARRAY(BackwardPass) backward_passes;
    bool has_enqueues;
    ARRAY(OpenPhase) open; /* the caller empties it between threads */
    Pool layer_keys, variant_keys;
    IdArray keyed_layers;
    size_t indexed_layers;
    ARRAY(const Meaning *) variants;
} Phases;

/* What the names of backward, optimizer and set-up ranges say. False if the range is none of these. */
bool read_phase_range(const Meanings *meanings, Meaning *meaning, const char *name, const char *domain);

void phases_init(Phases *phases, Analysis *analysis, Meanings *meanings);
void phases_free(Phases *phases);

/* Takes each thread's host events in order, and the threads in `track_order`. Returns what the event means in
 * its place, and leaves the phases around it open. */
const Meaning *phases_enter(Phases *phases, uint32_t id, bool in_predict_call);

/* That of the event entered last. */
static inline OpenPhase current_phase(const Phases *phases) {
    return phases->open.count ? *array_last(&phases->open) : (OpenPhase){0, PHASE_OTHER, NO_ID};
}
