/* The whole interface as a state machine: keys go in, frames come out. It needs no terminal. */
#pragma once

#include "views/dashboard.h"
#include "views/timeline.h"
#include "widgets/pager.h"
#include "widgets/prompt.h"

enum { TAB_WIDTH = 13 };

typedef struct {
    Profile *profile;
    const char *title;
    Canvas shown, drawing; /* the last whole frame, and the one being made */
    ViewKind view;
    Timeline timeline;
    Dashboard dashboard;
    bool came_from_dashboard; /* so Esc in the timeline goes back there */
    Pager pager;
    Prompt prompt;
    const char *message; /* replaces the hints until the next key */
    unsigned busy_frames;
    bool mouse, quit;
} App;

void app_init(App *app, Profile *profile, const char *title, Theme theme, int width, int height);
void app_free(App *app);
void app_press(App *app, Key key);

/* Both leave the frame in `shown`. The second makes no query, so it is safe during one. */
void app_draw(App *app);
void app_draw_busy(App *app);

/* The area of a view: all but the first and last lines. */
static inline Rect app_view_area(const App *app) {
    return (Rect){0, 1, app->shown.width, MAX(app->shown.height - 2, 0)};
}
