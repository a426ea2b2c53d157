/* The diff page: the verdict, a treemap of the change, and a table that shares its selection. */
#pragma once

#include "dlperf/compare.h"
#include "view.h"
#include "widgets/table.h"

/* Compares two files or folders, and replies with the page. If that fails, the reply's message is in
 * `error`, which must outlive it. */
Reply diff_page_open(const char *before, const char *after, const char *rules_path, Error *error);

typedef struct {
    const Comparison *comparison;
    Comparison owned; /* empty when the comparison is the caller's */
    char *title;
    Level level;
    const Difference *parents[LEVEL_COUNT]; /* the row drilled into at each level above, or NULL */
    ARRAY(const Difference *) rows;         /* of the table, largest change first */
    TableColumn columns[MOST_TABLE_COLUMNS];
    Table table;
    Rect area, treemap_area, table_area;
} DiffPage;

/* The comparison must outlive the page. */
DiffPage *diff_page_new(const Comparison *comparison);

typedef struct {
    size_t row;
    Rect area;
} DiffTile;

typedef ARRAY(DiffTile) DiffTiles;

/* Of the rows that the table shows. Area is the size of the change. */
DiffTiles diff_tiles(const DiffPage *page);
void diff_place(DiffPage *page, Rect area);
void diff_draw(DiffPage *page, Canvas *canvas);
