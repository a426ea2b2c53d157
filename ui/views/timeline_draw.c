/* Draws the timeline's row names and details pane, around the header and the lanes. */
#include "base/text.h"
#include "base/units.h"
#include "views/event_facts.h"
#include "views/timeline_gaps.h"
#include "widgets/bars.h"

#include <inttypes.h>
#include <stdio.h>

static void draw_device_note(const Timeline *timeline, Pen *pen, uint32_t device) {
    StringId name = timeline->catalog->devices.items[device].name;
    if (name)
        pen_printf(pen, ROLE_DIM, "  %s", profile_string(timeline->profile, name));
    if (timeline->catalog->devices.count == 1)
        return;
    TimeRange range = timeline_summary_range(timeline);
    Account account = profile_account(timeline->profile, device, range.start, range.end);
    Parts parts = gpu_parts(account.ns);
    pen_printf(pen, ROLE_TEXT, "  utilization %s  ", format_percent(account_utilization(&account), 0).text);
    draw_legend(pen, &parts);
}

static void draw_heading(const Timeline *timeline, Canvas *canvas, const Group *group, int y,
                         bool at_cursor) {
    Pen pen = {canvas, 0, y, group->folded ? GUTTER_WIDTH - 1 : timeline->area.width - 1};
    pen_write(&pen, ROLE_DIM, group->folded ? "▸" : "▾");
    Role role = at_cursor ? ROLE_SELECTED : group->folded ? ROLE_TEXT : ROLE_STRONG;
    pen_write(&pen, role, " ");
    const char *rest = canvas_text_line(NULL, pen.x, y, pen.end - pen.x, group->title, (Style){0});
    if (group->folded && rest > group->title && rest[-1] == ' ') /* whole words need no cut mark */
        canvas_text_line(canvas, pen.x, y, pen.end - pen.x, group->title, theme_text(&canvas->theme, role));
    else
        pen_write(&pen, role, group->title);
    if (group->device != NO_ID && !group->folded)
        draw_device_note(timeline, &pen, group->device);
}

static void draw_gutter(Canvas *canvas, int y, const char *fold_mark, const char *name, Role role) {
    Pen pen = {canvas, 1, y, GUTTER_WIDTH};
    pen_write(&pen, ROLE_DIM, fold_mark);
    pen_column(&pen, role, GUTTER_WIDTH - 3, name);
    if (role == ROLE_ACCENT) /* the cursor's line */
        pen_write(&pen, role, "›");
}

static void draw_row_name(const Timeline *timeline, Canvas *canvas, const Line *line, int y, bool at_cursor) {
    static const char *const names[ROW_KIND_COUNT] = {"Python", "Functions", "Layers",   "Operators",
                                                      "Loops",  "Marks",     "CUDA API", "Overhead",
                                                      "Stream", "Ranges",    "Waits"};
    const Row *row = line->row;
    const Track *track = &timeline->catalog->tracks.items[row->track];
    bool first_line = line->first_lane == row->first_lane;
    char name[64] = "";
    if (first_line && row->kind >= ROW_STREAM && track->name)
        snprintf(name, sizeof name, "%s", profile_string(timeline->profile, track->name));
    else if (first_line && row->kind >= ROW_STREAM && track->number >= 0 && track->number < UINT32_MAX)
        snprintf(name, sizeof name, "%s %" PRId64, names[row->kind], track->number);
    else if (first_line)
        snprintf(name, sizeof name, "%s", names[row->kind]);
    else if (line->lane_count > 1)
        snprintf(name, sizeof name, "+%" PRIu32 " deeper", line->lane_count - 1);
    draw_gutter(canvas, y,
                line->lane_count > 1                ? "▸"
                : first_line && row->lane_count > 1 ? "▾"
                                                    : " ",
                name,
                at_cursor    ? ROLE_ACCENT
                : first_line ? ROLE_TEXT
                             : ROLE_FAINT);
}

