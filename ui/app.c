/* Routes keys, and carries out the actions that involve more than one view. */
#include "app.h"

#include "base/text.h"
#include "base/units.h"
#include "views/event_facts.h"

static void resize(App *app, int width, int height) {
    canvas_resize(&app->shown, width, height);
    canvas_resize(&app->drawing, width, height);
}

void app_init(App *app, Profile *profile, const char *title, Theme theme, int width, int height) {
    *app = (App){
        .profile = profile, .title = title, .shown.theme = theme, .drawing.theme = theme, .mouse = true};
    resize(app, width, height);
    timeline_init(&app->timeline, profile, app_view_area(app));
    dashboard_init(&app->dashboard, profile);
    dashboard_place(&app->dashboard, app_view_area(app));
}

void app_free(App *app) {
    timeline_free(&app->timeline);
    dashboard_free(&app->dashboard);
    pager_close(&app->pager);
    prompt_free(&app->prompt);
    canvas_free(&app->shown);
    canvas_free(&app->drawing);
}

static void list_keys(Facts *facts, const char *heading, unsigned views) {
    facts_add(facts, heading, "%s", "");
    for (const Binding *binding = bindings; binding->action; binding++) {
        if (binding->views != views)
            continue;
        Buffer keys = {0};
        append_key_names(&keys, binding, " ");
        facts_add(facts, buffer_text(&keys), "%s", binding->help);
        array_free(&keys);
    }
}

static void open_help(App *app) {
    Facts facts = {0};
    list_keys(&facts, app->view == VIEW_TIMELINE ? "Timeline" : "Dashboard", 1U << app->view);
    list_keys(&facts, "Everywhere", IN_ALL);
    pager_open(&app->pager, "Keys", facts);
}

static void open_anomalies(App *app) {
    Facts facts = {0};
    array_each (anomaly, &profile_catalog(app->profile)->anomalies) {
        const char *message = profile_string(app->profile, anomaly->message);
        const char *kind = profile_string(app->profile, anomaly->kind);
        if (anomaly->count > 1)
            facts_add(&facts, kind, "(%s) %s", format_count(anomaly->count).text, message);
        else
            facts_add(&facts, kind, "%s", message);
    }
    if (facts.count)
        pager_open(&app->pager, "Anomalies", facts);
    else
        app->message = "No anomalies: nothing was dropped or repaired";
}

static void open_details(App *app) {
    Facts facts = {0};
    if (app->view == VIEW_DASHBOARD)
        facts = dashboard_facts(&app->dashboard);
    else if (app->timeline.has_selection)
        facts = event_facts(app->profile, &app->timeline.selection);
    if (facts.count)
        pager_open(&app->pager, "Details", facts);
    else
        app->message = "Nothing is selected";
}

static void open_dashboard(App *app) {
    const Timeline *timeline = &app->timeline;
    dashboard_open(&app->dashboard, timeline->has_selection ? &timeline->selection : NULL, timeline->mark);
    app->view = VIEW_DASHBOARD;
}

/* Coming back to the dashboard keeps its place unless the timeline has moved on. */
static void switch_view(App *app, ViewKind view) {
    const Timeline *timeline = &app->timeline;
    bool moved = !dashboard_was_opened_on(
        &app->dashboard, timeline->has_selection ? &timeline->selection : NULL, timeline->mark);
    if (view == VIEW_DASHBOARD && app->view != view && moved)
        open_dashboard(app);
    app->view = view;
    app->came_from_dashboard = false;
}

static void show_in_timeline(App *app) {
    if (!timeline_show(&app->timeline, dashboard_selected_place(&app->dashboard))) {
        app->message = "Nothing is selected";
        return;
    }
    app->view = VIEW_TIMELINE;
    app->came_from_dashboard = true;
    app->message = "Esc goes back to the dashboard";
}

static void act_in_timeline(App *app, Action action, Key key) {
    if (action == ACTION_OPEN) {
        app->came_from_dashboard = false;
        open_dashboard(app);
    } else if (action == ACTION_BACK && app->came_from_dashboard) {
        app->came_from_dashboard = false;
        app->view = VIEW_DASHBOARD;
    } else if (action == ACTION_SEARCH || action == ACTION_FILTER) {
        prompt_open(&app->prompt, action, action == ACTION_SEARCH ? "Search" : "Filter");
    } else {
        app->message = timeline_act(&app->timeline, action, key);
    }
}

static void act_in_dashboard(App *app, Action action, Key key) {
    if (action == ACTION_SHOW_IN_TIMELINE || (action == ACTION_OPEN && !dashboard_can_drill(&app->dashboard)))
        show_in_timeline(app);
    else if (action == ACTION_BACK && !app->dashboard.depth)
        switch_view(app, VIEW_TIMELINE);
    else
        app->message = dashboard_act(&app->dashboard, action, key);
}

static void act(App *app, Action action, Key key) {
    switch (action) {
    case ACTION_QUIT:
        app->quit = true;
        break;
    case ACTION_HELP:
        open_help(app);
        break;
    case ACTION_ANOMALIES:
        open_anomalies(app);
        break;
    case ACTION_EXPAND:
        open_details(app);
        break;
    case ACTION_MOUSE:
        app->mouse = !app->mouse;
        app->message = app->mouse ? "The mouse is on" : "The mouse is off, so text can be copied";
        break;
    case ACTION_TIMELINE:
    case ACTION_DASHBOARD:
        switch_view(app, (ViewKind)(action - ACTION_TIMELINE));
        break;
    case ACTION_NEXT_VIEW:
        switch_view(app, (app->view + 1) % VIEW_COUNT);
        break;
    default:
        if (key.code == INPUT_CLICK && key.y == 0 && key.x < TAB_WIDTH * VIEW_COUNT)
            switch_view(app, key.x / TAB_WIDTH);
        else
            (app->view == VIEW_TIMELINE ? act_in_timeline : act_in_dashboard)(app, action, key);
    }
}

void app_press(App *app, Key key) {
    if (key.code == INPUT_RESIZE) {
        resize(app, key.x, key.y);
        timeline_place(&app->timeline, app_view_area(app));
        dashboard_place(&app->dashboard, app_view_area(app));
        return;
    }
    if (!key.code)
        return;
    app->message = NULL;
    if (key.code == INPUT_HANG_UP || key.code == INPUT_INTERRUPT) {
        app->quit = true;
    } else if (app->prompt.purpose) {
        Action purpose = app->prompt.purpose;
        if (prompt_press(&app->prompt, key.code))
            app->message = timeline_query(&app->timeline, purpose, buffer_text(&app->prompt.text));
    } else if (app->pager.title) {
        pager_act(&app->pager, action_for(VIEW_DASHBOARD, key.code), app_view_area(app));
    } else {
        act(app, action_for(app->view, key.code), key);
    }
    if (profile_take_interruption(app->profile))
        app->message = "Cancelled";
}
