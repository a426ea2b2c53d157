#include "widgets/table.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>
#include <strings.h>

/* The left margin holds the selection mark, and the right one the scroll bar. */
enum { HEADER_LINES = 1, LEFT_MARGIN = 2, RIGHT_MARGIN = 2, GAP = 1 };

static void read_cell(const Table *table, size_t row, int column, TableCell *cell) {
    cell->text.count = 0;
    cell->value = 0;
    cell->role = ROLE_TEXT;
    table->read_cell(table->context, row, column, cell);
}

static bool passes_filter(Table *table, size_t row, TableCell *cell) {
    const char *filter = buffer_text(&table->filter);
    if (table->accepts)
        return table->accepts(table->context, row, filter);
    for (int column = 0; column < table->column_count; column++) {
        if (table->columns[column].numeric)
            continue;
        read_cell(table, row, column, cell);
        if (strcasestr(buffer_text(&cell->text), filter))
            return true;
    }
    return false;
}

typedef struct {
    int64_t value;
    const char *text; /* NULL in a numeric column */
    uint32_t row;
    int direction;
} SortKey;

static int by_key(const void *left, const void *right) {
    const SortKey *a = left, *b = right;
    if ((a->value == UNKNOWN) != (b->value == UNKNOWN))
        return a->value == UNKNOWN ? 1 : -1;
    int order = a->text ? strcasecmp(a->text, b->text) : COMPARE(b->value, a->value);
    return order ? COMPARE(order, 0) * a->direction : COMPARE(a->row, b->row);
}

static void sort_rows(Table *table, TableCell *cell) {
    ARRAY(SortKey) keys = {0};
    Arena texts = {0};
    bool numeric = table->columns[table->sort_column].numeric;
    cell->is_for_sorting = true;
    array_each (row, &table->order) {
        read_cell(table, *row, table->sort_column, cell);
        const char *text = numeric ? NULL : arena_copy(&texts, buffer_text(&cell->text), cell->text.count);
        array_push(&keys, (SortKey){cell->value, text, *row, table->reversed ? -1 : 1});
    }
    array_sort(&keys, by_key);
    for (size_t i = 0; i < keys.count; i++)
        table->order.items[i] = keys.items[i].row;
    array_free(&keys);
    arena_free(&texts);
}

void table_set_rows(Table *table, size_t count) {
    size_t selected = table_selected(table);
    table->row_count = table->shown = count;
    table->order.count = 0;
    if (!table->arranged_by_owner && (table->filter.count || table->sort_column != UNSORTED)) {
        TableCell cell = {0};
        for (size_t row = 0; row < count; row++)
            if (!table->filter.count || passes_filter(table, row, &cell))
                array_push(&table->order, (uint32_t)row);
        table->shown = table->order.count;
        if (table->sort_column != UNSORTED)
            sort_rows(table, &cell);
        array_free(&cell.text);
    }
    if (!table_select(table, selected))
        table->position = 0;
}

void table_free(Table *table) {
    array_free(&table->filter);
    array_free(&table->order);
    table->row_count = table->shown = table->position = table->top = 0;
}

size_t table_row_at(const Table *table, size_t position) {
    return table->order.count ? table->order.items[position] : position;
}

size_t table_selected(const Table *table) {
    return table->position < table->shown ? table_row_at(table, table->position) : NO_ROW;
}

bool table_select(Table *table, size_t row) {
    size_t position = table->order.count ? 0 : row;
    while (position < table->shown && table_row_at(table, position) != row)
        position++;
    if (position < table->shown)
        table->position = position;
    return position < table->shown;
}

void table_sort(Table *table, int column) {
    if (table->fixed_order || (table->prepare_sort && !table->prepare_sort(table->context, column)))
        return;
    table->reversed = column == table->sort_column && !table->reversed;
    table->sort_column = column;
    table_set_rows(table, table->row_count);
    table->position = 0;
}

void table_set_filter(Table *table, const char *text) {
    table->filter.count = 0;
    buffer_append_string(&table->filter, text);
    table_set_rows(table, table->row_count);
}

