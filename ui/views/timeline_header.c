/* The three lines above the rows: GPU utilization, the overview of the whole run, and the time axis. */
#include "base/text.h"
#include "base/units.h"
#include "views/scope_steps.h"
#include "views/timeline.h"
#include "widgets/bars.h"

#include <inttypes.h>
#include <stdio.h>

/* Of one device, or of all together for NO_ID. */
static Account account_of(const Timeline *timeline, uint32_t device, TimeRange range) {
    Account total = {0};
    for (uint32_t id = 0; id < timeline->catalog->devices.count; id++) {
        if (device != NO_ID && id != device)
            continue;
        Account account = profile_account(timeline->profile, id, range.start, range.end);
        for (int part = 0; part < GPU_PART_COUNT; part++)
            total.ns[part] += account.ns[part];
    }
    return total;
}

static void draw_position(const Timeline *timeline, Pen *pen) {
    char text[64] = "";
    Scope iteration;
    if (timeline->marking)
        snprintf(text, sizeof text, "marked %s",
                 format_duration(timeline->mark.end - timeline->mark.start).text);
    else if (timeline->has_selection &&
             main_iteration(timeline->profile, timeline->selection.iteration, &iteration))
        snprintf(text, sizeof text, "iteration %" PRIu32 "/%" PRId64, iteration.number,
                 timeline->catalog->loops.items[iteration.owner].last_number);
    pen_write_right(pen, timeline->marking ? ROLE_ACCENT : ROLE_DIM, text);
    pen->end -= 2;
}

static void draw_utilization(const Timeline *timeline, Canvas *canvas) {
    Pen pen = {canvas, 1, timeline->area.y, timeline->area.width - 1};
    draw_position(timeline, &pen);
    size_t devices = timeline->catalog->devices.count;
    if (!devices) {
        pen_write(&pen, ROLE_DIM,
                  timeline->catalog->anomalies.count ? "No GPU data: press ! for what is missing"
                                                     : "No GPU data");
        return;
    }
    Account account = account_of(timeline, NO_ID, timeline_summary_range(timeline));
    if (devices > 1)
        pen_printf(&pen, ROLE_TEXT, "%zu GPUs' utilization ", devices);
    else
        pen_write(&pen, ROLE_TEXT, "GPU utilization ");
    pen_column(&pen, ROLE_STRONG, 5, format_percent(account_utilization(&account), 0).text);
    Parts parts = gpu_parts(account.ns);
    draw_bar(&pen, &parts, CLAMP((timeline->area.width - 64) / 2, 6, 40));
    pen.x += 2;
    draw_legend(&pen, &parts);
}

/* With no GPU the overview shows when the main thread was in its layers, or else in anything. */
static uint32_t overview_lane(const Catalog *catalog) {
    uint32_t chosen = NO_ID;
    for (uint32_t id = 0; id < catalog->lanes.count; id++) {
        const Lane *lane = &catalog->lanes.items[id];
        if (lane->track == catalog->outline.main_thread && !lane->depth &&
            (chosen == NO_ID || lane->row == ROW_LAYERS))
            chosen = id;
    }
    return chosen;
}

static int64_t overview_time(const Viewport *viewport, int column) {
    return (int64_t)((double)viewport->duration_ns * column / viewport->columns);
}

static void measure_overview(Timeline *timeline) {
    const Viewport *viewport = &timeline->viewport;
    uint32_t lane = timeline->catalog->devices.count ? NO_ID : overview_lane(timeline->catalog);
    int64_t cell_ns = drawable_cell_ns(viewport->duration_ns / viewport->columns);
    for (int column = 0; column < viewport->columns; column++) {
        TimeRange range = {overview_time(viewport, column), overview_time(viewport, column + 1)};
        Bucket cell = {0};
        if (lane != NO_ID) {
            renderer_draw(timeline->renderer, lane, cell_ns, (range.start + range.end) / 2 / cell_ns, 1,
                          &cell);
        } else {
            Account account = account_of(timeline, NO_ID, range);
            cell.busy = (uint8_t)(account_utilization(&account) * FULL_SHARE);
            cell.busy += !cell.busy && account.ns[GPU_IDLE] < account_total(&account);
        }
        array_push(&timeline->overview, cell.busy);
    }
}

