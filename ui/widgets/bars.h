/* A bar split into parts, and its legend. The last part is idle time. Without colour, each part has a
 * glyph of its own. */
#pragma once

#include "canvas.h"

typedef struct {
    int count;
    int64_t ns[CPU_PART_COUNT];
    Hue hues[CPU_PART_COUNT];
    const char *const *names;
} Parts;

Parts gpu_parts(const int64_t ns[GPU_PART_COUNT]);
Parts cpu_parts(const int64_t ns[CPU_PART_COUNT]);
/* `ratio` of the bar in `hue`, and the rest idle. */
Parts gauge_parts(double ratio, Hue hue);

void draw_bar(Pen *pen, const Parts *parts, int width);
/* Names and shares in the bar's order. The smallest are left out if they do not all fit. */
void draw_legend(Pen *pen, const Parts *parts);
/* From "_" for almost nothing to a full block. */
uint32_t level_glyph(int share, int full_share);
