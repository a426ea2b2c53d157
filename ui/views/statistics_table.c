/* The columns and cells of the statistics. */
#include "base/signature.h"
#include "base/units.h"
#include "views/scope_steps.h"
#include "views/statistics.h"

#include <string.h>

enum { NAME, CALLS, TOTAL, SHARE, SELF, GPU, BYTES, LEAST, MEDIAN, P90, P99, MOST, FIGURE_COUNT };
enum { DEEPEST_INDENT = 24 };

static const TableColumn columns[FIGURE_COUNT] = {
    [NAME] = {"Name", 31, .grow = 1},     [CALLS] = {"Calls", 7, 0, true, 1},
    [TOTAL] = {"Total", 8, 0, true, 0},   [SHARE] = {"Share", 6, 0, true, 4},
    [SELF] = {"Self", 8, 0, true, 2},     [GPU] = {"GPU", 8, 0, true, 2},
    [BYTES] = {"Bytes", 9, 0, true, 3},   [LEAST] = {"Min", 8, 0, true, 7},
    [MEDIAN] = {"Median", 8, 0, true, 3}, [P90] = {"p90", 8, 0, true, 6},
    [P99] = {"p99", 8, 0, true, 5},       [MOST] = {"Max", 8, 0, true, 3},
};

/* Ranges and layers nest, so they are no shares of a whole. */
static bool group_has(const StatisticsView *view, int figure) {
    StatisticGroup group = view->group;
    switch (figure) {
    case SHARE:
        return group != GROUP_RANGES && group != GROUP_LAYERS;
    case SELF:
        return group == GROUP_RANGES || group == GROUP_TREE;
    case GPU:
        return group == GROUP_TREE && profile_catalog(view->profile)->devices.count;
    case BYTES:
        return group == GROUP_COPIES;
    default:
        return true;
    }
}

static int64_t value_of(const Statistic *row, int figure) {
    const int64_t values[FIGURE_COUNT] = {
        0,          row->calls,  row->total_ns,  row->total_ns, row->self_ns, row->gpu_ns,
        row->bytes, row->min_ns, row->median_ns, row->p90_ns,   row->p99_ns,  row->max_ns};
    return values[figure];
}

int64_t statistics_sort_value(const StatisticsView *view, const Statistic *row) {
    return value_of(row, view->figures[view->table.sort_column]);
}

void append_statistic_name(Buffer *out, Profile *profile, const Statistic *row, bool whole) {
    const Layer *layer = row->group == GROUP_LAYERS ? profile_layer(profile, row->layer) : NULL;
    const char *name = profile_string(profile, layer ? layer->name : row->name);
    if (!whole && (layer ? layer->source == SOURCE_KERNEL : row->group == GROUP_KERNELS))
        append_short_signature(out, name);
    else
        buffer_append_string(out, *name ? name : "(others)");
    if (!layer)
        return;
    const Catalog *catalog = profile_catalog(profile);
    buffer_append_string(out, row->backward ? ", backward" : "");
    if (layer->network != NO_ID && (whole || catalog->networks.count > 1))
        buffer_printf(out, " in %s", profile_string(profile, catalog->networks.items[layer->network].name));
}

static size_t row_number(const StatisticsView *view, size_t shown) {
    return view->group == GROUP_TREE ? view->unfolded.items[shown] : shown;
}

const Statistic *statistics_selected(const StatisticsView *view) {
    size_t shown = table_selected(&view->table);
    return shown == NO_ROW ? NULL : &view->rows.items[row_number(view, shown)];
}

static void read_name(const StatisticsView *view, size_t shown, Buffer *text) {
    size_t number = row_number(view, shown);
    const Statistic *row = &view->rows.items[number];
    if (view->group == GROUP_TREE) {
        bool open = shown + 1 < view->unfolded.count &&
                    view->rows.items[row_number(view, shown + 1)].depth > row->depth;
        buffer_repeat(text, " ", (int)MIN(row->depth, MIN(DEEPEST_INDENT, (uint32_t)view->area.width / 6)));
        buffer_append_string(text, open ? "▾ " : tree_row_has_children(&view->rows, number) ? "› " : "  ");
    }
    append_statistic_name(text, view->profile, row, false);
}

static void read_cell(void *context, size_t shown, int column, TableCell *cell) {
    const StatisticsView *view = context;
    int figure = view->figures[column];
    int64_t value = value_of(&view->rows.items[row_number(view, shown)], figure);
    if (figure == NAME)
        read_name(view, shown, &cell->text);
    else if (figure == CALLS)
        cell_set_count(cell, value);
    else if (figure == SHARE)
        cell_set_share(cell, value, view->total_ns);
    else if (figure == BYTES)
        buffer_append_string(&cell->text, (cell->value = value) ? format_bytes(value).text : "-");
    else if (figure != GPU || value)
        cell_set_duration(cell, value);
    cell->role = figure >= LEAST && figure != MEDIAN ? ROLE_DIM : ROLE_TEXT;
}

