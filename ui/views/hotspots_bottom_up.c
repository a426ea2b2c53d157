/* The tables of functions and of libraries, each with the callers of its selected row. */
#include "base/signature.h"
#include "base/units.h"
#include "views/hotspots.h"
#include "widgets/bars.h"

#include <inttypes.h>
#include <string.h>

enum { NAME, SELF, TOTAL, SAMPLES, LIBRARY, PLACE };

static const TableColumn function_columns[] = {
    {"Function", 20, 3, false, 0}, {"Self", 7, 0, true, 0},      {"Total", 7, 0, true, 0},
    {"Samples", 9, 0, true, 2},    {"Library", 14, 1, false, 1}, {"Hottest line", 18, 1, false, 3},
};
static const TableColumn library_columns[] = {{"Library", 20, 1, false, 0},
                                              {"Self", 7, 0, true, 0},
                                              {"Total", 7, 0, true, 0},
                                              {"Samples", 9, 0, true, 1}};

Hue hue_of_function(const Function *function) {
    static const Hue hues[FUNCTION_KIND_COUNT] = {(Hue)CATEGORY_ACTIVATION, (Hue)CATEGORY_CONVOLUTION,
                                                  HUE_MUTED};
    return hues[function->kind];
}

void hotspots_draw_divider(Canvas *canvas, Rect area, const char *title) {
    canvas_rule(canvas, area.y);
    if (*title)
        pen_printf(&(Pen){canvas, area.x + 1, area.y, area.x + area.width}, ROLE_TEXT, " %s ", title);
}

void add_function_facts(Facts *facts, const HotspotView *view, uint32_t id) {
    const HotTable *table = &view->hot.tables[BY_FUNCTION];
    const HotRow *row = &table->rows.items[table->row_of[id]];
    const Function *function = hotspots_function(view, id);
    const char *file = profile_string(view->profile, function->file);
    facts_add(facts, "everywhere", "self %s, total %s",
              format_percent(ratio_of(row->self, view->hot.samples), 1).text,
              format_percent(ratio_of(row->total, view->hot.samples), 1).text);
    if (function->kind != FUNCTION_MARKER)
        facts_add(facts, "in", "%s", function_library_name(view->profile, function));
    if (*file && row->hottest_line)
        facts_add(facts, "hottest line", "%s:%" PRIu32, file, row->hottest_line);
    facts_add(facts, "name", "%s", view->names[id]);
}

static void append_row_name(Buffer *out, const HotspotView *view, HotspotGrouping grouping,
                            const HotRow *row) {
    if (grouping == BY_FUNCTION)
        append_short_signature(out, view->names[row->function]);
    else
        buffer_append_string(out,
                             function_library_name(view->profile, hotspots_function(view, row->function)));
}

static void read_cell(const HotspotView *view, HotspotGrouping grouping, size_t index, int column,
                      TableCell *cell) {
    const HotRow *row = &view->hot.tables[grouping].rows.items[index];
    const Function *function = hotspots_function(view, row->function);
    cell->role = column >= SAMPLES ? ROLE_DIM : ROLE_TEXT;
    if (column == NAME)
        append_row_name(&cell->text, view, grouping, row);
    else if (column == SELF || column == TOTAL)
        cell_set_share(cell, column == SELF ? row->self : row->total, view->hot.samples);
    else if (column == SAMPLES)
        cell_set_count(cell, row->self);
    else if (column == LIBRARY)
        append_row_name(&cell->text, view, BY_LIBRARY, row);
    else if (function->file && row->hottest_line)
        buffer_printf(&cell->text, "%s:%" PRIu32, basename(profile_string(view->profile, function->file)),
                      row->hottest_line);
}

static void read_function_cell(void *view, size_t row, int column, TableCell *cell) {
    read_cell(view, BY_FUNCTION, row, column, cell);
}

static void read_library_cell(void *view, size_t row, int column, TableCell *cell) {
    read_cell(view, BY_LIBRARY, row, column, cell);
}

static bool accepts_function(void *context, size_t row, const char *filter) {
    const HotspotView *view = context;
    uint32_t id = view->hot.tables[BY_FUNCTION].rows.items[row].function;
    return strcasestr(view->names[id], filter) ||
           strcasestr(function_library_name(view->profile, hotspots_function(view, id)), filter);
}

