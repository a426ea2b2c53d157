#include "views/timeline.h"

#include "views/scope_steps.h"
#include "views/timeline_gaps.h"

#define NOTHING_SELECTED "Nothing is selected: use the arrow keys"

static void lay_out(Timeline *timeline, Rect area) {
    int details = area.height >= 40 ? 6 : area.height >= 28 ? 5 : area.height >= 16 ? 4 : 2;
    timeline->area = area;
    timeline->lanes_area =
        (Rect){GUTTER_WIDTH, area.y + TIMELINE_HEADER_LINES, MAX(area.width - GUTTER_WIDTH - 1, 2),
               MAX(area.height - TIMELINE_HEADER_LINES - details, 1)};
    timeline->details_area = (Rect){1, area.y + area.height - details, area.width - 2, details};
}

static void scroll_to_cursor(Timeline *timeline) {
    size_t height = (size_t)timeline->lanes_area.height, count = timeline->rows.lines.count;
    timeline->top = MIN(timeline->top, count > height ? count - height : 0);
    timeline->top = MIN(timeline->top, timeline->cursor);
    if (timeline->cursor >= timeline->top + height)
        timeline->top = timeline->cursor + 1 - height;
}

void timeline_place(Timeline *timeline, Rect area) {
    lay_out(timeline, area);
    viewport_resize(&timeline->viewport, timeline->lanes_area.width);
    timeline->overview.count = 0;
    scroll_to_cursor(timeline);
}

static bool select_place(Timeline *timeline, Place place) {
    StoredEvent event;
    bool found = place.lane != NO_ID && profile_event_at(timeline->profile, place, &event);
    if (found)
        timeline_select(timeline, &event);
    return found;
}

/* A call is shown within its iteration, unless it would be lost in it. */
static void select_scope(Timeline *timeline, const Scope *scope) {
    enum { LEAST_PART = 16 };
    TimeRange range = {scope->start, scope_finish(scope)};
    Scope around;
    if (main_iteration(timeline->profile, scope->iteration, &around) &&
        (range.end - range.start) * LEAST_PART >= scope_finish(&around) - around.start)
        range = (TimeRange){around.start, MAX(scope_finish(&around), range.end)};
    viewport_fit(&timeline->viewport, range);
    select_place(timeline, (Place){scope->lane, scope->start});
}

void timeline_init(Timeline *timeline, Profile *profile, Rect area) {
    const Catalog *catalog = profile_catalog(profile);
    *timeline = (Timeline){
        .profile = profile,
        .catalog = catalog,
        .renderer = renderer_new(profile),
        .viewport = {.duration_ns = catalog->run.duration_ns, .wanted = {0, catalog->run.duration_ns}},
        .anchor = catalog->run.duration_ns / 2,
    };
    timeline_place(timeline, area);
    rows_init(&timeline->rows, profile, timeline->lanes_area.height);
    Scope call, iteration;
    bool has_iteration =
        profile_scope(profile, SCOPE_ITERATION, catalog->outline.opening_iteration, &iteration);
    if (profile_scope(profile, SCOPE_CALL, catalog->outline.opening_call, &call))
        select_scope(timeline, &call);
    else if (has_iteration)
        select_scope(timeline, &iteration);
    if (has_iteration)
        viewport_fit(&timeline->viewport, (TimeRange){iteration.start, scope_finish(&iteration)});
    scroll_to_cursor(timeline);
}

void timeline_free(Timeline *timeline) {
    renderer_free(timeline->renderer);
    rows_free(&timeline->rows);
    filter_free(&timeline->search);
    filter_free(&timeline->filter);
    array_free(&timeline->overview);
}

static void fit_with_margin(Timeline *timeline, TimeRange range, int64_t margin) {
    viewport_fit(&timeline->viewport, (TimeRange){range.start - margin, range.end + margin});
    if (timeline->has_selection && !timeline->marking)
        timeline_select(timeline, &timeline->selection); /* to move the anchor into the new view */
}

bool timeline_show(Timeline *timeline, Place place) {
    if (!select_place(timeline, place))
        return false;
    TimeRange range = {timeline->selection.start, timeline->selection.end};
    fit_with_margin(timeline, range, MAX(range.end - range.start, 100) * 2);
    scroll_to_cursor(timeline);
    return true;
}

