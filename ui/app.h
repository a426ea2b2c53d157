/* The whole interface as a state machine: keys go in, frames come out. It needs no terminal. */
#pragma once

#include "view.h"
#include "widgets/pager.h"
#include "widgets/prompt.h"

/* One screen: the views of a profile, or a page. */
typedef struct App {
    Profile *profile; /* NULL for a page */
    const char *title;
    Canvas shown, drawing; /* the last whole frame, and the one being made */
    void *states[VIEW_COUNT];
    ViewKind view, came_from; /* Esc leads from one to the other, if they differ */
    int tab_ends[TAB_COUNT];
    struct App *above; /* a screen that this one opened, which gets the keys until it is left */
    bool is_above;
    Pager pager;
    Prompt prompt;
    const char *message; /* replaces the hints until the next key */
    Error failure;       /* of the screen that was above */
    unsigned busy_frames;
    bool mouse, quit;
} App;

void app_init(App *app, Profile *profile, const char *title, Theme theme, int width, int height);
/* Takes over `page`, the state of that view. */
void app_init_page(App *app, ViewKind view, void *page, const char *title, Theme theme, int width,
                   int height);
void app_free(App *app);
void app_press(App *app, Key key);

/* Both leave the frame in the top screen's `shown`. The second makes no query, so it is safe during one. */
void app_draw(App *app);
void app_draw_busy(App *app, const char *activity, int percent);
/* Whether the work since the last call was cancelled. Scans work again afterwards. */
bool app_end_work(App *app);

static inline App *app_top(App *app) {
    while (app->above)
        app = app->above;
    return app;
}

/* The area of a view: all but the first and last lines. */
static inline Rect app_view_area(const App *app) {
    return (Rect){0, 1, app->shown.width, MAX(app->shown.height - 2, 0)};
}