/* A column that is left out gets a width of 0. */
static void lay_out(const Table *table, int widths[MOST_TABLE_COLUMNS]) {
    int spare = table->area.width - LEFT_MARGIN - RIGHT_MARGIN + GAP, growth = 0;
    for (int column = 0; column < table->column_count; column++)
        spare -= (widths[column] = MAX(table->columns[column].width, 1)) + GAP;
    while (spare < 0) {
        int victim = -1;
        for (int column = 0; column < table->column_count; column++)
            if (widths[column] && table->columns[column].expendable &&
                (victim < 0 || table->columns[column].expendable >= table->columns[victim].expendable))
                victim = column;
        if (victim < 0)
            break;
        spare += widths[victim] + GAP;
        widths[victim] = 0;
    }
    for (int column = 0; column < table->column_count; column++)
        growth += widths[column] ? table->columns[column].grow : 0;
    for (int column = 0; column < table->column_count && growth; column++) {
        int grow = widths[column] ? table->columns[column].grow : 0;
        int extra = grow ? MAX(spare * grow / growth, 1 - widths[column]) : 0;
        widths[column] += extra;
        spare -= extra;
        growth -= grow;
    }
}

static size_t page_rows(const Table *table) {
    return (size_t)MAX(table->area.height - HEADER_LINES, 1);
}

void table_place(Table *table, Rect area) {
    table->area = area;
    size_t page = page_rows(table);
    table->top = MIN(table->top, MIN(table->position, table->shown - MIN(page, table->shown)));
    if (table->position >= table->top + page)
        table->top = table->position + 1 - page;
}

/* False if no column is shown on that side. */
static bool sort_by_neighbour(Table *table, int step) {
    int widths[MOST_TABLE_COLUMNS] = {0};
    lay_out(table, widths);
    for (int column = table->sort_column + step; column >= 0 && column < table->column_count;
         column += step) {
        if (widths[column]) {
            table_sort(table, column);
            return true;
        }
    }
    return false;
}

static bool click(Table *table, Key key) {
    if (!rect_contains(table->area, key.x, key.y))
        return false;
    if (key.y > table->area.y) {
        size_t position = table->top + (size_t)(key.y - table->area.y - HEADER_LINES);
        table->position = position < table->shown ? position : table->position;
        return true;
    }
    int widths[MOST_TABLE_COLUMNS], x = table->area.x + LEFT_MARGIN;
    lay_out(table, widths);
    for (int column = 0; column < table->column_count; column++) {
        if (widths[column] && key.x < (x += widths[column] + GAP)) {
            table_sort(table, column);
            break;
        }
    }
    return true;
}

bool table_act(Table *table, Action action, Key key) {
    table_place(table, table->area);
    size_t last = MAX(table->shown, 1) - 1;
    size_t step = action == ACTION_FIRST || action == ACTION_LAST          ? last
                  : action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN ? page_rows(table)
                                                                           : 1;
    switch (action) {
    case ACTION_UP:
    case ACTION_PAGE_UP:
    case ACTION_FIRST:
        table->position -= MIN(step, table->position);
        return true;
    case ACTION_DOWN:
    case ACTION_PAGE_DOWN:
    case ACTION_LAST:
        table->position = MIN(table->position + step, last);
        return true;
    case ACTION_LEFT:
    case ACTION_RIGHT:
        sort_by_neighbour(table, action == ACTION_LEFT ? -1 : 1);
        return !table->fixed_order;
    case ACTION_SORT:
        if (!sort_by_neighbour(table, 1))
            table_sort(table, 0);
        return !table->fixed_order;
    case ACTION_REVERSE:
        if (table->sort_column != UNSORTED)
            table_sort(table, table->sort_column);
        return !table->fixed_order;
    case ACTION_CLICK:
        return click(table, key);
    default:
        return false;
    }
}

/* Text would run into a figure to its left, so a wide column gives up its first cell there. */
static int indent_of(const Table *table, const int *widths, int column) {
    enum { NARROWEST_INDENTED = 10 };
    int left = column - 1;
    while (left >= 0 && !widths[left])
        left--;
    return left >= 0 && table->columns[left].numeric && !table->columns[column].numeric &&
           widths[column] >= NARROWEST_INDENTED;
}

