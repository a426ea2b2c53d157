/* The dashboard as the app sees it. */
#include "view.h"
#include "views/dashboard.h"

static void *create(Profile *profile, Rect area) {
    Dashboard *dashboard = memory_new(1, sizeof *dashboard);
    dashboard_init(dashboard, profile);
    dashboard_place(dashboard, area);
    return dashboard;
}

static void destroy(void *dashboard) {
    dashboard_free(dashboard);
    free(dashboard);
}

static void place(void *dashboard, Rect area) {
    dashboard_place(dashboard, area);
}

/* It keeps its place unless the timeline has moved on. */
static void enter(void *dashboard, Position position) {
    if (!dashboard_was_opened_on(dashboard, position.selection, position.mark))
        dashboard_open(dashboard, position.selection, position.mark);
}

static Reply act(void *state, Action action, Key key) {
    Dashboard *dashboard = state;
    if (action == ACTION_SHOW_IN_TIMELINE || (action == ACTION_OPEN && !dashboard_can_drill(dashboard)))
        return dashboard_shows_engine(dashboard)
                   ? reply_message("These layers have no timestamps, so they are not in the timeline")
                   : (Reply){REPLY_SHOW_EVENT, .place = dashboard_selected_place(dashboard)};
    if (action == ACTION_BACK && !dashboard->depth)
        return (Reply){.kind = REPLY_BACK};
    return reply_message(dashboard_act(dashboard, action, key));
}

static Facts details(void *dashboard) {
    return dashboard_facts(dashboard);
}

static void draw(void *dashboard, Canvas *canvas) {
    dashboard_draw(dashboard, canvas);
}

static const char *hint(const void *state, Action action, const char *usual) {
    const Dashboard *dashboard = state;
    const Catalog *catalog = dashboard->catalog;
    bool has_events = !dashboard_shows_engine(dashboard);
    switch (action) {
    case ACTION_OPEN:
        return dashboard_can_drill(dashboard) ? usual : has_events ? "show in timeline" : NULL;
    case ACTION_BACK:
        return dashboard->depth ? usual : NULL;
    case ACTION_SHOW_IN_TIMELINE:
        return has_events && dashboard_can_drill(dashboard) ? usual : NULL;
    case ACTION_DEVICE:
        return has_events && dashboard->summary.totals.operations.count ? usual : NULL;
    case ACTION_SCOPE:
        return catalog->networks.count || catalog->loops.count || dashboard->mark.end ? usual : NULL;
    case ACTION_NEXT_PREDICT:
        return catalog->networks.count ? usual : NULL;
    case ACTION_NEXT_ITERATION:
        return catalog->loops.count ? usual : NULL;
    default:
        return usual;
    }
}

const View dashboard_view = {
    .title = "Dashboard",
    .short_title = "Dash",
    .create = create,
    .destroy = destroy,
    .place = place,
    .enter = enter,
    .act = act,
    .details = details,
    .draw = draw,
    .hint = hint,
};
