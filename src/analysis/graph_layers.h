/* Gives the operations of a replayed CUDA graph the layers that they were captured in. A zeroed one is
 * ready. */
#pragma once

#include "analysis/meaning.h"

/* The latest replay of one captured range. */
typedef struct {
    const Meaning *meaning;
    uint32_t launch, layer; /* for the caller to keep; NO_ID before the first replay */
} Replay;

typedef struct {
    Replay *replays; /* by captured range */
} GraphLayers;

/* That of the innermost range of the best source. NULL if the operation was captured in no layer. */
Replay *graph_layer_of(GraphLayers *graphs, Meanings *meanings, const Event *operation);
void graph_layers_free(GraphLayers *graphs);
