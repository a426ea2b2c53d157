#include "views/iterations.h"

#include "base/units.h"
#include "dlperf/compare.h"
#include "views/scope_steps.h"

#define SLOWEST_LAP SIZE_MAX
enum { EXTRA, WHERE, CAUSE, THIS_ONE, MEDIAN_ONE, CALLS, AXIS_WIDTH = 10 };

static const TableColumn columns[] = {
    {"Extra", 9, 0, true, 0},    {"Where", 6, 0, false, 1}, {"Cause", 32, 1, false, 0},
    {"This one", 9, 0, true, 2}, {"Median", 8, 0, true, 2}, {"Calls", 9, 0, true, 3},
};

static void read_cell(void *context, size_t row, int column, TableCell *cell) {
    static const char *const sides[WHERE_COUNT] = {"host", "thread", "GPU"};
    const IterationsView *view = context;
    const IterationPart *part = &view->parts.items[row];
    int64_t extra = part->ns[0] - part->ns[1], usual = view->median.measure.cpu_ns;
    bool matters = 50 * llabs(extra) > usual;
    cell->role = matters ? ROLE_TEXT : ROLE_DIM;
    if (column == EXTRA) {
        cell->value = extra;
        cell->role = matters && extra > 0 ? ROLE_WARNING : cell->role;
        buffer_append_string(&cell->text, format_time_change((double)extra).text);
    } else if (column == WHERE) {
        buffer_append_string(&cell->text, sides[part->key.where]);
    } else if (column == CAUSE) {
        describe_iteration_part(&cell->text, view->profile, &part->key);
    } else if (column != CALLS) {
        cell_set_duration(cell, part->calls[column - THIS_ONE] ? part->ns[column - THIS_ONE] : UNKNOWN);
    } else if (part->key.name) {
        if (part->calls[0] != part->calls[1])
            buffer_printf(&cell->text, "%s→", format_count(part->calls[1]).text);
        cell_set_count(cell, part->calls[0]);
    }
}

/* Changes nothing, and returns false, if it is interrupted. */
static bool explain_lap(IterationsView *view, const Series *series, size_t lap) {
    Scope iteration, median;
    if (!profile_scope(view->profile, SCOPE_ITERATION, series->laps.items[lap].id, &iteration) ||
        !profile_scope(view->profile, SCOPE_ITERATION, series->laps.items[series->median].id, &median))
        return false;
    IterationPartArray parts = {0};
    if (lap != series->median)
        parts = profile_explain_iteration(view->profile, &iteration, &median);
    if (profile_interrupted(view->profile)) {
        array_free(&parts);
        return false;
    }
    array_free(&view->parts);
    view->parts = parts;
    view->selected = lap;
    view->iteration = iteration;
    view->median = median;
    view->table.shown = 0;
    table_set_rows(&view->table, view->parts.count);
    return true;
}

static void select_lap(IterationsView *view, size_t lap) {
    explain_lap(view, &view->series, lap);
}

/* Changes nothing if that process does not run the loop, or if it is interrupted. */
static bool show_series(IterationsView *view, uint32_t loop, uint32_t process, size_t lap) {
    Series series = profile_series(view->profile, loop, process);
    if (!series.laps.count ||
        !explain_lap(view, &series, lap == SLOWEST_LAP ? series.slowest : MIN(lap, series.laps.count - 1))) {
        array_free(&series.laps);
        return false;
    }
    array_free(&view->series.laps);
    view->series = series;
    return true;
}

static uint32_t process_of(const IterationsView *view, const Scope *iteration) {
    return catalog_lane_process(view->catalog, iteration->lane)->id_space;
}

static bool show_loop(IterationsView *view, uint32_t loop) {
    Scope first;
    return profile_scope_beside(view->profile, SCOPE_ITERATION, loop, -1, 0, FORWARD, &first) &&
           (show_series(view, first.owner, view->series.process, SLOWEST_LAP) ||
            show_series(view, first.owner, process_of(view, &first), SLOWEST_LAP));
}

static void *create(Profile *profile, Rect area) {
    IterationsView *view = memory_new(1, sizeof *view);
    *view = (IterationsView){profile, profile_catalog(profile), .area = area,
                             .table = {columns, LENGTH(columns), read_cell, view, .sort_column = EXTRA}};
    view->series.loop = view->catalog->outline.main_loop;
    view->entered_on = view->catalog->outline.opening_iteration;
    return view;
}

static void destroy(void *state) {
    IterationsView *view = state;
    array_free(&view->series.laps);
    array_free(&view->parts);
    table_free(&view->table);
    free(view);
}

static void place(void *state, Rect area) {
    IterationsView *view = state;
    view->area = area;
    view->strip =
        (Rect){area.x + AXIS_WIDTH, area.y + 1, area.width - AXIS_WIDTH - 1, CLAMP(area.height / 4, 2, 10)};
    int above = 1 + view->strip.height + 2;
    table_place(&view->table, (Rect){area.x, area.y + above, area.width, area.height - above});
}

