/* A frame as a grid of cells. Views draw here and never touch the terminal. Drawing outside the grid is
 * harmless, and all text is sanitised and clipped by display width. */
#pragma once

#include "theme.h"

typedef struct {
    int x, y, width, height;
} Rect;

typedef struct {
    uint32_t character; /* 0 for the right half of a wide one */
    uint32_t combining;
    Style style;
} Cell;

typedef struct {
    Theme theme;
    int width, height;
    Cell *cells;
} Canvas;

void canvas_resize(Canvas *canvas, int width, int height);
void canvas_free(Canvas *canvas);

void canvas_put(Canvas *canvas, int x, int y, uint32_t character, Style style);
void canvas_fill(Canvas *canvas, Rect area, uint32_t character, Style style);
/* Returns the columns used. Text that does not fit ends in a cut mark. */
int canvas_text(Canvas *canvas, int x, int y, int width, const char *text, Style style);
/* Cuts the middle out of a plain name, whose end often tells it from its neighbours. */
int canvas_name(Canvas *canvas, int x, int y, int width, const char *name, Style style);
/* Draws what fits, breaking at a space where it can, and returns the rest. A NULL canvas only measures. */
const char *canvas_text_line(Canvas *canvas, int x, int y, int width, const char *text, Style style);
/* Wraps the text in the area, and returns the lines used. */
int canvas_paragraph(Canvas *canvas, Rect area, const char *text, Role role);
/* A line across the whole width. */
void canvas_rule(Canvas *canvas, int y);
void canvas_restyle(Canvas *canvas, Rect area, Style style);
void canvas_add_attributes(Canvas *canvas, Rect area, uint16_t attributes);

/* About how many bytes a terminal needs to draw the whole canvas. */
size_t canvas_cost(const Canvas *canvas);

/* Writes pieces of text one after another along a line, up to `end`. */
typedef struct {
    Canvas *canvas;
    int x, y, end;
} Pen;

void pen_write(Pen *pen, Role role, const char *text);
void pen_printf(Pen *pen, Role role, const char *format, ...) PRINTF_LIKE(3);
/* Writes against the end, which then moves left. Does nothing if the text does not fit. */
void pen_write_right(Pen *pen, Role role, const char *text);
/* Fills exactly `width` columns. A negative width aligns to the right. */
void pen_column(Pen *pen, Role role, int width, const char *text);

static inline bool rect_contains(Rect area, int x, int y) {
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}
