#include "widgets/facts.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void facts_add(Facts *facts, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *value = memory_vformat(format, arguments);
    va_end(arguments);
    array_push(facts, (Fact){memory_copy_string(key), value});
}

void facts_free(Facts *facts) {
    array_each (fact, facts) {
        free(fact->key);
        free(fact->value);
    }
    array_free(facts);
}

void facts_flow(const Fact *facts, size_t count, Canvas *canvas, Rect area, int x) {
    enum { GAP = 2, WORTH_STARTING = 24 };
    Pen pen = {canvas, x, area.y, area.x + area.width};
    int last_line = area.y + area.height - 1;
    for (const Fact *fact = facts; fact < facts + count && pen.y <= last_line; fact++) {
        int width = text_width(fact->key) + 1 + text_width(fact->value);
        if (pen.x + width > pen.end && pen.x > area.x && pen.y < last_line)
            pen = (Pen){canvas, area.x, pen.y + 1, pen.end};
        if (pen.x + width > pen.end && pen.end - pen.x < WORTH_STARTING)
            continue;
        pen_printf(&pen, ROLE_DIM, "%s ", fact->key);
        const char *rest = fact->value;
        while (pen.y < last_line && text_width(rest) > pen.end - pen.x) {
            rest = canvas_text_line(canvas, pen.x, pen.y, pen.end - pen.x, rest,
                                    theme_text(&canvas->theme, ROLE_TEXT));
            pen = (Pen){canvas, area.x, pen.y + 1, pen.end};
        }
        pen_write(&pen, ROLE_TEXT, rest);
        pen.x += GAP;
    }
}
