#include "widgets/pager.h"

#include "base/text.h"

enum { MARGIN = 2, TITLE_LINES = 1 };

void pager_open(Pager *pager, const char *title, Facts facts) {
    pager_close(pager);
    *pager = (Pager){title, facts, 0};
}

void pager_close(Pager *pager) {
    facts_free(&pager->facts);
    pager->title = NULL;
}

/* Returns the number of lines. A NULL canvas only counts them. */
static int lay_out(const Pager *pager, Canvas *canvas, Rect area) {
    int key_width = 0, line = 0;
    array_each (fact, &pager->facts)
        key_width = MAX(key_width, MIN(text_width(fact->key), area.width / 3));
    int value_x = area.x + MARGIN + key_width + MARGIN, value_width = area.x + area.width - value_x - 1;
    array_each (fact, &pager->facts) {
        bool heading = !*fact->value;
        line += heading && line;
        const char *rest = fact->value;
        do {
            int y = area.y + TITLE_LINES + line++ - pager->top;
            Canvas *target = y >= area.y + TITLE_LINES && y < area.y + area.height ? canvas : NULL;
            if (target && rest == fact->value)
                pen_write(&(Pen){target, area.x + (heading ? 1 : MARGIN), y, value_x - 1},
                          heading ? ROLE_STRONG : ROLE_ACCENT, fact->key);
            rest = canvas_text_line(target, value_x, y, value_width, rest,
                                    (Style){DEFAULT_COLOUR, DEFAULT_COLOUR, 0});
        } while (*rest);
    }
    return line;
}

static int last_top(const Pager *pager, Rect area) {
    return MAX(lay_out(pager, NULL, area) - (area.height - TITLE_LINES), 0);
}

void pager_act(Pager *pager, Action action, Rect area) {
    int page = MAX(area.height - TITLE_LINES - 1, 1), last = last_top(pager, area);
    int step = action == ACTION_DOWN        ? 1
               : action == ACTION_UP        ? -1
               : action == ACTION_PAGE_DOWN ? page
               : action == ACTION_PAGE_UP   ? -page
               : action == ACTION_LAST      ? last + 1
               : action == ACTION_FIRST     ? -last - 1
                                            : 0;
    pager->top = CLAMP(pager->top + step, 0, last);
    if (!step)
        pager_close(pager);
}

void pager_draw(Pager *pager, Canvas *canvas, Rect area) {
    int last = last_top(pager, area);
    pager->top = MIN(pager->top, last);
    canvas_rule(canvas, area.y);
    Pen pen = {canvas, area.x + 1, area.y, area.x + area.width - 1};
    pen_printf(&pen, ROLE_STRONG, " %s ", pager->title);
    if (pager->top < last)
        pen_write_right(&pen, ROLE_DIM, " ↓ more ");
    lay_out(pager, canvas, area);
}
