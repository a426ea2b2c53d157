/* A scrolling table that sorts and filters. Cells come from a callback, so drawing costs only the rows on
 * screen. Sorting and filtering ask for one cell of every row, once. */
#pragma once

#include "actions.h"
#include "canvas.h"

#define NO_ROW SIZE_MAX
enum { UNSORTED = -1, MOST_TABLE_COLUMNS = 16 };

typedef struct {
    const char *title;
    int width;      /* the least, if it grows */
    int grow;       /* its share of the spare room */
    bool numeric;   /* aligned right, and sorted by value from the largest; otherwise by text from A */
    int expendable; /* in a narrow table the highest is left out first; 0 never is */
} TableColumn;

/* Arrives empty, with ROLE_TEXT. */
typedef struct {
    Buffer text;
    int64_t value; /* what a numeric column sorts by */
    Role role;
    int room;            /* the columns that it is drawn in, or 0 */
    bool is_for_sorting; /* a numeric column may then leave out text that is costly */
} TableCell;

/* Rows are always the owner's numbers, from 0, whatever order they are shown in. */
typedef void TableCellReader(void *context, size_t row, int column, TableCell *cell);

/* Set the first group of fields, zero the rest, then call table_set_rows. */
typedef struct {
    const TableColumn *columns;
    int column_count;
    TableCellReader *read_cell;
    void *context;
    bool (*accepts)(void *context, size_t row, const char *filter); /* NULL: a text column contains it */
    int sort_column;                                                /* UNSORTED keeps the owner's order */
    bool fixed_order;                                               /* the user cannot sort */
    const char *when_empty;
    bool (*prepare_sort)(void *context, int column); /* may be NULL; false keeps the present order */
    bool arranged_by_owner; /* as a tree is: the table only keeps the sort column and the filter */

    size_t row_count;
    bool reversed;
    Buffer filter;
    IdArray order; /* empty while neither sorted nor filtered */
    size_t shown;  /* the rows that pass the filter */
    size_t position, top;
    Rect area; /* as last drawn or placed, with the header */
} Table;

/* Call again whenever the rows change. The selection stays on its row number if that is still shown. */
void table_set_rows(Table *table, size_t count);
void table_free(Table *table);

/* NO_ROW if none is shown. */
size_t table_selected(const Table *table);
/* The row at a place in the shown order, which must be below `shown`. */
size_t table_row_at(const Table *table, size_t position);
/* False if the row is not shown. */
bool table_select(Table *table, size_t row);

/* Sorting again by the same column reverses the order. Selects the first row. */
void table_sort(Table *table, int column);
/* In either case. "" shows all. */
void table_set_filter(Table *table, const char *text);

/* Up, down, page, first and last move the selection. Left, right and ACTION_SORT change the sort column, and
 * ACTION_REVERSE its direction. A click selects a row, or sorts by a header. False for any other action. */
bool table_act(Table *table, Action action, Key key);
/* Keys may come before the first frame, so call this on every resize. */
void table_place(Table *table, Rect area);
void table_draw(Table *table, Canvas *canvas, Rect area);

/* These fill both text and value. UNKNOWN is shown as "-" and sorts last. */
void cell_set_duration(TableCell *cell, int64_t ns);
void cell_set_count(TableCell *cell, int64_t count);
void cell_set_share(TableCell *cell, int64_t part, int64_t whole);
