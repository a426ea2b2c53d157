/* Routes keys to the current view, and carries out its replies. */
#include "app.h"

#include "base/progress.h"
#include "overlays.h"
#include "views/timeline_gaps.h"

static void resize(App *app, int width, int height) {
    canvas_resize(&app->shown, width, height);
    canvas_resize(&app->drawing, width, height);
    for (ViewKind view = 0; view < VIEW_COUNT; view++)
        if (app->states[view])
            views[view]->place(app->states[view], app_view_area(app));
}

void app_init_page(App *app, ViewKind view, void *page, const char *title, Theme theme, int width,
                   int height) {
    *app = (App){.title = title, .shown.theme = theme, .drawing.theme = theme, .mouse = true};
    app->view = app->came_from = view;
    app->states[view] = page;
    resize(app, width, height);
}

bool app_end_work(App *app) {
    bool cancelled = progress_cancelled();
    progress_end();
    return (app->profile && profile_take_interruption(app->profile)) || cancelled;
}

static void switch_view(App *app, ViewKind kind);

void app_init(App *app, Profile *profile, const char *title, Theme theme, int width, int height) {
    app_init_page(app, VIEW_TIMELINE, NULL, title, theme, width, height);
    app->profile = profile;
    profile_report_progress(profile);
    app->states[VIEW_TIMELINE] = views[VIEW_TIMELINE]->create(profile, app_view_area(app));
    if (profile_catalog(profile)->run.stated_layers)
        switch_view(app, VIEW_DASHBOARD);
    else if (profile_catalog(profile)->sampling.samples && !profile_catalog(profile)->run.events)
        switch_view(app, VIEW_HOTSPOTS);
    if (app_end_work(app))
        app->message = CANCELLED;
}

static void free_screen(App *app) {
    for (ViewKind view = 0; view < VIEW_COUNT; view++)
        if (app->states[view])
            views[view]->destroy(app->states[view]);
    pager_close(&app->pager);
    prompt_free(&app->prompt);
    canvas_free(&app->shown);
    canvas_free(&app->drawing);
}

static void close_top(App *app) {
    while (app->above->above)
        app = app->above;
    App *top = app->above;
    if (top->profile && profile_failure(top->profile)) {
        error_format(&app->failure, "%s", profile_failure(top->profile));
        app->message = app->failure.message;
    }
    app->mouse = top->mouse;
    app->above = NULL;
    free_screen(top);
    profile_close(top->profile);
    free(top);
}

void app_free(App *app) {
    while (app->above)
        close_top(app);
    free_screen(app);
}

static void open_above(App *app, const Reply *reply) {
    const Canvas *canvas = &app->shown;
    App *above = memory_new(1, sizeof *above);
    if (reply->kind == REPLY_OPEN_PROFILE)
        app_init(above, reply->profile, reply->title, canvas->theme, canvas->width, canvas->height);
    else
        app_init_page(above, reply->view, reply->page, reply->title, canvas->theme, canvas->width,
                      canvas->height);
    above->is_above = true;
    above->mouse = app->mouse;
    app->above = above;
}

static Position position_in(const Timeline *timeline) {
    return (Position){timeline->has_selection ? &timeline->selection : NULL, timeline->mark};
}

static void switch_view(App *app, ViewKind kind) {
    const View *view = views[kind];
    Position position = position_in(app->states[VIEW_TIMELINE]);
    if (!app->states[kind]) {
        app->states[kind] = view->create(app->profile, app_view_area(app));
        view->place(app->states[kind], app_view_area(app));
    }
    if (kind == app->view)
        return;
    if (view->enter && !profile_interrupted(app->profile))
        view->enter(app->states[kind], position);
    if (profile_interrupted(app->profile)) {
        view->destroy(app->states[kind]);
        app->states[kind] = NULL;
        app->came_from = app->came_from == kind ? app->view : app->came_from;
        return;
    }
    app->came_from = kind < TAB_COUNT ? kind : app->view;
    app->view = kind;
}

