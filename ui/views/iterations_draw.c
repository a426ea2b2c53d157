#include "base/text.h"
#include "base/units.h"
#include "dlperf/compare.h"
#include "views/iterations.h"
#include "widgets/histogram.h"

enum { WIDEST_BAR = 8 };

StripScale strip_scale(const IterationsView *view) {
    size_t laps = MAX(view->series.laps.count, 1), columns = (size_t)MAX(view->strip.width, 1);
    size_t joined = (laps + columns - 1) / columns;
    return (StripScale){(int)CLAMP(columns / laps, 1, WIDEST_BAR), joined,
                        (view->series.laps.count + joined - 1) / joined};
}

size_t strip_lap(const IterationsView *view, size_t bar) {
    const Lap *laps = view->series.laps.items;
    size_t joined = strip_scale(view).joined, longest = bar * joined;
    for (size_t lap = longest; lap < MIN((bar + 1) * joined, view->series.laps.count); lap++)
        longest = laps[lap].ns > laps[longest].ns ? lap : longest;
    return longest;
}

static void draw_heading(const IterationsView *view, Pen pen) {
    const Series *series = &view->series;
    const Loop *loop = &view->catalog->loops.items[series->loop];
    const int64_t times[] = {series->p99_ns, series->p90_ns, series->laps.items[series->median].ns};
    static const char *const names[] = {"  p99 ", "  p90 ", "  p50 "};
    for (size_t i = view->area.width < 64 ? 2 : 0; i < LENGTH(times); i++) {
        pen_write_right(&pen, ROLE_TEXT, format_duration(times[i]).text);
        pen_write_right(&pen, ROLE_DIM, names[i]);
    }
    pen_write(&pen, ROLE_STRONG, profile_string(view->profile, loop->name));
    if (view->catalog->processes.count > 1 && series->process < view->catalog->processes.count) {
        const Process *process = &view->catalog->processes.items[series->process];
        if (process->rank != UNKNOWN || process->pid != UNKNOWN)
            pen_printf(&pen, ROLE_TEXT, process->rank == UNKNOWN ? " · process %lld" : " · rank %lld",
                       (long long)(process->rank == UNKNOWN ? process->pid : process->rank));
    }
    pen_printf(&pen, ROLE_DIM, " · %s iteration%s", format_count((int64_t)series->laps.count).text,
               plural((int64_t)series->laps.count));
}

/* Warm-up can be a thousand times longer, so the scale follows the steady iterations. */
static void draw_strip(const IterationsView *view, Canvas *canvas) {
    const Series *series = &view->series;
    Rect strip = view->strip;
    StripScale scale = strip_scale(view);
    int64_t median = series->laps.items[series->median].ns, longest = 0;
    for (size_t bar = 0; bar < scale.bars; bar++)
        longest = MAX(longest, series->laps.items[strip_lap(view, bar)].ns);
    int64_t full = MIN(longest, CLAMP(series->laps.items[series->slowest].ns, 2 * median, 6 * median));
    int median_y =
        strip.y + strip.height - 1 - (int)MIN(ratio_of(median, full) * strip.height, strip.height - 1);
    int label = strip.x - view->area.x - 2;
    pen_column(&(Pen){canvas, view->area.x + 1, strip.y, strip.x}, ROLE_DIM, -label,
               format_duration(full).text);
    if (median_y > strip.y)
        pen_column(&(Pen){canvas, view->area.x + 1, median_y, strip.x}, ROLE_DIM, -label, "p50");

    for (size_t bar = 0; bar < scale.bars; bar++) {
        const Lap *lap = &series->laps.items[strip_lap(view, bar)];
        bool selected = view->selected / scale.joined == bar, left_out = lap->warmup || lap->unclosed;
        Rect area = {strip.x + (int)bar * scale.width, strip.y, MAX(scale.width - 1, 1), strip.height};
        Hue hue = left_out ? HUE_MUTED : 4 * lap->ns > 5 * median ? (Hue)CATEGORY_COPY : HUE_LOOP;
        Style style = selected ? theme_text(&canvas->theme, ROLE_ACCENT) : theme_ink(&canvas->theme, hue);
        draw_upright_bar(canvas, area, lap->ns, full, style);
        if (lap->ns > full)
            canvas_fill(canvas, (Rect){area.x, area.y, area.width, 1}, U'▒', style);
        if (selected || left_out)
            canvas_put(canvas, area.x + area.width / 2, strip.y + strip.height,
                       selected      ? U'↑'
                       : lap->warmup ? 'w'
                                     : '?',
                       style);
    }
}

static void draw_verdict(const IterationsView *view, Pen pen) {
    const Lap *lap = &view->series.laps.items[view->selected],
              *median = &view->series.laps.items[view->series.median];
    pen_printf(&pen, ROLE_STRONG, "Iteration %s", format_count(lap->number).text);
    pen_write(&pen, ROLE_DIM, lap->warmup ? " (warm-up)" : lap->unclosed ? " (cut short)" : "");
    pen_printf(&pen, ROLE_TEXT, " took %s", format_duration(lap->ns).text);
    if (lap == median) {
        pen_write(&pen, ROLE_TEXT, ", and is the median one");
        return;
    }
    pen_printf(&pen, 4 * lap->ns > 5 * median->ns ? ROLE_WARNING : ROLE_TEXT, ", %s",
               format_time_change((double)(lap->ns - median->ns)).text);
    pen_printf(&pen, ROLE_TEXT, " on the median one (%s)", format_count(median->number).text);
    int64_t gpu = view->iteration.measure.gpu_ns - view->median.measure.gpu_ns;
    if (view->iteration.measure.operations)
        pen_printf(&pen, ROLE_DIM, " · GPU %s", format_time_change((double)gpu).text);
}

void iterations_draw(IterationsView *view, Canvas *canvas) {
    Rect area = view->area;
    Pen pen = {canvas, area.x + 1, area.y, area.x + area.width - 1};
    if (!view->series.laps.count) {
        const char *text =
            "No loop: nothing in this profile repeats. To mark one, put ranges named iteration "
            "inside a range named loop:NAME.";
        canvas_paragraph(canvas, (Rect){area.x + 2, area.y + 1, area.width - 4, area.height - 1}, text,
                         ROLE_TEXT);
        return;
    }
    draw_heading(view, pen);
    draw_strip(view, canvas);
    pen.y = view->table.area.y - 1;
    draw_verdict(view, pen);
    view->table.when_empty = view->series.laps.count == 1            ? "There is no other to compare it with"
                             : view->selected == view->series.median ? "Select another to see what differs"
                                                                     : "Nothing differs";
    table_draw(&view->table, canvas, view->table.area);
}
