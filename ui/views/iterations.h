/* The times of a loop's iterations as a strip, and why the selected one differs from the median one. */
#pragma once

#include "dlperf/iterations.h"
#include "view.h"
#include "widgets/table.h"

typedef struct {
    Profile *profile;
    const Catalog *catalog;
    Series series;
    size_t selected;     /* among the laps */
    uint32_t entered_on; /* the timeline's iteration when this was last opened */
    Scope iteration, median;
    IterationPartArray parts;
    Table table;
    Rect area, strip;
} IterationsView;

/* The strip shows each lap in `width` columns, or `joined` laps in one column. */
typedef struct {
    int width;
    size_t joined, bars;
} StripScale;

StripScale strip_scale(const IterationsView *view);
/* The longest of the laps that a bar stands for. */
size_t strip_lap(const IterationsView *view, size_t bar);
void iterations_draw(IterationsView *view, Canvas *canvas);
