#include "views/statistics.h"

static TimeRange range_of(const StatisticsView *view, bool in_mark) {
    return in_mark ? view->mark : (TimeRange){0, LONGEST_PROFILE_NS};
}

/* Changes nothing if it is interrupted. */
static void load(StatisticsView *view, StatisticGroup group, bool in_mark) {
    TimeRange range = range_of(view, in_mark);
    StatisticArray rows = profile_statistics(view->profile, group, range.start, range.end);
    if (profile_interrupted(view->profile)) {
        array_free(&rows);
        return;
    }
    array_free(&view->rows);
    view->rows = rows;
    view->group = group;
    view->in_mark = in_mark;
    view->loaded = true;
    view->listing = false;
    statistics_show_rows(view);
}

static void *create(Profile *profile, Rect area) {
    StatisticsView *view = memory_new(1, sizeof *view);
    view->profile = profile;
    view->area = area;
    view->group = profile_catalog(profile)->devices.count ? GROUP_KERNELS : GROUP_RANGES;
    return view;
}

static void destroy(void *state) {
    StatisticsView *view = state;
    array_free(&view->rows);
    array_free(&view->unfolded);
    array_free(&view->expanded);
    array_free(&view->instances);
    table_free(&view->table);
    table_free(&view->instance_table);
    free(view);
}

static void place(void *state, Rect area) {
    StatisticsView *view = state;
    int pane = area.height < 14 ? 0 : CLAMP(area.height / 4, 6, 10);
    view->area = area;
    view->table_area = (Rect){area.x, area.y + 1, area.width, area.height - 1 - pane};
    view->pane = (Rect){area.x, area.y + area.height - pane, area.width, pane};
    table_place(&view->table, view->table_area);
    table_place(&view->instance_table, view->table_area);
}

static void enter(void *state, Position position) {
    StatisticsView *view = state;
    TimeRange mark = position.mark.end > position.mark.start ? position.mark : (TimeRange){0};
    if (view->loaded && mark.start == view->mark.start && mark.end == view->mark.end)
        return;
    view->mark = mark;
    load(view, view->group, mark.end > mark.start);
}

static void show_group(StatisticsView *view, int group) {
    load(view, (group + GROUP_COUNT) % GROUP_COUNT, view->in_mark);
}

static Reply list_instances(StatisticsView *view) {
    const Statistic *row = statistics_selected(view);
    if (row->calls == 1)
        return (Reply){REPLY_SHOW_EVENT, .place = row->longest};
    TimeRange range = range_of(view, view->in_mark);
    array_free(&view->instances);
    view->instances = profile_instances(view->profile, &view->rows, (size_t)(row - view->rows.items),
                                        range.start, range.end);
    if (!profile_interrupted(view->profile))
        statistics_show_instances(view);
    return reply_message(NULL);
}

static Reply act_on_instances(StatisticsView *view, Action action, Key key) {
    size_t row = table_selected(&view->instance_table);
    if (action == ACTION_BACK)
        view->listing = false;
    else if ((action == ACTION_OPEN || action == ACTION_SHOW_IN_TIMELINE) && row != NO_ROW)
        return (Reply){REPLY_SHOW_EVENT, .place = view->instances.items[row].place};
    else
        table_act(&view->instance_table, action, key);
    return reply_message(NULL);
}

static void act_on_table(StatisticsView *view, Action action, Key key) {
    int column = view->table.sort_column;
    bool reversed = view->table.reversed;
    const Statistic *row = statistics_selected(view);
    table_act(&view->table, action, key);
    if (view->group != GROUP_TREE)
        return;
    if (action == ACTION_FOLD && row)
        view->expanded.items[row - view->rows.items] ^= true;
    if (action == ACTION_FOLD || column != view->table.sort_column || reversed != view->table.reversed)
        statistics_arrange_tree(view);
}

static const char *accept_filter(void *state, Action purpose, const char *text) {
    StatisticsView *view = state;
    (void)purpose;
    view->listing = false;
    table_set_filter(&view->table, text);
    if (view->group == GROUP_TREE)
        statistics_arrange_tree(view);
    return NULL;
}

static Reply act(void *state, Action action, Key key) {
    StatisticsView *view = state;
    const Statistic *row = statistics_selected(view);
    if (action == ACTION_LEFT || action == ACTION_RIGHT) {
        show_group(view, (int)view->group + (action == ACTION_LEFT ? -1 : 1));
    } else if (action == ACTION_CLICK && key.y == view->area.y) {
        int group = 0;
        while (group < GROUP_COUNT && key.x >= view->tab_ends[group])
            group++;
        if (group < GROUP_COUNT)
            show_group(view, group);
    } else if (action == ACTION_WHOLE_RUN) {
        if (view->mark.end <= view->mark.start)
            return reply_message("This is the whole run. For a part, mark it in the timeline with m");
        load(view, view->group, !view->in_mark);
    } else if (action == ACTION_FILTER) {
        return (Reply){REPLY_PROMPT, .label = "Filter", .example = "part of a name"};
    } else if (view->listing) {
        return act_on_instances(view, action, key);
    } else if (action == ACTION_BACK) {
        if (!view->table.filter.count)
            return (Reply){.kind = REPLY_BACK};
        accept_filter(view, ACTION_FILTER, "");
    } else if (action == ACTION_OPEN && row) {
        return list_instances(view);
    } else if (action == ACTION_SHOW_IN_TIMELINE && row) {
        return (Reply){REPLY_SHOW_EVENT, .place = row->longest};
    } else {
        act_on_table(view, action, key);
    }
    return reply_message(NULL);
}

static Facts details(void *state) {
    return statistics_facts(state);
}

static void draw(void *state, Canvas *canvas) {
    statistics_draw(state, canvas);
}

static const char *hint(const void *state, Action action, const char *usual) {
    const StatisticsView *view = state;
    if (action_is_sideways(action))
        return "table";
    if (action == ACTION_WHOLE_RUN)
        return view->in_mark ? usual : view->mark.end ? "marked range" : NULL;
    if (!view->rows.count || (action == ACTION_FOLD && (view->group != GROUP_TREE || view->listing)))
        return NULL;
    return action == ACTION_OPEN && view->listing ? "show in timeline" : usual;
}

const View statistics_view = {
    .title = "Statistics",
    .short_title = "Stats",
    .create = create,
    .destroy = destroy,
    .place = place,
    .enter = enter,
    .act = act,
    .accept = accept_filter,
    .details = details,
    .draw = draw,
    .hint = hint,
};