static void go_back(App *app) {
    if (app->came_from != app->view)
        app->view = app->came_from;
    else if (app->profile && app->view != VIEW_TIMELINE)
        app->view = app->came_from = VIEW_TIMELINE;
    else
        app->quit = app->is_above;
}

static void show_in_timeline(App *app, const Reply *reply) {
    Timeline *timeline = app->states[VIEW_TIMELINE];
    if (reply->kind == REPLY_SHOW_RANGE) {
        timeline_show_range(timeline, reply->range);
    } else if (reply->kind == REPLY_SHOW_INSTANCE) {
        timeline_show_instance(timeline, reply->place, reply->device, reply->range);
    } else if (!timeline_show(timeline, reply->place)) {
        app->message = "Nothing is selected";
        return;
    }
    app->came_from = app->view;
    app->view = VIEW_TIMELINE;
    app->message = reply->message ? reply->message : "Esc goes back";
}

static void act_in_view(App *app, Action action, Key key) {
    bool returning = action == ACTION_BACK && app->view == VIEW_TIMELINE && app->came_from != app->view;
    Reply reply =
        returning ? (Reply){.kind = REPLY_BACK} : views[app->view]->act(app->states[app->view], action, key);
    app->message = reply.message;
    switch (reply.kind) {
    case REPLY_STAY:
        break;
    case REPLY_BACK:
        if (returning)
            timeline_drop_shown_range(app->states[VIEW_TIMELINE]);
        go_back(app);
        break;
    case REPLY_PROMPT:
        prompt_open(&app->prompt, action, reply.label, reply.example);
        break;
    case REPLY_SHOW_EVENT:
    case REPLY_SHOW_RANGE:
    case REPLY_SHOW_INSTANCE:
        show_in_timeline(app, &reply);
        break;
    case REPLY_OPEN_VIEW:
        switch_view(app, reply.view);
        break;
    case REPLY_OPEN_PROFILE:
    case REPLY_OPEN_PAGE:
        open_above(app, &reply);
        break;
    }
}

static bool click_tab(App *app, Key key) {
    for (ViewKind view = 0; app->profile && key.code == INPUT_CLICK && key.y == 0 && view < TAB_COUNT;
         view++) {
        if (key.x < app->tab_ends[view]) {
            switch_view(app, view);
            return true;
        }
    }
    return false;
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
    case ACTION_FINDINGS:
    case ACTION_STATISTICS:
    case ACTION_HOTSPOTS:
    case ACTION_ITERATIONS:
    case ACTION_RANKS:
        switch_view(app, (ViewKind)(action - ACTION_TIMELINE));
        break;
    case ACTION_NEXT_VIEW:
        switch_view(app, app->view + 1 < TAB_COUNT ? app->view + 1 : VIEW_TIMELINE);
        break;
    default:
        if (!click_tab(app, key))
            act_in_view(app, action, key);
    }
}

static void press_on_screen(App *app, Key key) {
    app->message = NULL;
    if (app->prompt.purpose) {
        Action purpose = app->prompt.purpose;
        if (prompt_press(&app->prompt, key.code))
            app->message =
                views[app->view]->accept(app->states[app->view], purpose, buffer_text(&app->prompt.text));
    } else if (app->pager.title) {
        pager_act(&app->pager, action_for(VIEW_DASHBOARD, key.code), app_view_area(app));
    } else {
        act(app, action_for(app->view, key.code), key);
    }
    if (app_end_work(app))
        app->message = CANCELLED;
}

void app_press(App *app, Key key) {
    App *top = app_top(app);
    if (key.code == INPUT_RESIZE) {
        for (App *screen = app; screen; screen = screen->above)
            resize(screen, key.x, key.y);
    } else if (key.code == INPUT_HANG_UP || key.code == INPUT_INTERRUPT) {
        app->quit = true;
    } else if (key.code) {
        press_on_screen(top, key);
        if (top != app && (top->quit || (top->profile && profile_failure(top->profile))))
            close_top(app);
    }
}
