/* View 4: a table for each kind of event, the call tree, and the instances of a row. */
#pragma once

#include "dlperf/statistics.h"
#include "view.h"
#include "widgets/table.h"

typedef struct {
    Profile *profile;
    StatisticGroup group;
    TimeRange mark;
    bool in_mark, loaded;
    StatisticArray rows;
    int64_t total_ns; /* what shares are of */
    Table table;
    TableColumn columns[MOST_TABLE_COLUMNS];
    int figures[MOST_TABLE_COLUMNS]; /* what each column shows */

    IdArray unfolded;     /* the tree's table shows these rows */
    ARRAY(bool) expanded; /* by row */

    bool listing; /* the selected row's instances */
    InstanceArray instances;
    Table instance_table;

    Rect area, table_area, pane;
    int tab_ends[GROUP_COUNT];
} StatisticsView;

/* NULL if there is none. */
const Statistic *statistics_selected(const StatisticsView *view);
/* Sets the table up for new rows. */
void statistics_show_rows(StatisticsView *view);
/* Call after a fold, a filter or a sort. */
void statistics_arrange_tree(StatisticsView *view);
int64_t statistics_sort_value(const StatisticsView *view, const Statistic *row);
void statistics_show_instances(StatisticsView *view);
/* With `whole`, a kernel keeps its return type and namespaces. */
void append_statistic_name(Buffer *out, Profile *profile, const Statistic *row, bool whole);

Facts statistics_facts(const StatisticsView *view);
void statistics_draw(StatisticsView *view, Canvas *canvas);

static inline bool tree_row_has_children(const StatisticArray *rows, size_t row) {
    return row + 1 < rows->count && rows->items[row + 1].depth > rows->items[row].depth;
}
