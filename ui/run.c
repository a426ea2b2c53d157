/* The event loop: read every pending key, draw one frame, then sleep until the next key. */
#include "app.h"
#include "base/progress.h"
#include "dlperf/ui.h"
#include "terminal.h"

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
    terminal_show(&session->app.shown);
    for (Key key; terminal_read(&key, false);) {
        if (key.code != INPUT_ESCAPE)
            array_push(&session->typed_ahead, key);
        if (key.code == INPUT_ESCAPE || key.code == INPUT_INTERRUPT)
            return true;
    }
    return false;
}

static bool next_key(Session *session, Key *key, bool wait) {
    if (session->next_typed < session->typed_ahead.count) {
        *key = session->typed_ahead.items[session->next_typed++];
        return true;
    }
    session->next_typed = session->typed_ahead.count = 0;
    return terminal_read(key, wait);
}

static void run_session(Session *session) {
    App *app = &session->app;
    bool mouse_on = false;
    while (!app->quit && !profile_failure(app->profile)) {
        if (mouse_on != app->mouse)
            terminal_use_mouse(mouse_on = app->mouse);
        app_draw(app);
        terminal_show(&app->shown);
        Key key;
        for (bool wait = true; !app->quit && next_key(session, &key, wait); wait = false) {
            session->busy_since = monotonic_ns();
            app_press(app, key);
        }
    }
}

bool ui_run(Profile *profile, const UiOptions *options, Error *error) {
    Theme theme = {.ascii = options->ascii};
    Key size;
    if (!terminal_open(&theme, &size, error))
        return false;
    Session session = {.busy_since = monotonic_ns()};
    app_init(&session.app, profile, options->title, theme, size.x, size.y);
    session.app.mouse = !options->no_mouse;
    profile_on_progress(profile, should_stop, &session);
    run_session(&session);
    profile_on_progress(profile, NULL, NULL);
    terminal_close();
    app_free(&session.app);
    array_free(&session.typed_ahead);
    return !profile_failure(profile) || error_set(error, "%s", profile_failure(profile));
}
