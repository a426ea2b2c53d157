/* Adds events up into Totals. Import feeds it the whole trace and a narrowed query feeds it stored
 * events, so the two cannot disagree. */
#pragma once

#include "analysis/account.h"

typedef struct {
    int64_t start, end;
    uint32_t track, lane, device;
    uint32_t label_id;
    const Label *label;
    LayerSource source; /* of the label's layer, if it has one */
} TallyEvent;

typedef struct Tally Tally;

/* Only the time between `start` and `end` counts. */
Tally *tally_new(int64_t start, int64_t end);
/* In any order. */
void tally_add(Tally *tally, const TallyEvent *event);
/* The order of Totals.layers. */
int largest_layer_first(const void *left, const void *right);
/* Frees the tally. The window is that of DeviceTotal. Lists come out largest first, devices by id. */
Totals tally_finish(Tally *tally, int64_t window_start, int64_t window_end);
