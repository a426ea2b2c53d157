/* A squarified treemap (Bruls, Huizing and van Wijk) in whole terminal cells. */
#pragma once

#include "canvas.h"

/* `weights` are largest first. If any is positive, the tiles cover the area exactly and do not overlap.
 * A weight too small for a cell may get an empty tile, and a zero weight always does. */
void treemap_layout(const int64_t *weights, size_t count, Rect area, Rect *tiles);

/* Edges are a thin glyph on the left and an underline below, so they take no room from the text. The first
 * fills the tile and returns the style of its top line; the second follows its contents. */
Style treemap_begin_tile(Canvas *canvas, Rect tile, Style fill, bool selected);
void treemap_end_tile(Canvas *canvas, Rect tile);
