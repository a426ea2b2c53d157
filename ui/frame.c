/* Draws a frame: the title line, the current view or overlay, and the hint line. */
#include "app.h"
#include "base/text.h"
#include "base/units.h"
#include "widgets/file_name.h"

#include <string.h>

enum { NARROWEST = 40, SHORTEST = 12, WIDE_TABS = 110 };

/* Narrow screens shorten the tabs that are not selected, to leave room for warnings and the file's name. */
static void draw_tabs(App *app, Pen *pen) {
    for (ViewKind view = 0; view < TAB_COUNT; view++) {
        bool selected = view == app->view;
        pen_printf(pen, selected ? ROLE_SELECTED : ROLE_DIM, " %d %s ", view + 1,
                   selected || pen->end >= WIDE_TABS ? views[view]->title : views[view]->short_title);
        app->tab_ends[view] = pen->x;
    }
    RankTotals ranks = catalog_ranks(profile_catalog(app->profile));
    if (ranks.count > 1 && app->view < TAB_COUNT)
        pen_write(pen, ROLE_DIM, " R Ranks ");
    array_free(&ranks);
}

/* Counts kinds, as their list does. The word goes before the file's name does. */
static void draw_anomaly_count(const Catalog *catalog, Pen *pen, int name_width) {
    int64_t count = (int64_t)catalog->anomalies.count;
    if (!count)
        return;
    pen_printf(pen, ROLE_DIM, "! %s ", format_count(count).text);
    const char *word = count == 1 ? "anomaly  " : "anomalies  ";
    pen_write(pen, ROLE_DIM, text_width(word) + name_width <= pen->end - pen->x ? word : " ");
}

static void draw_title(App *app, Canvas *canvas) {
    Pen pen = {canvas, 0, 0, canvas->width - 1};
    if (app->profile)
        draw_tabs(app, &pen);
    if (app->view >= TAB_COUNT)
        pen_printf(&pen, ROLE_SELECTED, " %s ", views[app->view]->title);
    pen.x++;
    if (!app->profile) {
        pen_column(&pen, ROLE_TEXT, -MAX(pen.end - pen.x, 0), app->title);
        return;
    }
    const Catalog *catalog = profile_catalog(app->profile);
    if (catalog->run.synthetic)
        pen_write(&pen, ROLE_WARNING, "SYNTHETIC ");
    if (!catalog->run.complete)
        pen_write(&pen, ROLE_WARNING, "incomplete ");
    const char *name = base_name(app->title);
    Buffer shown = {0};
    append_file_name(&shown, name, 0);
    draw_anomaly_count(catalog, &pen, text_width(buffer_text(&shown)));

    const StringId extras[] = {catalog->devices.count ? catalog->devices.items[0].name : 0,
                               catalog->run.command};
    for (size_t i = 0; i < LENGTH(extras); i++) {
        const char *extra = profile_string(app->profile, extras[i]);
        if (*extra && text_width(name) + 3 + text_width(extra) <= pen.end - pen.x) {
            pen_write_right(&pen, ROLE_DIM, extra);
            pen_write_right(&pen, ROLE_DIM, " · ");
        }
    }
    shown.count = 0;
    append_file_name(&shown, name, pen.end - pen.x);
    pen.x = MAX(pen.x, pen.end - text_width(buffer_text(&shown)));
    pen_write(&pen, ROLE_TEXT, buffer_text(&shown));
    array_free(&shown);
}

/* NULL if the key has none, or would do nothing now. */
static const char *hint_of(const App *app, const Binding *binding) {
    if (!binding->hint || !binding_applies(binding, app->view))
        return NULL;
    if (binding->action == ACTION_ITERATIONS &&
        (app->view == VIEW_ITERATIONS || !profile_catalog(app->profile)->loops.count))
        return NULL;
    return binding->action >= ACTION_TIMELINE
               ? binding->hint
               : views[app->view]->hint(app->states[app->view], binding->action, binding->hint);
}

/* Gathers the keys that share a hint, and returns the first binding after them. */
static const Binding *gather_hint(const App *app, const Binding *first, const char *hint, Buffer *keys) {
    const Binding *binding = first;
    keys->count = 0;
    for (const char *own; (own = hint_of(app, binding)) && !strcmp(own, hint); binding++) {
        buffer_append(keys, "/", binding > first && binding->keys[0] < INPUT_LEFT);
        append_key_name(keys, binding->keys[0]);
    }
    return binding;
}

/* As many as fit, but always the way to help and out. */
static void draw_hints(const App *app, Pen *pen) {
    const int reserved = text_width("? help  q quit");
    Buffer keys = {0};
    bool full = false;
    for (const Binding *binding = bindings, *next; binding->action; binding = next) {
        next = binding + 1;
        const char *hint = hint_of(app, binding);
        if (!hint)
            continue;
        next = gather_hint(app, binding, hint, &keys);
        full |= text_width(buffer_text(&keys)) + text_width(hint) + 3 + reserved > pen->end - pen->x;
        if (!full || binding->action >= ACTION_HELP) {
            pen_write(pen, ROLE_ACCENT, buffer_text(&keys));
            pen_printf(pen, ROLE_DIM, " %s", hint);
            pen->x += 2;
        }
    }
    array_free(&keys);
}

static void draw_last_line(App *app, Canvas *canvas) {
    Pen pen = {canvas, 1, canvas->height - 1, canvas->width};
    if (app->prompt.purpose)
        prompt_draw(&app->prompt, &pen);
    else if (app->pager.title)
        pen_write(&pen, ROLE_DIM, "↑↓ scroll  Esc close");
    else if (app->message)
        pen_write(&pen, ROLE_WARNING, app->message);
    else
        draw_hints(app, &pen);
}

static void draw_frame(App *app, Canvas *canvas) {
    canvas_fill(canvas, (Rect){0, 0, canvas->width, canvas->height}, ' ',
                theme_text(&canvas->theme, ROLE_TEXT));
    if (canvas->width < NARROWEST || canvas->height < SHORTEST) {
        pen_printf(&(Pen){canvas, 0, 0, canvas->width}, ROLE_TEXT, "Too small: needs %dx%d. q quits",
                   NARROWEST, SHORTEST);
        return;
    }
    draw_title(app, canvas);
    if (app->pager.title)
        pager_draw(&app->pager, canvas, app_view_area(app));
    else
        views[app->view]->draw(app->states[app->view], canvas);
    draw_last_line(app, canvas);
}

void app_draw(App *app) {
    app = app_top(app);
    draw_frame(app, &app->drawing);
    /* Only a filter makes drawing slow enough to interrupt. */
    while (app_end_work(app) && app->view == VIEW_TIMELINE) {
        views[VIEW_TIMELINE]->accept(app->states[VIEW_TIMELINE], ACTION_FILTER, "");
        app->message = "Cancelled, and the filter is cleared";
        draw_frame(app, &app->drawing);
    }
    Canvas finished = app->drawing;
    app->drawing = app->shown;
    app->shown = finished;
}

void app_draw_busy(App *app, const char *activity, int percent) {
    app = app_top(app);
    Pen pen = {&app->shown, 0, app->shown.height - 1, app->shown.width};
    pen_printf(&pen, ROLE_WARNING, " %c Working: %s", "|/-\\"[app->busy_frames++ % 4], activity);
    if (percent >= 0)
        pen_printf(&pen, ROLE_TEXT, " %d%%", percent);
    pen_write(&pen, ROLE_ACCENT, "  Esc");
    pen_column(&pen, ROLE_DIM, app->shown.width, " cancels");
}
