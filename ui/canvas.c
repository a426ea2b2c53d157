#include "canvas.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void canvas_resize(Canvas *canvas, int width, int height) {
    free(canvas->cells);
    canvas->width = MAX(width, 0);
    canvas->height = MAX(height, 0);
    canvas->cells = memory_new((size_t)canvas->width * (size_t)canvas->height, sizeof *canvas->cells);
}

void canvas_free(Canvas *canvas) {
    free(canvas->cells);
    canvas->cells = NULL;
}

static Cell *cell_at(Canvas *canvas, int x, int y) {
    return rect_contains((Rect){0, 0, canvas->width, canvas->height}, x, y)
               ? &canvas->cells[y * canvas->width + x]
               : NULL;
}

/* Overwriting half of a wide character blanks its other half. */
static void set_cell(Canvas *canvas, int x, int y, uint32_t character, Style style) {
    Cell *cell = cell_at(canvas, x, y), *left = cell_at(canvas, x - 1, y), *right = cell_at(canvas, x + 1, y);
    if (!cell)
        return;
    if (left && !cell->character && character)
        left->character = ' ';
    if (right && !right->character)
        right->character = ' ';
    *cell = (Cell){character, 0, style};
}

void canvas_put(Canvas *canvas, int x, int y, uint32_t character, Style style) {
    set_cell(canvas, x, y, canvas->theme.ascii ? ascii_for(character) : character, style);
}

void canvas_fill(Canvas *canvas, Rect area, uint32_t character, Style style) {
    for (int y = MAX(area.y, 0); y < MIN(area.y + area.height, canvas->height); y++)
        for (int x = MAX(area.x, 0); x < MIN(area.x + area.width, canvas->width); x++)
            canvas_put(canvas, x, y, character, style);
}

static void put_any_width(Canvas *canvas, int x, int y, uint32_t character, Style style) {
    int width = character_width(character);
    if (width == 0) {
        Cell *base = cell_at(canvas, x - 1, y);
        if (base && !canvas->theme.ascii)
            base->combining = character;
    } else if (width == 2 && (canvas->theme.ascii || x < 0 || x + 1 >= canvas->width)) {
        canvas_fill(canvas, (Rect){x, y, 2, 1}, '?', style);
    } else {
        canvas_put(canvas, x, y, character, style);
        if (width == 2)
            set_cell(canvas, x + 1, y, 0, style);
    }
}

/* Returns where the text stops fitting. */
static const char *fitting_end(const char *text, int width) {
    for (const char *next = text;; text = next) {
        uint32_t character = text_next_safe(&next);
        if (!character)
            return next;
        if ((width -= character_width(character)) < 0)
            return text;
    }
}

static int draw_until(Canvas *canvas, int x, int y, const char *text, const char *end, Style style) {
    int used = 0;
    for (uint32_t character; (character = text_next_safe(&text)) && text <= end;
         used += character_width(character))
        if (used || character_width(character)) /* a leading mark would land on a neighbour's cell */
            put_any_width(canvas, x + used, y, character, style);
    return used;
}

int canvas_text(Canvas *canvas, int x, int y, int width, const char *text, Style style) {
    enum { NARROWEST_WITH_MARK = 5 };
    if (width <= 0)
        return 0;
    const char *end = fitting_end(text, width);
    if (!*end || width < NARROWEST_WITH_MARK)
        return draw_until(canvas, x, y, text, end, style);
    int used = draw_until(canvas, x, y, text, fitting_end(text, width - 1), style);
    canvas_put(canvas, x + used, y, U'…', style);
    return used + 1;
}

