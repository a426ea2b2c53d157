/* Above the table, the kinds and the scope; below it, the selected row's histogram. */
#include "base/text.h"
#include "base/units.h"
#include "views/statistics.h"
#include "widgets/histogram.h"

#include <string.h>

enum { WIDE_TABS = 78, FIGURES_WIDTH = 32, LEAST_HISTOGRAM = 32 };

static void draw_tabs(StatisticsView *view, Canvas *canvas) {
    static const char *const titles[GROUP_COUNT] = {"Kernels", "CUDA calls", "Copies",
                                                    "Ranges",  "Layers",     "Call tree"};
    Pen pen = {canvas, view->area.x + 1, view->area.y, view->area.x + view->area.width - 1};
    for (StatisticGroup group = 0; group < GROUP_COUNT; group++) {
        bool selected = group == view->group;
        if (selected || view->area.width >= WIDE_TABS)
            pen_printf(&pen, selected ? ROLE_SELECTED : ROLE_DIM, " %s ", titles[group]);
        view->tab_ends[group] = pen.x;
    }
    if (view->in_mark) {
        pen_write_right(&pen, ROLE_WARNING, format_duration(view->mark.end - view->mark.start).text);
        pen_write_right(&pen, ROLE_WARNING, "marked ");
    } else {
        pen_write_right(&pen, ROLE_DIM, "whole run");
    }
}

static const char *meaning_of_times(const StatisticsView *view) {
    if (view->group != GROUP_LAYERS)
        return NULL;
    return profile_catalog(view->profile)->devices.count ? "GPU time of a call, with the layers in it"
                                                         : "CPU time of a call, with the layers in it";
}

Facts statistics_facts(const StatisticsView *view) {
    Facts facts = {0};
    const Statistic *row = statistics_selected(view);
    if (!row)
        return facts;
    facts_add(&facts, "calls", "%s", format_count(row->calls).text);
    static const char *const keys[] = {"total", "min", "median", "p90", "p99", "max", "mean"};
    const int64_t times[] = {row->total_ns,
                             row->min_ns,
                             row->median_ns,
                             row->p90_ns,
                             row->p99_ns,
                             row->max_ns,
                             row->total_ns / MAX(row->calls, 1)};
    for (size_t i = 0; i < LENGTH(keys); i++)
        facts_add(&facts, keys[i], "%s", format_duration(times[i]).text);
    if (row->group == GROUP_RANGES || row->group == GROUP_TREE)
        facts_add(&facts, "self", "%s", format_duration(row->self_ns).text);
    if (row->gpu_ns)
        facts_add(&facts, "GPU", "%s", format_duration(row->gpu_ns).text);
    if (row->bytes)
        facts_add(&facts, "bytes", "%s", format_bytes(row->bytes).text);
    if (row->bytes && row->total_ns)
        facts_add(&facts, "bandwidth", "%.3g GB/s", ratio_of(row->bytes, row->total_ns));
    if (row->group == GROUP_LAYERS)
        facts_add(&facts, "type", "%s",
                  profile_string(view->profile, profile_layer(view->profile, row->layer)->type));
    Buffer name = {0};
    append_statistic_name(&name, view->profile, row, true);
    facts_add(&facts, "name", "%s", buffer_text(&name));
    array_free(&name);
    return facts;
}

static void draw_spread(const StatisticsView *view, Canvas *canvas, Rect area, const Statistic *row) {
    size_t instance = view->listing ? table_selected(&view->instance_table) : NO_ROW;
    int marked = instance == NO_ROW ? -1 : histogram_bin(row, view->instances.items[instance].ns);
    area.height--;
    int used = draw_histogram(canvas, area, row->histogram, HISTOGRAM_BINS, marked, HUE_FUNCTION);
    Pen axis = {canvas, area.x, area.y + area.height, area.x + used};
    pen_write(&axis, ROLE_DIM, format_duration(row->min_ns).text);
    pen_write_right(&axis, ROLE_DIM, format_duration(row->max_ns).text);
    axis.x += MAX(axis.end - axis.x - text_width("log scale"), 0) / 2;
    if (histogram_is_logarithmic(row))
        pen_write(&axis, ROLE_FAINT, "log scale");
}

static void draw_pane(StatisticsView *view, Canvas *canvas) {
    Rect pane = view->pane;
    const Statistic *row = statistics_selected(view);
    if (pane.height < 3)
        return;
    canvas_rule(canvas, pane.y);
    Pen pen = {canvas, pane.x + 1, pane.y, pane.x + pane.width - 1};
    Buffer text = {0};
    if (view->listing && row && row->calls > (int64_t)view->instances.count)
        buffer_printf(&text, " the %s longest ", format_count((int64_t)view->instances.count).text);
    else if (!view->listing && view->table.filter.count)
        buffer_printf(&text, " filter: %s ", buffer_text(&view->table.filter));
    else if (view->rows.count == MOST_STATISTICS)
        buffer_printf(&text, " the %s largest rows ", format_count(MOST_STATISTICS).text);
    else if (meaning_of_times(view))
        buffer_printf(&text, " %s ", meaning_of_times(view));
    pen_write_right(&pen, ROLE_DIM, buffer_text(&text));
    if (row) {
        text.count = 0;
        append_statistic_name(&text, view->profile, row, false);
        pen_printf(&pen, ROLE_STRONG, " %s ", buffer_text(&text));

        Rect inside = {pane.x + 2, pane.y + 1, pane.width - 4, pane.height - 1};
        int room = inside.width - FIGURES_WIDTH - 3;
        bool varies = strcmp(format_duration(row->min_ns).text, format_duration(row->max_ns).text) != 0;
        if (room >= LEAST_HISTOGRAM && varies) {
            room = MIN(room / HISTOGRAM_BINS, 4) * HISTOGRAM_BINS;
            draw_spread(view, canvas, (Rect){inside.x, inside.y, room, inside.height}, row);
            inside.x += room + 3;
            inside.width -= room + 3;
        }
        Facts facts = statistics_facts(view);
        facts_flow(facts.items, facts.count - 1, canvas, inside, inside.x);
        facts_free(&facts);
    }
    array_free(&text);
}

void statistics_draw(StatisticsView *view, Canvas *canvas) {
    draw_tabs(view, canvas);
    table_draw(view->listing ? &view->instance_table : &view->table, canvas, view->table_area);
    draw_pane(view, canvas);
}
