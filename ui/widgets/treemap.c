#include "widgets/treemap.h"

#include <math.h>

enum { CELL_ASPECT = 2 }; /* a cell is this many times as tall as it is wide */

/* The worst aspect ratio in a strip of total area `sum` along a side. */
static double worst_ratio(double largest, double smallest, double sum, double side) {
    double thickness = sum / side;
    return fmax(largest / (thickness * thickness), thickness * thickness / smallest);
}

/* How many of the weights make the squarest strip along the area's shorter side. */
static size_t choose_strip(const int64_t *weights, size_t count, int64_t remaining, Rect area, int64_t *sum) {
    double scale = (double)area.width * area.height * CELL_ASPECT / (double)remaining;
    double side = MIN(area.width, area.height * CELL_ASPECT), best = INFINITY;
    size_t taken = 0;
    for (*sum = 0; taken < count; *sum += weights[taken++]) {
        double ratio = worst_ratio((double)weights[0] * scale, (double)weights[taken] * scale,
                                   (double)(*sum + weights[taken]) * scale, side);
        if (taken && ratio > best)
            break;
        best = ratio;
    }
    return taken;
}

static int portion(int cells, int64_t part, int64_t whole) {
    return (int)lround((double)cells * ((double)part / (double)whole));
}

void treemap_layout(const int64_t *weights, size_t count, Rect area, Rect *tiles) {
    int64_t remaining = 0;
    size_t positive = 0;
    for (size_t i = 0; i < count; i++) {
        tiles[i] = (Rect){area.x, area.y, 0, 0};
        remaining += weights[i];
        positive += weights[i] > 0;
    }
    for (size_t first = 0; first < positive && area.width > 0 && area.height > 0;) {
        int64_t sum, before = 0;
        size_t end = first + choose_strip(weights + first, positive - first, remaining, area, &sum);
        bool upright = area.width >= area.height * CELL_ASPECT;
        int length = upright ? area.height : area.width;
        int thickness = MAX(portion(upright ? area.width : area.height, sum, remaining), 1);
        /* Rounding the edges, not the sizes, leaves no gap. */
        for (; first < end; before += weights[first++]) {
            int from = portion(length, before, sum),
                size = portion(length, before + weights[first], sum) - from;
            tiles[first] = upright ? (Rect){area.x, area.y + from, thickness, size}
                                   : (Rect){area.x + from, area.y, size, thickness};
        }
        area = upright ? (Rect){area.x + thickness, area.y, area.width - thickness, area.height}
                       : (Rect){area.x, area.y + thickness, area.width, area.height - thickness};
        remaining -= sum;
    }
}

Style treemap_begin_tile(Canvas *canvas, Rect tile, Style fill, bool selected) {
    canvas_fill(canvas, tile, ' ', fill);
    canvas_fill(canvas, (Rect){tile.x, tile.y, 1, tile.height}, U'▏', fill);
    if (!selected)
        return fill;
    Style heading = theme_selected_fill(&canvas->theme);
    canvas_fill(canvas, (Rect){tile.x, tile.y, tile.width, 1}, ' ', heading);
    canvas_put(canvas, tile.x, tile.y, U'›', heading);
    return heading;
}

void treemap_end_tile(Canvas *canvas, Rect tile) {
    canvas_add_attributes(canvas, (Rect){tile.x, tile.y + tile.height - 1, tile.width, 1}, STYLE_UNDERLINE);
}