int canvas_name(Canvas *canvas, int x, int y, int width, const char *name, Style style) {
    enum { NARROWEST_WITH_TAIL = 12 };
    int excess = text_width(name) - width, tail_width = width * 2 / 5;
    if (excess <= 0 || width < NARROWEST_WITH_TAIL || strpbrk(name, "<("))
        return canvas_text(canvas, x, y, width, name, style);
    int used = canvas_text(canvas, x, y, width - tail_width, name, style);
    const char *tail = fitting_end(name, excess + width - tail_width);
    return used + canvas_text(canvas, x + used, y, width - used, tail, style);
}

const char *canvas_text_line(Canvas *canvas, int x, int y, int width, const char *text, Style style) {
    const char *end = fitting_end(text, MAX(width, 2));
    for (const char *space = end; *end && space > text + (end - text) / 2; space--) {
        if (*space == ' ') {
            end = space;
            break;
        }
    }
    if (canvas)
        draw_until(canvas, x, y, text, end, style);
    return end + (*end == ' ');
}

int canvas_paragraph(Canvas *canvas, Rect area, const char *text, Role role) {
    int line = 0;
    for (; *text && line < area.height; line++)
        text = canvas_text_line(canvas, area.x, area.y + line, area.width, text,
                                theme_text(&canvas->theme, role));
    return line;
}

void canvas_rule(Canvas *canvas, int y) {
    canvas_fill(canvas, (Rect){0, y, canvas->width, 1}, U'─', theme_text(&canvas->theme, ROLE_FAINT));
}

static void change_styles(Canvas *canvas, Rect area, const Style *replacement, uint16_t attributes) {
    for (int y = MAX(area.y, 0); y < MIN(area.y + area.height, canvas->height); y++) {
        for (int x = MAX(area.x, 0); x < MIN(area.x + area.width, canvas->width); x++) {
            Style *style = &canvas->cells[y * canvas->width + x].style;
            *style = replacement ? *replacement : *style;
            style->attributes |= attributes;
        }
    }
}

void canvas_restyle(Canvas *canvas, Rect area, Style style) {
    change_styles(canvas, area, &style, 0);
}

void canvas_add_attributes(Canvas *canvas, Rect area, uint16_t attributes) {
    change_styles(canvas, area, NULL, attributes);
}

size_t canvas_cost(const Canvas *canvas) {
    enum { COLOUR_BYTES = 11, RESET_BYTES = 9, GLYPH_BYTES = 3 };
    size_t cost = 0;
    for (const Cell *cell = canvas->cells + 1; cell < canvas->cells + canvas->width * canvas->height;
         cell++) {
        Style style = cell->style, before = cell[-1].style;
        int colours = (style.foreground != DEFAULT_COLOUR) + (style.background != DEFAULT_COLOUR);
        if (memcmp(&style, &before, sizeof style) != 0)
            cost += colours ? colours * COLOUR_BYTES : RESET_BYTES;
        cost += cell->character > 0x7f ? GLYPH_BYTES : cell->character != ' ' || colours;
    }
    return cost;
}

void pen_write(Pen *pen, Role role, const char *text) {
    pen->x += canvas_text(pen->canvas, pen->x, pen->y, pen->end - pen->x, text,
                          theme_text(&pen->canvas->theme, role));
}

void pen_printf(Pen *pen, Role role, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pen_write(pen, role, text);
}

void pen_write_right(Pen *pen, Role role, const char *text) {
    int width = text_width(text);
    if (width > pen->end - pen->x)
        return;
    pen->end -= width;
    canvas_text(pen->canvas, pen->end, pen->y, width, text, theme_text(&pen->canvas->theme, role));
}

void pen_column(Pen *pen, Role role, int width, const char *text) {
    Style style = theme_text(&pen->canvas->theme, role);
    int room = CLAMP(pen->end - pen->x, 0, abs(width));
    int indent = width < 0 ? MAX(room - text_width(text), 0) : 0;
    canvas_fill(pen->canvas, (Rect){pen->x, pen->y, room, 1}, ' ', style);
    canvas_name(pen->canvas, pen->x + indent, pen->y, room - indent, text, style);
    pen->x += room;
}