static bool mark_is_lent(const Timeline *timeline) {
    return timeline->marking && timeline->mark.start == timeline->shown_range.start &&
           timeline->mark.end == timeline->shown_range.end;
}

void timeline_show_range(Timeline *timeline, TimeRange range) {
    if (!mark_is_lent(timeline))
        timeline->own_mark = timeline->mark;
    range.end = MAX(range.end, range.start + 1);
    timeline->mark = timeline->shown_range = range;
    timeline->marking = MARK_SET;
    timeline->anchor = range.start + (range.end - range.start) / 2;
    fit_with_margin(timeline, range, (range.end - range.start) / 4);
}

void timeline_drop_shown_range(Timeline *timeline) {
    if (!mark_is_lent(timeline))
        return;
    timeline->mark = timeline->own_mark;
    timeline->marking = timeline->mark.end > timeline->mark.start ? MARK_SET : MARK_NONE;
    timeline->shown_range = (TimeRange){0};
}

/* The first press includes the GPU work, and a second closes in on the event alone. */
static const char *fit(Timeline *timeline) {
    if (!timeline->marking && !timeline->has_selection)
        return NOTHING_SELECTED;
    TimeRange own =
        timeline->marking ? timeline->mark : (TimeRange){timeline->selection.start, timeline->selection.end};
    TimeRange all = {own.start, timeline->marking ? own.end : MAX(own.end, timeline->work.end)};
    Viewport before = timeline->viewport;
    fit_with_margin(timeline, all, 0);
    if (before.cell_ns == timeline->viewport.cell_ns && before.first_cell == timeline->viewport.first_cell)
        fit_with_margin(timeline, own, 0);
    return NULL;
}

static int64_t visible_anchor(const Timeline *timeline) {
    TimeRange view = viewport_range(&timeline->viewport);
    return timeline->anchor >= view.start && timeline->anchor <= view.end ? timeline->anchor
                                                                          : (view.start + view.end) / 2;
}

static void move_vertically(Timeline *timeline, long lines) {
    long line = CLAMP((long)timeline->cursor + lines, 0, (long)timeline->rows.lines.count - 1);
    if ((size_t)line != timeline->cursor)
        timeline_select_near(timeline, (size_t)line, visible_anchor(timeline),
                             viewport_range(&timeline->viewport));
}

/* From the selection, or if there is none in view, from the edge of the view. */
static StoredEvent starting_point(const Timeline *timeline, Direction direction) {
    TimeRange view = viewport_range(&timeline->viewport);
    if (timeline->has_selection && timeline->selection.start <= view.end &&
        timeline->selection.end >= view.start)
        return timeline->selection;
    return (StoredEvent){.start = direction == FORWARD ? view.start - 1 : view.end, .lane = NO_ID};
}

static StoredEvent far_end(Direction direction) {
    return (StoredEvent){.start = direction == FORWARD ? -1 : LONGEST_PROFILE_NS};
}

static bool select_next(Timeline *timeline, const SearchTerms *terms, StoredEvent from, Direction direction) {
    StoredEvent found;
    bool any = profile_search(timeline->profile, terms, &from, direction, &found);
    if (any)
        timeline_select(timeline, &found);
    return any;
}

static const char *move_along(Timeline *timeline, StoredEvent from, Direction direction) {
    const Line *line = &timeline->rows.lines.items[timeline->cursor];
    if (line->counter != NO_ID || !line->group->rows.count)
        return "A counter has no events to select";
    line += !line->lane_count; /* an open heading: go on in its first row */
    SearchTerms terms = {{&timeline->filter}, line->first_lane, line->lane_count};
    return select_next(timeline, &terms, from, direction) ? NULL : "No more in this row";
}

static const char *find_match(Timeline *timeline, Direction direction) {
    if (!filter_is_set(&timeline->search))
        return "Press / to search";
    SearchTerms terms = {{&timeline->search, &timeline->filter}, 0, (uint32_t)timeline->catalog->lanes.count};
    if (select_next(timeline, &terms, starting_point(timeline, direction), direction))
        return NULL;
    if (select_next(timeline, &terms, far_end(direction), direction))
        return wrapped_message(direction);
    return filter_is_set(&timeline->filter) ? "No match that passes the filter" : "No match";
}

