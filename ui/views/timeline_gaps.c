#include "views/timeline_gaps.h"

#include "base/units.h"
#include "dlperf/findings.h"

static uint32_t device_at_cursor(const Timeline *timeline) {
    const Line *line = timeline->rows.lines.count ? &timeline->rows.lines.items[timeline->cursor] : NULL;
    if (!line || !line->lane_count || timeline->catalog->lanes.items[line->first_lane].row != ROW_STREAM)
        return NO_ID;
    return line->group->device;
}

static bool selected_gap(const Timeline *timeline, Gap *gap) {
    uint32_t device = device_at_cursor(timeline);
    return !timeline->has_selection && device != NO_ID &&
           profile_gap_beside(timeline->profile, device, timeline->anchor, FORWARD, 0, gap) &&
           gap->start <= timeline->anchor;
}

/* Of one device, or of any for NO_ID. */
static uint32_t busiest_stream(const Catalog *catalog, uint32_t device) {
    uint32_t best = NO_ID;
    for (uint32_t id = 0; id < catalog->lanes.count; id++) {
        const Lane *lane = &catalog->lanes.items[id];
        if (lane->row == ROW_STREAM &&
            (device == NO_ID || catalog_lane_track(catalog, id)->device == device) &&
            (best == NO_ID || lane->busy_ns > catalog->lanes.items[best].busy_ns))
            best = id;
    }
    return best;
}

static void select_gap_at(Timeline *timeline, uint32_t lane, int64_t time) {
    if (device_at_cursor(timeline) != catalog_lane_track(timeline->catalog, lane)->device)
        timeline->cursor = rows_reveal(&timeline->rows, lane);
    timeline->has_selection = false;
    timeline->work = (GpuWork){0};
    timeline->anchor = time;
}

const char *timeline_step_gap(Timeline *timeline, Direction direction) {
    uint32_t device = device_at_cursor(timeline), lane = busiest_stream(timeline->catalog, device);
    if (lane == NO_ID)
        return "No GPU data";
    TimeRange view = viewport_range(&timeline->viewport), from = {view.end, view.start};
    Gap gap;
    if (selected_gap(timeline, &gap) && gap.end >= view.start && gap.start <= view.end)
        from = (TimeRange){gap.start, gap.end};
    else if (timeline->has_selection && timeline->selection.end >= view.start &&
             timeline->selection.start <= view.end)
        from.start = from.end = MAX(timeline->selection.start, view.start);
    if (!profile_gap_beside(timeline->profile, catalog_lane_track(timeline->catalog, lane)->device,
                            direction == FORWARD ? from.end : from.start, direction,
                            timeline->viewport.cell_ns, &gap))
        return "No more idle gaps that are a cell wide: zoom in for shorter ones";
    viewport_reveal(&timeline->viewport, (TimeRange){gap.start, gap.end});
    view = viewport_range(&timeline->viewport);
    int64_t middle = (MAX(gap.start, view.start) + MIN(gap.end, view.end)) / 2;
    select_gap_at(timeline, lane, CLAMP(middle, gap.start, gap.end - 1));
    return NULL;
}

void timeline_show_instance(Timeline *timeline, Place place, uint32_t device, TimeRange range) {
    int64_t middle = range.start + (range.end - range.start) / 2;
    StoredEvent event;
    bool has_event = place.lane != NO_ID && profile_event_at(timeline->profile, place, &event);
    if (has_event && event.end <= range.start) /* a call that the gap follows from */
        range.start = event.start;
    int64_t margin = MAX(range.end - range.start, 100) * (has_event ? 1 : 3);
    viewport_fit(&timeline->viewport, (TimeRange){range.start - margin, range.end + margin});
    uint32_t lane = busiest_stream(timeline->catalog, device);
    if (has_event)
        timeline_select(timeline, &event);
    else if (lane != NO_ID)
        select_gap_at(timeline, lane, middle);
    timeline_place(timeline, timeline->area);
}

static Facts gap_facts(Profile *profile, const Gap *gap) {
    Facts facts = {0};
    IdleCause order[IDLE_CAUSE_COUNT];
    for (int i = 0, count = idle_causes_by_size(&gap->causes, order); i < count; i++) {
        StringId culprit = gap->culprits[order[i]];
        facts_add(&facts, idle_cause_phrases[order[i]], "%s%s%s%s",
                  format_duration(gap->causes.ns[order[i]]).text, culprit ? " (" : "",
                  profile_string(profile, culprit), culprit ? ")" : "");
    }
    int64_t resolution = MAX((gap->end - gap->start) / 100, 1);
    facts_add(&facts, "start", "%s", format_time(gap->start, resolution).text);
    facts_add(&facts, "end", "%s", format_time(gap->end, resolution).text);
    return facts;
}

Facts timeline_gap_facts(const Timeline *timeline) {
    Gap gap;
    return selected_gap(timeline, &gap) ? gap_facts(timeline->profile, &gap) : (Facts){0};
}

/* Only the cells that lie wholly in the gap, so that no operation is hidden. */
static void outline_gap(const Timeline *timeline, Canvas *canvas, const Gap *gap) {
    const Viewport *viewport = &timeline->viewport;
    Rect area = timeline->lanes_area;
    int64_t first = (gap->start + viewport->cell_ns - 1) / viewport->cell_ns - viewport->first_cell;
    int64_t end = gap->end / viewport->cell_ns - viewport->first_cell;
    int x = area.x + (int)CLAMP(first, 0, area.width), width = area.x + (int)CLAMP(end, 0, area.width) - x;
    int y = area.y + (int)(timeline->cursor - timeline->top);
    if (width <= 0 || y >= area.y + area.height)
        return;
    Style style = theme_selected_fill(&canvas->theme);
    canvas_fill(canvas, (Rect){x, y, width, 1}, U'·', style);
    if (width >= 4)
        canvas_text(canvas, x, y, width, "idle", style);
}

bool timeline_draw_gap(const Timeline *timeline, Canvas *canvas, Rect details) {
    Gap gap;
    if (!selected_gap(timeline, &gap))
        return false;
    outline_gap(timeline, canvas, &gap);
    Pen pen = {canvas, details.x, details.y, details.x + details.width};
    pen_printf(&pen, ROLE_STRONG, "GPU idle for %s", format_duration(gap.end - gap.start).text);
    Facts facts = gap_facts(timeline->profile, &gap);
    facts_flow(facts.items, facts.count, canvas, details, pen.x + 2);
    facts_free(&facts);
    return true;
}