static Rect table_area(const HotspotView *view) {
    Rect area = hotspots_body(view);
    area.height = MAX(area.height - CLAMP(area.height / 3, 2, 12), 1);
    return area;
}

void bottom_up_place(HotspotView *view) {
    table_place(&view->tables[PANE_FUNCTIONS], table_area(view));
    table_place(&view->tables[PANE_LIBRARIES], table_area(view));
}

void bottom_up_reset(HotspotView *view) {
    for (HotspotGrouping grouping = 0; grouping < HOTSPOT_GROUPING_COUNT; grouping++) {
        Table *table = &view->tables[PANE_FUNCTIONS + grouping];
        table_free(table);
        *table = grouping == BY_FUNCTION
                     ? (Table){function_columns, LENGTH(function_columns), read_function_cell, view,
                               .accepts = accepts_function}
                     : (Table){library_columns, LENGTH(library_columns), read_library_cell, .context = view};
        table->sort_column = SELF;
        table->when_empty = NO_SAMPLES_HERE;
        table_set_rows(table, view->hot.tables[grouping].rows.count);
    }
    bottom_up_place(view);
}

static HotspotGrouping shown_grouping(const HotspotView *view) {
    return view->pane == PANE_LIBRARIES ? BY_LIBRARY : BY_FUNCTION;
}

const HotRow *bottom_up_selected(const HotspotView *view) {
    size_t row = view->pane == PANE_THREADS ? NO_ROW : table_selected(&view->tables[view->pane]);
    return row == NO_ROW ? NULL : &view->hot.tables[shown_grouping(view)].rows.items[row];
}

const char *bottom_up_select_caller(HotspotView *view) {
    const HotRow *row = bottom_up_selected(view);
    if (!row || !row->caller_count)
        return "This has no caller";
    Table *table = &view->tables[view->pane];
    uint32_t caller = view->hot.tables[shown_grouping(view)].callers.items[row->first_caller].caller;
    if (!table_select(table, caller)) {
        table_set_filter(table, "");
        table_select(table, caller);
    }
    return NULL;
}

static void draw_callers(const HotspotView *view, Canvas *canvas, const HotRow *row, Rect area) {
    enum { BAR_WIDTH = 10 };
    const HotTable *table = &view->hot.tables[shown_grouping(view)];
    for (int i = 0; i < area.height && (uint32_t)i < row->caller_count; i++) {
        Pen pen = {canvas, area.x, area.y + i, area.x + area.width};
        if (i && i == area.height - 1 && row->caller_count > (uint32_t)area.height) {
            pen_printf(&pen, ROLE_DIM, "%" PRIu32 " more", row->caller_count - (uint32_t)i);
            break;
        }
        const HotCaller *call = &table->callers.items[row->first_caller + (uint32_t)i];
        const HotRow *caller = &table->rows.items[call->caller];
        double share = ratio_of(call->samples, row->total);
        Parts gauge = gauge_parts(share, hue_of_function(hotspots_function(view, caller->function)));
        pen_column(&pen, ROLE_TEXT, -6, format_percent(share, 1).text);
        pen.x++;
        draw_bar(&pen, &gauge, BAR_WIDTH);
        Buffer name = {0};
        append_row_name(&name, view, shown_grouping(view), caller);
        pen_printf(&pen, ROLE_TEXT, " %s", buffer_text(&name));
        array_free(&name);
    }
}

void bottom_up_draw(HotspotView *view, Canvas *canvas) {
    Rect body = hotspots_body(view), top = table_area(view);
    Table *table = &view->tables[view->pane];
    table_draw(table, canvas, top);
    Rect rest = {body.x, body.y + top.height, body.width, body.height - top.height};
    const HotRow *row = bottom_up_selected(view);
    Buffer title = {0};
    if (row)
        buffer_append_string(&title, row->caller_count ? "Called from" : "Called from nowhere");
    if (table->filter.count)
        buffer_printf(&title, "%sfilter: %s (Esc clears)", row ? " · " : "", buffer_text(&table->filter));
    hotspots_draw_divider(canvas, rest, buffer_text(&title));
    array_free(&title);
    if (row)
        draw_callers(view, canvas, row, (Rect){rest.x, rest.y + 1, rest.width, rest.height - 1});
}