static const char *step(Timeline *timeline, ScopeKind kind, Direction direction) {
    StoredEvent from = starting_point(timeline, direction);
    Scope current, next;
    bool inside = from.lane != NO_ID &&
                  (kind == SCOPE_CALL ? profile_scope(timeline->profile, kind, from.call, &current)
                                      : main_iteration(timeline->profile, from.iteration, &current));
    const char *message;
    if (step_scope(timeline->profile, kind, inside ? current.start : from.start, inside ? current.id : NO_ID,
                   direction, &next, &message))
        select_scope(timeline, &next);
    return message;
}

static const char *follow_link(Timeline *timeline, Action action) {
    if (!timeline->has_selection)
        return NOTHING_SELECTED;
    const StoredEvent *event = &timeline->selection;
    bool on_gpu = kind_is_gpu_operation(profile_label(timeline->profile, event->label)->kind);
    if (action == ACTION_GPU_WORK)
        return timeline_select_gpu_work(timeline) ? NULL : "This launched no GPU work";
    if (action == ACTION_CALLEE)
        return select_place(timeline, event->callee) ? NULL : "This calls nothing";
    if (action == ACTION_LAUNCH && !on_gpu)
        return "Select a kernel or a copy to go to its launch";
    return select_place(timeline, event->parent) ? NULL
           : on_gpu                              ? "Its launch is not in the trace"
                                                 : "This has no caller";
}

static TimeRange range_at_cursor(const Timeline *timeline) {
    StoredEvent point = starting_point(timeline, FORWARD);
    int64_t time = visible_anchor(timeline);
    return point.lane == NO_ID ? (TimeRange){time, time} : (TimeRange){point.start, point.end};
}

static void set_marking(Timeline *timeline, MarkState state) {
    timeline->marking = state == MARK_SET && timeline->mark.end == timeline->mark.start ? MARK_NONE : state;
    if (timeline->marking == MARK_GROWING)
        timeline->mark_origin = range_at_cursor(timeline);
    if (timeline->marking == MARK_NONE)
        timeline->mark = (TimeRange){0};
}

static void click(Timeline *timeline, Key key) {
    const Viewport *viewport = &timeline->viewport;
    int column = CLAMP(key.x - GUTTER_WIDTH, 0, viewport->columns - 1), y = key.y - timeline->lanes_area.y;
    size_t line = timeline->top + (size_t)y;
    if (key.y == timeline->area.y + 1) { /* the overview */
        int64_t time = viewport->duration_ns / viewport->columns * column;
        viewport_pan(&timeline->viewport,
                     time / viewport->cell_ns - viewport->columns / 2 - viewport->first_cell);
    } else if (y >= 0 && y < timeline->lanes_area.height && line < timeline->rows.lines.count) {
        if (key.x < GUTTER_WIDTH)
            timeline->cursor = line = rows_toggle(&timeline->rows, line);
        int64_t time = key.x < GUTTER_WIDTH ? visible_anchor(timeline)
                                            : viewport_time(viewport, column) + viewport->cell_ns / 2;
        timeline_select_near(timeline, line, time,
                             (TimeRange){time - viewport->cell_ns, time + viewport->cell_ns});
    }
}

static void fold(Timeline *timeline) {
    timeline->cursor = rows_toggle(&timeline->rows, timeline->cursor);
    if (timeline->has_selection && timeline->rows.lines.items[timeline->cursor].row)
        timeline->cursor = rows_reveal(&timeline->rows, timeline->selection.lane);
    else
        timeline_select_near(timeline, timeline->cursor, visible_anchor(timeline),
                             viewport_range(&timeline->viewport));
}

static void zoom(Timeline *timeline, int direction, Key key) {
    bool at_pointer = key.code >= INPUT_CLICK && rect_contains(timeline->lanes_area, key.x, key.y);
    viewport_zoom(&timeline->viewport, direction,
                  at_pointer ? viewport_time(&timeline->viewport, key.x - GUTTER_WIDTH)
                             : visible_anchor(timeline));
}

