#include "random_keys.h"

#include <uchar.h>

static int below(int limit, unsigned *seed) {
    return (rand_r(seed) >> 8) % MAX(limit, 1);
}

/* Mostly sizes that are drawn on, and often the tightest of those. */
static Key random_size(unsigned *seed) {
    static const Rect ranges[] = {
        {1, 1, 45, 14}, {40, 12, 4, 4}, {40, 12, 50, 16}, {40, 12, 50, 16}, {40, 12, 170, 45}};
    Rect range = ranges[below(LENGTH(ranges), seed)];
    int width = range.x + below(range.width, seed);
    return (Key){INPUT_RESIZE, width, range.y + below(range.height, seed)};
}

static uint32_t random_typing(unsigned *seed) {
    static const char32_t characters[] = U"aelmnrsu>.019 层\u0301\u202e";
    static const uint32_t controls[] = {INPUT_ENTER, INPUT_ENTER, INPUT_ENTER, INPUT_BACKSPACE, INPUT_ESCAPE};
    return below(2, seed) ? controls[below(LENGTH(controls), seed)]
                          : characters[below(LENGTH(characters) - 1, seed)];
}

/* The view's own keys come most often, and quitting seldom, so that deep states are reached. */
static uint32_t random_command(const App *app, unsigned *seed) {
    int count = 0;
    while (bindings[count].action)
        count++;
    for (;;) {
        const Binding *binding = &bindings[below(count, seed)];
        uint32_t code = binding->keys[below(LENGTH(binding->keys), seed)];
        Action action = action_for(app->view, code);
        bool leaves_folder = app->view == VIEW_BROWSER && action == ACTION_CALLER;
        bool is_rare = action == ACTION_NONE || action == ACTION_EXPAND || action >= ACTION_TIMELINE;
        if (code && code != INPUT_INTERRUPT && !leaves_folder && (!is_rare || !below(4, seed)))
            return code;
    }
}

Key random_key(const App *app, unsigned *seed) {
    if (!below(30, seed))
        return random_size(seed);
    Key key = {.code = app->prompt.purpose                  ? random_typing(seed)
                       : app->pager.title && below(2, seed) ? INPUT_ESCAPE
                       : !below(8, seed)                    ? INPUT_CLICK
                                                            : random_command(app, seed)};
    key.x = below(app->shown.width + 2, seed);
    key.y = below(app->shown.height + 2, seed);
    return key;
}
