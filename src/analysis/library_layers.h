/* Calls of cuDNN and cuBLAS have no layer names, so a layer is its operation, its shapes and its position.
 * A zeroed one is ready. */
#pragma once

#include "analysis/library_passes.h"

/* Where a call is made. */
typedef struct {
    uint32_t event; /* the call's own, or that of the graph launch which replays it */
    uint32_t scope; /* the event of the innermost predict call or iteration; NO_ID for none */
    bool in_predict_call;
} LibraryPlace;

typedef struct {
    uint32_t scope, calls;
} Position;

typedef struct {
    LibraryPasses passes;
    Pool position_keys, variant_keys;
    ARRAY(Position) positions;
    ARRAY(const Meaning *) variants;
    bool knows_if_training, is_training;
} LibraryLayers;

/* Reads what a range of `run --shapes` says: "Conv2D float32 [8,3,9,9] [4,3,3,3] -> [8,4,7,7], flops =
 * 84672". Changes nothing for a range that only names a function. */
void read_library_shapes(Trace *trace, const char *name, Meaning *meaning, StringId *type);

/* The layer of the next call with this meaning. Calls must come in the order in which they were made. */
const Meaning *library_layer(LibraryLayers *layers, Meanings *meanings, const Meaning *meaning,
                             LibraryPlace place);
void library_layers_free(LibraryLayers *layers);

/* Whether a layer range keeps the work of another inside it. A call with shapes wraps the library's own. */
static inline bool layer_outranks(const Meaning *outer, const Meaning *inner) {
    return outer->source < inner->source ||
           (outer->source == SOURCE_LIBRARY && inner->source == SOURCE_LIBRARY && outer->shapes);
}