static void draw_cell(const Table *table, Pen *pen, const int *widths, int column, Role role,
                      const char *text) {
    int indent = indent_of(table, widths, column);
    pen->x += indent;
    pen_column(pen, role, table->columns[column].numeric ? -widths[column] : widths[column] - indent, text);
    pen->x += GAP;
}

static void draw_header(const Table *table, Pen pen, const int *widths, TableCell *cell) {
    for (int index = 0; index < table->column_count; index++) {
        const TableColumn *column = &table->columns[index];
        if (!widths[index])
            continue;
        bool sorted = index == table->sort_column;
        const char *arrow = !sorted ? "" : column->numeric != table->reversed ? "↓" : "↑";
        cell->text.count = 0;
        buffer_printf(&cell->text, "%s%s", column->numeric ? arrow : column->title,
                      column->numeric ? column->title : arrow);
        draw_cell(table, &pen, widths, index, sorted ? ROLE_ACCENT : ROLE_DIM, buffer_text(&cell->text));
    }
}

static void draw_row(const Table *table, Pen pen, const int *widths, size_t row, TableCell *cell) {
    for (int column = 0; column < table->column_count; column++) {
        if (!widths[column])
            continue;
        cell->room = widths[column];
        read_cell(table, row, column, cell);
        draw_cell(table, &pen, widths, column, cell->role, buffer_text(&cell->text));
    }
}

static void draw_scroll_bar(const Table *table, Canvas *canvas) {
    size_t page = page_rows(table);
    if (table->shown <= page)
        return;
    size_t length = MAX(page * page / table->shown, 1);
    size_t offset = (page - length) * table->top / (table->shown - page);
    Rect area = table->area;
    canvas_fill(canvas, (Rect){area.x + area.width - 1, area.y + HEADER_LINES + (int)offset, 1, (int)length},
                U'▌', theme_text(&canvas->theme, ROLE_FAINT));
}

void table_draw(Table *table, Canvas *canvas, Rect area) {
    table_place(table, area);
    if (area.height <= HEADER_LINES)
        return;
    int widths[MOST_TABLE_COLUMNS] = {0};
    lay_out(table, widths);
    TableCell cell = {0};
    Pen pen = {canvas, area.x + LEFT_MARGIN, area.y, area.x + area.width - RIGHT_MARGIN};
    draw_header(table, pen, widths, &cell);
    pen.y++;
    if (!table->shown && table->filter.count && (table->row_count || table->arranged_by_owner))
        pen_printf(&pen, ROLE_DIM, "Nothing matches \"%s\"", buffer_text(&table->filter));
    else if (!table->shown && table->when_empty)
        pen_write(&pen, ROLE_DIM, table->when_empty);
    for (size_t at = table->top; at < MIN(table->shown, table->top + page_rows(table)); at++, pen.y++) {
        draw_row(table, pen, widths, table_row_at(table, at), &cell);
        if (at == table->position) {
            Style style = theme_text(&canvas->theme, ROLE_SELECTED);
            canvas_restyle(canvas, (Rect){pen.x - 1, pen.y, pen.end - pen.x + 1, 1}, style);
            canvas_put(canvas, pen.x - 1, pen.y, U'▸', style);
        }
    }
    draw_scroll_bar(table, canvas);
    array_free(&cell.text);
}

void cell_set_duration(TableCell *cell, int64_t ns) {
    cell->value = ns;
    buffer_append_string(&cell->text, ns == UNKNOWN ? "-" : format_duration(ns).text);
}

void cell_set_count(TableCell *cell, int64_t count) {
    cell->value = count;
    buffer_append_string(&cell->text, count == UNKNOWN ? "-" : format_count(count).text);
}

void cell_set_share(TableCell *cell, int64_t part, int64_t whole) {
    cell->value = part;
    buffer_append_string(&cell->text, part == UNKNOWN ? "-" : format_percent(ratio_of(part, whole), 1).text);
}
