/* Upright bars, drawn in eighths of a cell. */
#pragma once

#include "canvas.h"

/* Fills the area from the bottom by value / full. Anything above 0 leaves a mark. */
void draw_upright_bar(Canvas *canvas, Rect area, int64_t value, int64_t full, Style style);
/* Gives the bins equal widths, joining neighbours in a narrow area. The bin `marked`, unless it is -1, stands
 * out. Returns the columns used. */
int draw_histogram(Canvas *canvas, Rect area, const int64_t *bins, int count, int marked, Hue hue);
