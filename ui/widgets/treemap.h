/* A squarified treemap layout (Bruls, Huizing and van Wijk) in whole terminal cells. */
#pragma once

#include "canvas.h"

/* `weights` are largest first. If any is positive, the tiles cover the area exactly and do not overlap.
 * A weight too small for a cell may get an empty tile, and a zero weight always does. */
void treemap_layout(const int64_t *weights, size_t count, Rect area, Rect *tiles);