static void draw_lines(Timeline *timeline, Canvas *canvas, bool thrifty) {
    Rect area = timeline->lanes_area;
    for (size_t i = timeline->top; i < MIN(timeline->rows.lines.count, timeline->top + (size_t)area.height);
         i++) {
        const Line *line = &timeline->rows.lines.items[i];
        int y = area.y + (int)(i - timeline->top);
        bool at_cursor = i == timeline->cursor;
        profile_set_progress(timeline->profile,
                             ratio_of(y - area.y, MIN(area.height, (int64_t)timeline->rows.lines.count)));
        if (line->counter != NO_ID) {
            draw_gutter(canvas, y, " ", timeline_counter_title(timeline, line->counter),
                        at_cursor ? ROLE_ACCENT : ROLE_TEXT);
            timeline_draw_counter(timeline, canvas, line->counter, y);
        } else if (line->row) {
            draw_row_name(timeline, canvas, line, y, at_cursor);
        } else {
            draw_heading(timeline, canvas, line->group, y, at_cursor);
            if (line->group->folded && !line->group->rows.count &&
                timeline->catalog->counters.items[line->group->counters.items[0]].kind == COUNTER_CPU_USE)
                timeline_draw_counter(timeline, canvas, line->group->counters.items[0], y);
        }
        if (line->lane_count)
            timeline_draw_lanes(timeline, canvas, line, y, thrifty);
    }
    profile_set_progress(timeline->profile, 0);
}

static void draw_divider(const Timeline *timeline, Canvas *canvas) {
    Rect area = timeline->details_area;
    canvas_rule(canvas, area.y);
    Pen pen = {canvas, 2, area.y, canvas->width - 2};
    long below = (long)timeline->rows.lines.count - (long)timeline->top - timeline->lanes_area.height;
    char more[48];
    snprintf(more, sizeof more, " ↓ %ld more row%s ", below, plural(below));
    if (below > 0)
        pen_write_right(&pen, ROLE_DIM, more);
    const Filter *filter = &timeline->filter;
    if (filter_is_set(filter))
        pen_printf(&pen, ROLE_WARNING, " filter: %s%s%s%s (Esc clears) ", filter->text,
                   *filter->text && filter->least_ns ? " " : "", filter->least_ns ? ">" : "",
                   filter->least_ns ? format_duration(filter->least_ns).text : "");
}

static void draw_details(Timeline *timeline, Canvas *canvas) {
    Rect area = timeline->details_area;
    area.y++;
    area.height--;
    Pen pen = {canvas, area.x, area.y, area.x + area.width};
    if (timeline_draw_gap(timeline, canvas, area))
        return;
    if (!timeline->has_selection) {
        const Line *line = &timeline->rows.lines.items[timeline->cursor];
        if (line->counter != NO_ID)
            timeline_describe_counter(timeline, &pen, line->counter);
        else
            pen_write(&pen, ROLE_STRONG, line->group->title);
        if (line->counter == NO_ID && area.height > 1)
            pen_write(&(Pen){canvas, area.x, area.y + 1, pen.end}, ROLE_DIM,
                      "←→↑↓ select · Space folds · Enter opens the dashboard");
        return;
    }
    const Label *label = profile_label(timeline->profile, timeline->selection.label);
    Facts facts = event_facts(timeline->profile, &timeline->selection);
    Buffer title = {0};
    append_event_title(&title, timeline->profile, &timeline->selection);
    bool clipped = text_width(buffer_text(&title)) > area.width - text_width(facts.items[0].value) - 2;
    pen.end -= text_width(facts.items[0].value) + 2;
    pen_write(&pen, ROLE_STRONG, buffer_text(&title));
    pen.end = area.x + area.width;
    pen_printf(&pen, ROLE_ACCENT, "  %s", facts.items[0].value);
    bool needs_whole_name = clipped || (label->name != label->title && kind_is_gpu_operation(label->kind));
    facts_flow(facts.items + 1, facts.count - 2 + needs_whole_name, canvas, area, pen.x + 2);
    array_free(&title);
    facts_free(&facts);
}

void timeline_draw(Timeline *timeline, Canvas *canvas) {
    if (!timeline->rows.lines.count) {
        Rect area = timeline->area;
        canvas_paragraph(canvas, (Rect){2, area.y + 1, area.width - 4, area.height - 1},
                         timeline->catalog->run.stated_layers
                             ? "These layers have no timestamps, so there is no timeline. Press 2."
                             : "This profile has no events.",
                         ROLE_TEXT);
        return;
    }
    timeline_draw_header(timeline, canvas);
    draw_lines(timeline, canvas, false);
    /* Keeps a 200x50 frame under 30 kB however crowded it is, for slow links. */
    enum { BYTES_A_CELL = 3, LEAST_BUDGET = 26000 };
    if (canvas_cost(canvas) >
        MAX((size_t)timeline->lanes_area.width * timeline->lanes_area.height * BYTES_A_CELL, LEAST_BUDGET))
        draw_lines(timeline, canvas, true);
    draw_divider(timeline, canvas);
    draw_details(timeline, canvas);
}