static const char *dispatch(Timeline *timeline, Action action, Key key) {
    Viewport *viewport = &timeline->viewport;
    switch (action) {
    case ACTION_LEFT:
        return move_along(timeline, starting_point(timeline, BACKWARD), BACKWARD);
    case ACTION_RIGHT:
        return move_along(timeline, starting_point(timeline, FORWARD), FORWARD);
    case ACTION_FIRST:
        return move_along(timeline, far_end(FORWARD), FORWARD);
    case ACTION_LAST:
        return move_along(timeline, far_end(BACKWARD), BACKWARD);
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        return find_match(timeline, action == ACTION_NEXT_MATCH ? FORWARD : BACKWARD);
    case ACTION_NEXT_PREDICT:
    case ACTION_PREVIOUS_PREDICT:
        return step(timeline, SCOPE_CALL, action == ACTION_NEXT_PREDICT ? FORWARD : BACKWARD);
    case ACTION_NEXT_ITERATION:
    case ACTION_PREVIOUS_ITERATION:
        return step(timeline, SCOPE_ITERATION, action == ACTION_NEXT_ITERATION ? FORWARD : BACKWARD);
    case ACTION_LAUNCH:
    case ACTION_GPU_WORK:
    case ACTION_CALLER:
    case ACTION_CALLEE:
        return follow_link(timeline, action);
    case ACTION_NEXT_GAP:
    case ACTION_PREVIOUS_GAP:
        return timeline_step_gap(timeline, action == ACTION_NEXT_GAP ? FORWARD : BACKWARD);
    case ACTION_FIT:
        return fit(timeline);
    case ACTION_MARK:
        set_marking(timeline, (timeline->marking + 1) % (MARK_SET + 1));
        return timeline->marking == MARK_GROWING ? "Move the selection to measure, then press m again" : NULL;
    case ACTION_BACK:
        if (!timeline->marking)
            return timeline_query(timeline, ACTION_FILTER, "");
        set_marking(timeline, MARK_NONE);
        break;
    case ACTION_UP:
    case ACTION_DOWN:
        move_vertically(timeline, action == ACTION_UP ? -1 : 1);
        break;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        move_vertically(timeline, timeline->lanes_area.height * (action == ACTION_PAGE_UP ? -1L : 1L));
        break;
    case ACTION_ZOOM_IN:
    case ACTION_ZOOM_OUT:
        zoom(timeline, action == ACTION_ZOOM_IN ? 1 : -1, key);
        break;
    case ACTION_PAN_LEFT:
    case ACTION_PAN_RIGHT:
        viewport_pan(viewport, MAX(viewport->columns / 5, 1) * (action == ACTION_PAN_LEFT ? -1L : 1L));
        break;
    case ACTION_WHOLE_RUN:
        viewport_fit(viewport, (TimeRange){0, viewport->duration_ns});
        break;
    case ACTION_CLICK:
        click(timeline, key);
        break;
    case ACTION_FOLD:
        fold(timeline);
        break;
    default:
        break;
    }
    return NULL;
}

const char *timeline_act(Timeline *timeline, Action action, Key key) {
    if (!timeline->rows.lines.count)
        return NULL;
    const char *message = dispatch(timeline, action, key);
    if (timeline->marking == MARK_GROWING) {
        TimeRange here = range_at_cursor(timeline), origin = timeline->mark_origin;
        timeline->mark = (TimeRange){MIN(here.start, origin.start), MAX(here.end, origin.end)};
    }
    scroll_to_cursor(timeline);
    return message;
}

const char *timeline_query(Timeline *timeline, Action purpose, const char *text) {
    bool searching = purpose == ACTION_SEARCH;
    if ((*text || !searching) && !filter_parse(searching ? &timeline->search : &timeline->filter, text))
        return "Write a duration with its unit, as in >10us or >1.5ms";
    if (searching)
        return timeline_act(timeline, ACTION_NEXT_MATCH, (Key){0});
    renderer_set_filter(timeline->renderer, &timeline->filter);
    return NULL;
}
