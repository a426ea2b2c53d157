/* The event loop: read every pending key, draw one frame, then sleep until the next key. */
#include "run.h"

#include "app.h"
#include "base/progress.h"
#include "terminal.h"

enum { PATIENCE_NS = 150000000 };

typedef struct {
    App app;
    int64_t busy_since;
    ARRAY(Key) typed_ahead; /* during long work */
    size_t next_typed;
} Session;

/* Other keys wait their turn, but those typed before a cancellation would only start more work. */
static bool watch_work(void *context, const char *activity, int percent) {
    Session *session = context;
    if (monotonic_ns() - session->busy_since < PATIENCE_NS)
        return false;
    session->busy_since = monotonic_ns();
    app_draw_busy(&session->app, activity, percent);
    terminal_show(&app_top(&session->app)->shown);
    for (Key key; terminal_read(&key, false);) {
        bool cancels = key.code == INPUT_ESCAPE || key.code == INPUT_INTERRUPT;
        for (size_t i = session->next_typed; cancels && i < session->typed_ahead.count; i++)
            if (session->typed_ahead.items[i].code != INPUT_RESIZE)
                session->typed_ahead.items[i].code = 0;
        if (key.code != INPUT_ESCAPE)
            array_push(&session->typed_ahead, key);
        if (cancels)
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

static bool open_session(Session *session, Theme *theme, Key *size, Error *error) {
    if (!terminal_open(theme, size, error))
        return false;
    *session = (Session){.busy_since = monotonic_ns()};
    progress_watch(watch_work, session);
    return true;
}

static void run_session(Session *session, const UiOptions *options) {
    App *app = &session->app;
    app->mouse = !options->no_mouse;
    bool mouse_on = false;
    while (!app->quit && !(app->profile && profile_failure(app->profile))) {
        if (mouse_on != app_top(app)->mouse)
            terminal_use_mouse(mouse_on = !mouse_on);
        session->busy_since = monotonic_ns();
        app_draw(app);
        terminal_show(&app_top(app)->shown);
        Key key;
        for (bool wait = true; !app->quit && next_key(session, &key, wait); wait = false) {
            session->busy_since = monotonic_ns();
            app_press(app, key);
        }
    }
    progress_watch(NULL, NULL);
    terminal_close();
    app_free(app);
    array_free(&session->typed_ahead);
}

bool ui_run(Profile *profile, const UiOptions *options, Error *error) {
    Theme theme = {.ascii = options->ascii};
    Key size;
    Session session;
    if (!open_session(&session, &theme, &size, error))
        return false;
    app_init(&session.app, profile, options->title, theme, size.x, size.y);
    run_session(&session, options);
    profile_on_progress(profile, NULL, NULL);
    return !profile_failure(profile) || error_set(error, "%s", profile_failure(profile));
}

bool run_page(ViewKind view, void *page, const UiOptions *options, Error *error) {
    Theme theme = {.ascii = options->ascii};
    Key size;
    Session session;
    if (!open_session(&session, &theme, &size, error)) {
        views[view]->destroy(page);
        return false;
    }
    app_init_page(&session.app, view, page, options->title, theme, size.x, size.y);
    run_session(&session, options);
    return true;
}
