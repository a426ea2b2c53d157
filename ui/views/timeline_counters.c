/* A counter's line: each cell is as tall as its peak, so that no spike is lost at any zoom. */
#include "base/text.h"
#include "base/units.h"
#include "views/timeline.h"
#include "widgets/bars.h"

#include <inttypes.h>
#include <stdio.h>

const char *timeline_counter_title(const Timeline *timeline, uint32_t id) {
    const Counter *counter = &timeline->catalog->counters.items[id];
    return counter->name ? profile_string(timeline->profile, counter->name) : counter_titles[counter->kind];
}

static Figure format_counter(CounterKind kind, int64_t value) {
    if (kind == COUNTER_MEMORY || kind == COUNTER_BYTES || kind == COUNTER_RESIDENT)
        return format_bytes(value);
    if (kind == COUNTER_CPU_USE)
        return format_percent(ratio_of(value, 100), 0);
    Figure figure;
    if (kind == COUNTER_READ_RATE || kind == COUNTER_WRITE_RATE) {
        snprintf(figure.text, sizeof figure.text, "%.32s/s", format_bytes(value).text);
        return figure;
    }
    if (kind == COUNTER_NUMBER) {
        snprintf(figure.text, sizeof figure.text, "%.15g", (double)value / 1000);
        return value % 1000 ? figure : format_count(value / 1000);
    }
    snprintf(figure.text, sizeof figure.text, "%" PRId64 " %s",
             kind == COUNTER_POWER ? (value + 500) / 1000 : value,
             kind == COUNTER_POWER   ? "W"
             : kind == COUNTER_CLOCK ? "MHz"
                                     : "C");
    return figure;
}

/* Returns the highest, or -1 if the counter has no value in view. `peaks` has one for each column. */
static int64_t read_peaks(const Timeline *timeline, uint32_t counter, int64_t *peaks) {
    const Viewport *viewport = &timeline->viewport;
    profile_counter_peaks(timeline->profile, counter, viewport->cell_ns, viewport->first_cell,
                          viewport->columns, peaks);
    int64_t highest = -1;
    for (int x = 0; x < viewport->columns; x++)
        highest = MAX(highest, peaks[x]);
    return highest;
}

void timeline_draw_counter(const Timeline *timeline, Canvas *canvas, uint32_t id, int y) {
    const Counter *counter = &timeline->catalog->counters.items[id];
    int columns = timeline->viewport.columns;
    int64_t *peaks = memory_new((size_t)columns, sizeof *peaks), highest = read_peaks(timeline, id, peaks);
    for (int x = 0; x < columns; x++) {
        int share = (int)(MIN(ratio_of(peaks[x], counter->kind == COUNTER_CPU_USE ? 100 : counter->peak), 1) *
                          FULL_SHARE * 3 / 4);
        if (peaks[x] > 0 || (!peaks[x] && counter->kind < COUNTER_CPU_USE))
            canvas_put(canvas, GUTTER_WIDTH + x, y, level_glyph(share, FULL_SHARE),
                       theme_ink(&canvas->theme, HUE_LOOP));
    }
    free(peaks);
    Pen pen = {canvas, GUTTER_WIDTH, y, GUTTER_WIDTH + columns};
    if (highest >= 0) {
        pen_write_right(&pen, ROLE_TEXT, format_counter(counter->kind, highest).text);
        pen_write_right(&pen, ROLE_TEXT, " ");
    }
}

void timeline_describe_counter(const Timeline *timeline, Pen *pen, uint32_t id) {
    const Counter *counter = &timeline->catalog->counters.items[id];
    int64_t *peaks = memory_new((size_t)timeline->viewport.columns, sizeof *peaks);
    int64_t highest = read_peaks(timeline, id, peaks);
    free(peaks);
    pen_write(pen, ROLE_STRONG, timeline_counter_title(timeline, id));
    pen_write(pen, ROLE_DIM, "  peak in view ");
    pen_write(pen, ROLE_TEXT, highest < 0 ? "unknown" : format_counter(counter->kind, highest).text);
    pen_write(pen, ROLE_DIM, "  peak of the run ");
    pen_printf(pen, ROLE_TEXT, "%s at %s", format_counter(counter->kind, counter->peak).text,
               format_time(counter->peak_time, timeline->viewport.cell_ns).text);
}
