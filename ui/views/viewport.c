#include "views/viewport.h"

#include "dlperf/profile.h"

static int64_t cell_to_fit(const Viewport *viewport, TimeRange range) {
    int64_t cell_ns = drawable_cell_ns((range.end - range.start) / viewport->columns);
    while (MAX(range.end - 1, range.start) / cell_ns - range.start / cell_ns >= viewport->columns)
        cell_ns = drawable_cell_ns(cell_ns + 1);
    return cell_ns;
}

static void move_to(Viewport *viewport, int64_t first_cell) {
    int64_t last_first = viewport->duration_ns / viewport->cell_ns + 1 - viewport->columns;
    viewport->first_cell = CLAMP(first_cell, 0, last_first);
    viewport->wanted = viewport_range(viewport);
}

void viewport_fit(Viewport *viewport, TimeRange range) {
    range.start = CLAMP(range.start, 0, viewport->duration_ns);
    range.end = CLAMP(range.end, range.start, viewport->duration_ns);
    viewport->cell_ns = cell_to_fit(viewport, range);
    int64_t first = range.start / viewport->cell_ns,
            last = MAX(range.end - 1, range.start) / viewport->cell_ns;
    move_to(viewport, first - (viewport->columns - (last - first + 1)) / 2);
    viewport->wanted = range;
}

void viewport_resize(Viewport *viewport, int columns) {
    viewport->columns = MAX(columns, 2);
    viewport_fit(viewport, viewport->wanted);
}

void viewport_zoom(Viewport *viewport, int direction, int64_t anchor) {
    int column = CLAMP(viewport_column(viewport, anchor), 0, viewport->columns - 1);
    int64_t widest = cell_to_fit(viewport, (TimeRange){0, viewport->duration_ns});
    int64_t cell_ns = drawable_cell_ns(direction > 0 ? viewport->cell_ns / 2 : viewport->cell_ns * 2);
    viewport->cell_ns = MIN(cell_ns, widest);
    move_to(viewport, anchor / viewport->cell_ns - column);
}

void viewport_pan(Viewport *viewport, int64_t cells) {
    move_to(viewport, viewport->first_cell + cells);
}

void viewport_reveal(Viewport *viewport, TimeRange range) {
    int64_t first = range.start / viewport->cell_ns,
            last = MAX(range.end - 1, range.start) / viewport->cell_ns;
    if (last >= viewport->first_cell && first < viewport->first_cell + viewport->columns)
        return;
    int64_t margin = (viewport->columns - (last - first + 1)) / 2;
    move_to(viewport, first - MAX(margin, viewport->columns / 10));
}

TimeRange viewport_range(const Viewport *viewport) {
    return (TimeRange){viewport_time(viewport, 0),
                       MIN(viewport_time(viewport, viewport->columns), viewport->duration_ns)};
}

int viewport_column(const Viewport *viewport, int64_t time) {
    return (int)CLAMP(time / viewport->cell_ns - viewport->first_cell, -1, viewport->columns);
}
