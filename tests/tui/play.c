/* Drives the interface with no terminal.
 *
 *   play FILE STEP...   carries out the steps, then prints the screen
 *   play --keys         prints docs/keys.md
 *
 * A step is a key as the help names it, or one of: size=WxH, click=X,Y, type=TEXT, ascii, mono, colours=8,
 * random=N (that many seeded keys, clicks and resizes, some of them cancelled; prints the views visited),
 * styles (also print a letter for each cell's style), cancel=N (as Esc would, at the Nth report of progress
 * from here on; prints that line).
 */
#include "app.h"
#include "base/progress.h"
#include "base/text.h"
#include "random_keys.h"
#include "views/browser.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

static void print_key_table(const char *title, ViewKind view, bool shared) {
    printf("\n## %s\n\n| Keys | Action |\n|---|---|\n", title);
    for (const Binding *binding = bindings; binding->action; binding++) {
        Buffer keys = {0};
        append_key_names(&keys, binding, "` `");
        if (binding_applies(binding, view) && binding_is_shared(binding) == shared)
            printf("| `%s` | %s |\n", buffer_text(&keys), binding->help);
        array_free(&keys);
    }
}

static void print_keys(void) {
    puts("# Keys\n\n`?` shows the same list for the current view.");
    print_key_table("Everywhere", VIEW_TIMELINE, true);
    for (ViewKind view = 0; view < VIEW_COUNT; view++)
        print_key_table(views[view]->title, view, false);
}

static uint32_t key_named(const char *name) {
    uint32_t found = 0;
    for (const Binding *binding = bindings; binding->action; binding++) {
        for (size_t i = 0; i < LENGTH(binding->keys) && binding->keys[i]; i++) {
            Buffer text = {0};
            append_key_name(&text, binding->keys[i]);
            found = strcmp(buffer_text(&text), name) ? found : binding->keys[i];
            array_free(&text);
        }
    }
    return found;
}

static void press(App *app, Key key) {
    app_press(app, key);
    app_draw(app);
}

static Key key_with_point(uint32_t code, const char *text) {
    char *rest;
    int x = (int)strtol(text, &rest, 10);
    return (Key){code, x, (int)strtol(rest + 1, NULL, 10)};
}

static long reports_until_cancel;

/* Work is cancelled only at its first report: how many more an import makes depends on its speed. */
static void press_at_random(App *app, long count) {
    enum { KEYS_PER_CANCEL = 4 };
    unsigned seed = (unsigned)count;
    bool visited[VIEW_COUNT] = {0};
    for (long i = 0; i < count; i++) {
        reports_until_cancel = i % KEYS_PER_CANCEL == 0;
        press(app, random_key(app_top(app), &seed));
        visited[app_top(app)->view] = true;
    }
    for (ViewKind view = 0; view < VIEW_COUNT; view++)
        if (visited[view])
            printf("visited %s\n", views[view]->title);
}

static bool watch_work(void *app, const char *activity, int percent) {
    if (!reports_until_cancel || --reports_until_cancel)
        return false;
    app_draw_busy(app, activity, percent);
    const Canvas *shown = &app_top(app)->shown;
    for (int x = 0; x < shown->width; x++)
        putchar((int)shown->cells[(shown->height - 1) * shown->width + x].character);
    putchar('\n');
    return true;
}

static bool take_step(App *app, const char *step) {
    const char *value;
    Theme theme = app->shown.theme;
    theme.ascii |= !strcmp(step, "ascii");
    theme.palette = !strcmp(step, "mono")        ? PALETTE_MONO
                    : !strcmp(step, "colours=8") ? PALETTE_8
                                                 : theme.palette;
    if (theme.ascii != app->shown.theme.ascii || theme.palette != app->shown.theme.palette)
        app->shown.theme = app->drawing.theme = theme;
    else if ((value = text_after(step, "size=")))
        press(app, key_with_point(INPUT_RESIZE, value));
    else if ((value = text_after(step, "click=")))
        press(app, key_with_point(INPUT_CLICK, value));
    else if ((value = text_after(step, "random=")))
        press_at_random(app, strtol(value, NULL, 10));
    else if ((value = text_after(step, "cancel=")))
        reports_until_cancel = strtol(value, NULL, 10);
    else if ((value = text_after(step, "type=")))
        while (*value)
            press(app, (Key){.code = utf8_next(&value)});
    else if (key_named(step))
        press(app, (Key){.code = key_named(step)});
    else
        return !strcmp(step, "styles");
    return true;
}

static void print_screen(const Canvas *canvas, bool with_styles) {
    Buffer text = {0}, letters = {0};
    Pool styles = {0};
    for (int i = 0; i < canvas->width * canvas->height; i++) {
        const Cell *cell = &canvas->cells[i];
        if (cell->character)
            utf8_append(&text, cell->character);
        if (cell->combining)
            utf8_append(&text, cell->combining);
        array_push(&letters, (char)('0' + pool_intern(&styles, &cell->style, sizeof cell->style)));
        buffer_append(&text, "\n", (i + 1) % canvas->width == 0);
        buffer_append(&letters, "\n", (i + 1) % canvas->width == 0);
    }
    for (uint32_t id = 0; id < pool_count(&styles); id++) {
        const Style *style = pool_get(&styles, id);
        buffer_printf(&letters, "%c: %d on %d%s%s%s\n", '0' + id, style->foreground, style->background,
                      style->attributes & STYLE_BOLD ? " bold" : "",
                      style->attributes & STYLE_UNDERLINE ? " underline" : "",
                      style->attributes & STYLE_REVERSE ? " reverse" : "");
    }
    printf("%s%s", buffer_text(&text), with_styles ? buffer_text(&letters) : "");
    array_free(&text);
    array_free(&letters);
    pool_free(&styles);
}

int main(int argc, char **argv) {
    if (argc == 2 && !strcmp(argv[1], "--keys")) {
        print_keys();
        return 0;
    }
    Error error = {"usage: play FILE STEP..."};
    bool browsing = argc > 1 && is_plain_folder(argv[1]);
    Browser *browser = browsing ? browser_new(argv[1], NULL, &error) : NULL;
    Profile *profile = argc < 2 || browsing ? NULL : profile_open(argv[1], NULL, &error);
    if (!profile && !browser) {
        tell_user("%s", error.message);
        return 1;
    }
    setlocale(LC_CTYPE, "C.UTF-8");
    const char *first_size = argc > 2 ? text_after(argv[2], "size=") : NULL;
    Key size = key_with_point(INPUT_RESIZE, first_size ? first_size : "80x24");
    App app;
    if (browser)
        app_init_page(&app, VIEW_BROWSER, browser, "", (Theme){PALETTE_256, false}, size.x, size.y);
    else
        app_init(&app, profile, argv[1], (Theme){PALETTE_256, false}, size.x, size.y);
    progress_watch(watch_work, &app);
    int step = 2;
    for (app_draw(&app); step < argc && take_step(&app, argv[step]);)
        step++;
    app_draw(&app);
    print_screen(&app_top(&app)->shown, !strcmp(argv[argc - 1], "styles"));
    const char *failure = step < argc ? "unknown step" : profile ? profile_failure(profile) : NULL;
    if (failure)
        tell_user("%s", failure);
    app_free(&app);
    profile_close(profile);
    return failure != NULL;
}
