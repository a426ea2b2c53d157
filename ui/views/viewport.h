/* The stretch of time on screen. Cells lie on a fixed grid, so panning never changes what one shows. */
#pragma once

#include <stdint.h>

typedef struct {
    int64_t start, end;
} TimeRange;

typedef struct {
    int64_t duration_ns; /* of the profile */
    int columns;
    int64_t cell_ns, first_cell;
    TimeRange wanted; /* what to keep in view through a resize */
} Viewport;

void viewport_fit(Viewport *viewport, TimeRange range);
void viewport_resize(Viewport *viewport, int columns);
/* Halves or doubles the time in view. `anchor` stays in its column. */
void viewport_zoom(Viewport *viewport, int direction, int64_t anchor);
void viewport_pan(Viewport *viewport, int64_t cells);
/* Pans only if none of the range is in view. */
void viewport_reveal(Viewport *viewport, TimeRange range);

/* The part of the profile that is in view. */
TimeRange viewport_range(const Viewport *viewport);
/* From -1 (left of the view) to `columns` (right of it). */
int viewport_column(const Viewport *viewport, int64_t time);

static inline int64_t viewport_time(const Viewport *viewport, int column) {
    return (viewport->first_cell + column) * viewport->cell_ns;
}
