/* The event loop: read every pending key, draw one frame, then sleep until the next key. */
#include "run.h"

#include "app.h"
#include "base/progress.h"
#include "terminal.h"

#include <signal.h>

enum { PATIENCE_NS = 150000000 };

typedef struct {
    App app;
    int64_t busy_since;
    ARRAY(Key) typed_ahead; /* while a long query ran */
    size_t next_typed;
} Session;

static bool should_stop(void *context) {
    Session *session = context;
    if (monotonic_ns() - session->busy_since < PATIENCE_NS)
        return false;
    session->busy_since = monotonic_ns();
    app_draw_busy(&session->app);
    terminal_show(&app_top(&session->app)->shown);
    for (Key key; terminal_read(&key, false);) {
        if (key.code != INPUT_ESCAPE)
            array_push(&session->typed_ahead, key);
        if (key.code == INPUT_ESCAPE || key.code == INPUT_INTERRUPT)
            return true;
    }
    return false;
}

/* An import cannot be cancelled, only ended, and the keyboard sends no signals while we own it. */
static void show_import(void *context, const char *activity, int percent) {
    Session *session = context;
    Canvas *shown = &app_top(&session->app)->shown;
    Pen pen = {shown, 0, shown->height - 1, shown->width};
    pen_printf(&pen, ROLE_WARNING, " Working: %s", activity);
    if (percent >= 0)
        pen_printf(&pen, ROLE_WARNING, " %d%%", percent);
    pen_column(&pen, ROLE_DIM, shown->width, "  Ctrl-C quits");
    terminal_show(shown);
    for (Key key; terminal_read(&key, false); array_push(&session->typed_ahead, key))
        if (key.code == INPUT_INTERRUPT)
            raise(SIGINT);
}

static bool next_key(Session *session, Key *key, bool wait) {
    if (session->next_typed < session->typed_ahead.count) {
        *key = session->typed_ahead.items[session->next_typed++];
        return true;
    }
    session->next_typed = session->typed_ahead.count = 0;
    return terminal_read(key, wait);
}

static void watch_progress(Session *session) {
    Profile *profile = app_top(&session->app)->profile;
    if (profile)
        profile_on_progress(profile, should_stop, session);
    session->busy_since = monotonic_ns();
}

static void run_session(Session *session, const UiOptions *options) {
    App *app = &session->app;
    app->mouse = !options->no_mouse;
    bool mouse_on = false;
    progress_redirect(show_import, session);
    while (!app->quit && !(app->profile && profile_failure(app->profile))) {
        if (mouse_on != app_top(app)->mouse)
            terminal_use_mouse(mouse_on = !mouse_on);
        watch_progress(session);
        app_draw(app);
        terminal_show(&app_top(app)->shown);
        Key key;
        for (bool wait = true; !app->quit && next_key(session, &key, wait); wait = false) {
            watch_progress(session);
            app_press(app, key);
        }
    }
    progress_redirect(NULL, NULL);
    terminal_close();
    app_free(app);
    array_free(&session->typed_ahead);
}

bool ui_run(Profile *profile, const UiOptions *options, Error *error) {
    Theme theme = {.ascii = options->ascii};
    Key size;
    if (!terminal_open(&theme, &size, error))
        return false;
    Session session = {0};
    app_init(&session.app, profile, options->title, theme, size.x, size.y);
    run_session(&session, options);
    profile_on_progress(profile, NULL, NULL);
    return !profile_failure(profile) || error_set(error, "%s", profile_failure(profile));
}

bool run_page(ViewKind view, void *page, const UiOptions *options, Error *error) {
    Theme theme = {.ascii = options->ascii};
    Key size;
    if (!terminal_open(&theme, &size, error)) {
        views[view]->destroy(page);
        return false;
    }
    Session session = {0};
    app_init_page(&session.app, view, page, options->title, theme, size.x, size.y);
    run_session(&session, options);
    return true;
}