/* Opens on the timeline's iteration once the user has moved to one, and otherwise on the slowest. */
static void enter(void *state, Position position) {
    IterationsView *view = state;
    const StoredEvent *event = position.selection;
    Scope own;
    bool has_own = event && (profile_label(view->profile, event->label)->flags & FLAG_ITERATION
                                 ? profile_scope(view->profile, SCOPE_ITERATION, event->iteration, &own)
                                 : main_iteration(view->profile, event->iteration, &own));
    if (has_own && own.id != view->entered_on &&
        show_series(view, own.owner, process_of(view, &own), (size_t)own.number - 1))
        view->entered_on = own.id;
    else if (!view->series.laps.count)
        show_loop(view, view->series.loop);
}

/* The nearest in length that is shorter, or longer. Ties go by order. */
static size_t neighbour_by_length(const IterationsView *view, int direction) {
    const Lap *laps = view->series.laps.items;
    size_t from = view->selected, best = from;
    for (size_t lap = 0; lap < view->series.laps.count; lap++) {
        int side = laps[lap].ns != laps[from].ns ? COMPARE(laps[lap].ns, laps[from].ns) : COMPARE(lap, from);
        int beyond =
            laps[lap].ns != laps[best].ns ? COMPARE(laps[lap].ns, laps[best].ns) : COMPARE(lap, best);
        if (side == direction && (best == from || beyond != direction))
            best = lap;
    }
    return best;
}

static Reply next_series(IterationsView *view, bool of_loops) {
    uint32_t count = (uint32_t)(of_loops ? view->catalog->loops.count : view->catalog->processes.count);
    uint32_t from = of_loops ? view->series.loop : view->series.process;
    for (uint32_t step = 1; step < count; step++) {
        uint32_t next = (from + step) % count;
        if (of_loops ? show_loop(view, next) : show_series(view, view->series.loop, next, view->selected))
            return reply_message(NULL);
    }
    return reply_message(of_loops ? "There is no other loop" : "No other process runs this loop");
}

static Reply show_in_timeline(const IterationsView *view, bool whole) {
    size_t row = table_selected(&view->table);
    if (whole || row == NO_ROW)
        return (Reply){REPLY_SHOW_RANGE, .range = {view->iteration.start, view->iteration.end}};
    const IterationPart *part = &view->parts.items[row];
    int which = !part->calls[0];
    return (Reply){REPLY_SHOW_RANGE, which ? "Only the median iteration has this. Esc goes back" : NULL,
                   .range = {part->start[which], part->end[which]}};
}

static Reply act(void *state, Action action, Key key) {
    IterationsView *view = state;
    size_t count = view->series.laps.count;
    if (action == ACTION_BACK)
        return (Reply){.kind = REPLY_BACK};
    if (!count)
        return reply_message(NULL);
    if (action == ACTION_OPEN || action == ACTION_SHOW_IN_TIMELINE)
        return show_in_timeline(view, action == ACTION_SHOW_IN_TIMELINE);
    if (action == ACTION_GROUP || action == ACTION_DEVICE)
        return next_series(view, action == ACTION_GROUP);
    StripScale scale = strip_scale(view);
    size_t bar = view->selected / scale.joined;
    if (action == ACTION_NEXT_ITERATION || action == ACTION_PREVIOUS_ITERATION)
        select_lap(view, (view->selected + (action == ACTION_NEXT_ITERATION ? 1 : count - 1)) % count);
    else if (action == ACTION_LEFT || action == ACTION_RIGHT)
        select_lap(view,
                   strip_lap(view, action == ACTION_LEFT ? bar - (bar > 0) : MIN(bar + 1, scale.bars - 1)));
    else if (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH)
        select_lap(view, neighbour_by_length(view, action == ACTION_NEXT_MATCH ? -1 : 1));
    else if (action == ACTION_FIT)
        select_lap(view, view->series.slowest);
    else if (action == ACTION_CLICK && rect_contains(view->strip, key.x, key.y))
        select_lap(view,
                   strip_lap(view, MIN((size_t)((key.x - view->strip.x) / scale.width), scale.bars - 1)));
    else
        table_act(&view->table, action, key);
    return reply_message(NULL);
}

static Facts details(void *state) {
    const IterationsView *view = state;
    Facts facts = {0};
    size_t row = table_selected(&view->table);
    if (row == NO_ROW)
        return facts;
    const IterationPart *part = &view->parts.items[row];
    Buffer cause = {0};
    describe_iteration_part(&cause, view->profile, &part->key);
    facts_add(&facts, "cause", "%s", buffer_text(&cause));
    array_free(&cause);
    facts_add(&facts, "where", "%s", where_names[part->key.where]);
    for (int which = 0; which < 2; which++)
        facts_add(&facts, which ? "median one" : "this one", "%s in %s, the longest %s",
                  format_duration(part->ns[which]).text, format_count(part->calls[which]).text,
                  format_duration(part->end[which] - part->start[which]).text);
    return facts;
}

static void draw(void *state, Canvas *canvas) {
    iterations_draw(state, canvas);
}

static const char *hint(const void *state, Action action, const char *usual) {
    const IterationsView *view = state;
    if (!view->series.laps.count)
        return action == ACTION_BACK ? usual : NULL;
    if (action == ACTION_GROUP && view->catalog->loops.count < 2)
        return NULL;
    return action_is_sideways(action)                     ? "iteration"
           : action == ACTION_UP || action == ACTION_DOWN ? "cause"
                                                          : usual;
}

const View iterations_view = {
    .title = "Iterations",
    .create = create,
    .destroy = destroy,
    .place = place,
    .enter = enter,
    .act = act,
    .details = details,
    .draw = draw,
    .hint = hint,
};
