/* Which rows of the call tree are shown, and in what order. Rows are in pre-order, so a row's descendants are
 * those after it that are deeper. */
#include "views/statistics.h"

#include <string.h>
#include <strings.h>

/* At first, a row is open if a callee has this part of the whole. */
enum { OPENING_PART = 10 };

typedef struct {
    int64_t value;
    const char *name; /* NULL unless sorting by name */
    uint32_t row;
} Sibling;

typedef struct {
    StatisticsView *view;
    uint32_t *ends; /* of each row's descendants */
    bool *wanted;   /* it or a descendant matches the filter */
} Arranger;

static int in_order(const void *left, const void *right) {
    const Sibling *a = left, *b = right;
    int order = a->name ? strcasecmp(a->name, b->name) : COMPARE(b->value, a->value);
    return order ? order : COMPARE(a->row, b->row);
}

static void unfold(const Arranger *arranger, uint32_t first, uint32_t end) {
    StatisticsView *view = arranger->view;
    ARRAY(Sibling) siblings = {0};
    for (uint32_t row = first; row < end; row = arranger->ends[row]) {
        const Statistic *own = &view->rows.items[row];
        if (arranger->wanted[row])
            array_push(&siblings,
                       (Sibling){statistics_sort_value(view, own),
                                 view->table.sort_column ? NULL : profile_string(view->profile, own->name),
                                 row});
    }
    array_sort(&siblings, in_order);
    for (size_t i = 0; i < siblings.count; i++) {
        uint32_t row = siblings.items[view->table.reversed ? siblings.count - 1 - i : i].row;
        array_push(&view->unfolded, row);
        if (view->expanded.items[row] || view->table.filter.count)
            unfold(arranger, row + 1, arranger->ends[row]);
    }
    array_free(&siblings);
}

void statistics_arrange_tree(StatisticsView *view) {
    const StatisticArray *rows = &view->rows;
    const Statistic *selected = statistics_selected(view);
    for (size_t row = view->expanded.count; row < rows->count; row++)
        array_push(&view->expanded, tree_row_has_children(rows, row) &&
                                        rows->items[row + 1].total_ns >= view->total_ns / OPENING_PART);
    Arranger arranger = {view, memory_new(rows->count, sizeof(uint32_t)),
                         memory_new(rows->count, sizeof(bool))};
    const char *filter = buffer_text(&view->table.filter);
    for (uint32_t row = (uint32_t)rows->count; row--;) {
        bool wanted = !*filter || strcasestr(profile_string(view->profile, rows->items[row].name), filter);
        uint32_t end = row + 1;
        for (; end < rows->count && rows->items[end].depth > rows->items[row].depth; end = arranger.ends[end])
            wanted |= arranger.wanted[end];
        arranger.ends[row] = end;
        arranger.wanted[row] = wanted;
    }
    view->unfolded.count = 0;
    unfold(&arranger, 0, (uint32_t)rows->count);
    free(arranger.ends);
    free(arranger.wanted);
    view->table.shown = 0;
    table_set_rows(&view->table, view->unfolded.count);
    for (size_t shown = 0; shown < view->unfolded.count; shown++)
        if (&rows->items[view->unfolded.items[shown]] == selected)
            table_select(&view->table, shown);
}