static void draw_overview(Timeline *timeline, Canvas *canvas) {
    const Viewport *viewport = &timeline->viewport;
    const Theme *theme = &canvas->theme;
    int y = timeline->area.y + 1;
    if (!timeline->overview.count) {
        renderer_set_filter(timeline->renderer, NULL);
        measure_overview(timeline);
        renderer_set_filter(timeline->renderer, &timeline->filter);
    }
    TimeRange view = viewport_range(viewport);
    int first = (int)(ratio_of(view.start, viewport->duration_ns) * viewport->columns);
    int last = MAX(first, (int)(ratio_of(view.end - 1, viewport->duration_ns) * viewport->columns));
    pen_write(&(Pen){canvas, 1, y, GUTTER_WIDTH - 1}, ROLE_DIM, "Overview");
    for (int column = 0; column < viewport->columns; column++) {
        uint8_t busy = timeline->overview.items[column];
        canvas_put(
            canvas, GUTTER_WIDTH + column, y, busy ? level_glyph(busy * 7 / 8 + 1, FULL_SHARE) : ' ',
            theme_ink(theme, column >= first && column <= last ? hue_of_gpu_part(GPU_COMPUTE) : HUE_MUTED));
    }
    canvas_put(canvas, GUTTER_WIDTH + first - 1, y, '[', theme_text(theme, ROLE_STRONG));
    canvas_put(canvas, GUTTER_WIDTH + last + 1, y, ']', theme_text(theme, ROLE_STRONG));
    if (profile_interrupted(timeline->profile))
        timeline->overview.count = 0;
}

/* The least of 1, 2, 5, 10, 20... that is `least` or more. */
static int64_t round_step(int64_t least) {
    int64_t power = 1;
    while (power * 5 < least)
        power *= 10;
    return power >= least ? power : power * 2 >= least ? power * 2 : power * 5;
}

static void draw_axis(const Timeline *timeline, Canvas *canvas) {
    enum { TICK_SPACING = 11 };
    const Viewport *viewport = &timeline->viewport;
    int y = timeline->area.y + 2, end = GUTTER_WIDTH + viewport->columns + 1;
    TimeRange view = viewport_range(viewport);
    int64_t step = round_step(viewport->cell_ns * TICK_SPACING),
            first = (view.start + step - 1) / step * step;
    /* Long times are written once, in the gutter, and the ticks count on from there. */
    bool relative = text_width(format_time(view.end, step).text) >= TICK_SPACING - 1;
    Pen gutter = {canvas, 1, y, GUTTER_WIDTH};
    int64_t base = relative ? first / round_step(step * 1000) * round_step(step * 1000) : 0;
    if (relative)
        pen_write(&gutter, ROLE_DIM, format_time(base, step * 1000).text);
    for (int64_t time = first; time <= view.end; time += step) {
        Pen pen = {canvas, GUTTER_WIDTH + viewport_column(viewport, time), y, end};
        Figure label = format_time(time - base, step);
        pen_write(&pen, ROLE_FAINT, "▏");
        if (pen.x + relative + text_width(label.text) <= end)
            pen_printf(&pen, ROLE_DIM, "%s%s", relative ? "+" : "", time ? label.text : "0");
    }
    if (timeline->marking) {
        int from = MAX(viewport_column(viewport, timeline->mark.start), 0);
        int to = MIN(viewport_column(viewport, MAX(timeline->mark.end - 1, timeline->mark.start)),
                     viewport->columns - 1);
        canvas_restyle(canvas, (Rect){GUTTER_WIDTH + from, y, to - from + 1, 1},
                       theme_fill(&canvas->theme, HUE_PREDICT, false));
    }
}

void timeline_draw_header(Timeline *timeline, Canvas *canvas) {
    draw_utilization(timeline, canvas);
    draw_overview(timeline, canvas);
    draw_axis(timeline, canvas);
}