/* A name is found as it is shown, or as the trace spells it. */
static bool accepts(void *context, size_t number, const char *filter) {
    const StatisticsView *view = context;
    const Statistic *row = &view->rows.items[number];
    if (row->group == GROUP_KERNELS && strcasestr(profile_string(view->profile, row->name), filter))
        return true;
    Buffer shown = {0};
    append_statistic_name(&shown, view->profile, row, false);
    bool found = strcasestr(buffer_text(&shown), filter);
    array_free(&shown);
    return found;
}

void statistics_show_rows(StatisticsView *view) {
    static const char *const none[GROUP_COUNT] = {"No kernels", "No CUDA calls", "No copies",
                                                  "No ranges",  "No layers",     "No ranges or calls"};
    Table *table = &view->table;
    int sorted_by = table->column_count ? view->figures[table->sort_column] : TOTAL;
    if (!group_has(view, sorted_by)) {
        sorted_by = TOTAL;
        table->reversed = false;
    }
    table->column_count = 0;
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        if (!group_has(view, figure))
            continue;
        table->sort_column = figure == sorted_by ? table->column_count : table->sort_column;
        view->figures[table->column_count] = figure;
        view->columns[table->column_count++] = columns[figure];
    }
    view->columns[NAME].width += view->group == GROUP_TREE ? 14 : 0;
    table->columns = view->columns;
    table->read_cell = read_cell;
    table->accepts = accepts;
    table->context = view;
    const Run *run = &profile_catalog(view->profile)->run;
    table->when_empty = run->stated_layers && !run->events
                            ? "This profile has only the totals of layers. Press 2."
                            : none[view->group];
    table->arranged_by_owner = view->group == GROUP_TREE;
    table->shown = 0;

    view->total_ns = 0;
    array_each (row, &view->rows)
        view->total_ns = MIN(view->total_ns + (row->depth ? 0 : row->total_ns), INT64_MAX / 2);
    view->expanded.count = 0;
    if (view->group == GROUP_TREE)
        statistics_arrange_tree(view);
    else
        table_set_rows(table, view->rows.count);
}

enum { INSTANCE_NUMBER, INSTANCE_START, INSTANCE_TIME, INSTANCE_RATIO, INSTANCE_ITERATION, INSTANCE_PLACE };

static void read_instance(void *context, size_t row, int column, TableCell *cell) {
    const StatisticsView *view = context;
    const Instance *instance = &view->instances.items[row];
    const Catalog *catalog = profile_catalog(view->profile);
    const Track *track = catalog_lane_track(catalog, instance->place.lane);
    int64_t median = statistics_selected(view)->median_ns;
    Scope iteration;
    /* Sorting starts from the largest value, and these are best read from the first. */
    cell->value = -(int64_t)row;
    if (cell->is_for_sorting && column != INSTANCE_PLACE) {
        cell->value = column == INSTANCE_TIME || column == INSTANCE_RATIO ? instance->ns : cell->value;
    } else if (column == INSTANCE_NUMBER) {
        buffer_append_string(&cell->text, format_count((int64_t)row + 1).text);
    } else if (column == INSTANCE_START) {
        buffer_append_string(&cell->text, format_time(instance->place.start, 1000).text);
    } else if (column == INSTANCE_TIME) {
        cell_set_duration(cell, instance->ns);
    } else if (column == INSTANCE_RATIO) {
        if (median)
            buffer_printf(&cell->text, "%.2f×", ratio_of(instance->ns, median));
    } else if (column == INSTANCE_ITERATION) {
        if (main_iteration(view->profile, instance->iteration, &iteration))
            buffer_append_string(&cell->text, format_count(iteration.number).text);
    } else if (track->device == NO_ID) {
        buffer_printf(&cell->text, "thread %lld", (long long)track->number);
    } else {
        describe_device(&cell->text, view->profile, track->device);
        buffer_printf(&cell->text, ", stream %lld", (long long)track->number);
    }
}

void statistics_show_instances(StatisticsView *view) {
    static const TableColumn instance_columns[] = {
        {"Call", 7, 0, true, 2},       {"Start", 13, 0, true, 0},     {"Time", 9, 0, true, 0},
        {"Of median", 10, 0, true, 3}, {"Iteration", 10, 0, true, 1}, {"Where", 16, 1, false, 4}};
    table_free(&view->instance_table);
    view->instance_table = (Table){instance_columns, LENGTH(instance_columns), read_instance, view,
                                   .sort_column = INSTANCE_TIME};
    table_set_rows(&view->instance_table, view->instances.count);
    table_place(&view->instance_table, view->table_area);
    view->listing = true;
}
