/* Makes the tiles of every lane. It uses no database, so that it can run while the events are written. */
#pragma once

#include "analysis/analysis.h"
#include "base/buffer.h"

typedef struct {
    uint32_t lane;
    int level;
    int64_t position;
    size_t first, size; /* its encoded buckets, in Pyramid.buckets */
} PyramidTile;

typedef struct {
    ARRAY(PyramidTile) tiles;
    Buffer buckets;
} Pyramid;

/* `order` has the event ids by lane, and then by start. */
Pyramid pyramid_build(const Analysis *analysis, const uint32_t *order);
void pyramid_free(Pyramid *pyramid);
