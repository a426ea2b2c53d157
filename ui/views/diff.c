#include "views/diff.h"

#include "base/signature.h"
#include "run.h"
#include "widgets/file_name.h"

#include <math.h>
#include <string.h>

enum { COLUMN_NAME, COLUMN_BEFORE, COLUMN_AFTER, COLUMN_CHANGE, COLUMN_SHARE, COLUMN_CALLS, COLUMN_COUNT };

static const char *const level_titles[LEVEL_COUNT] = {"Category", "Type", "Layer", "Kernel"};

static void read_cell(void *context, size_t index, int column, TableCell *cell) {
    const Difference *row = ((DiffPage *)context)->rows.items[index];
    const Amount *before = &row->sides[BEFORE], *after = &row->sides[AFTER];
    if (column == COLUMN_NAME) {
        append_short_signature(&cell->text, without_namespace(row->name));
    } else if (column == COLUMN_BEFORE || column == COLUMN_AFTER) {
        const Amount *amount = column == COLUMN_BEFORE ? before : after;
        cell_set_duration(cell, amount_is_present(amount) ? llround(amount->ns) : UNKNOWN);
    } else if (column == COLUMN_CHANGE) {
        cell->value = llround(difference_ns(row));
        buffer_append_string(&cell->text, format_time_change(difference_ns(row)).text);
    } else if (column == COLUMN_SHARE) {
        cell_set_share(cell, llround(row->share * 1e15), (int64_t)1e15);
    } else if (difference_presence(row)) {
        cell->value = llround((after->calls - before->calls) * 100);
        cell->role = ROLE_WARNING;
        buffer_append_string(&cell->text, difference_presence(row));
    } else {
        cell->value = llround((after->calls - before->calls) * 100);
        buffer_append_string(&cell->text, format_calls(before->calls).text);
        if (cell->value)
            buffer_printf(&cell->text, " → %s", format_calls(after->calls).text);
    }
}

static bool accepts(void *context, size_t index, const char *filter) {
    const Difference *row = ((DiffPage *)context)->rows.items[index];
    return strcasestr(row->name, filter) || (row->type && strcasestr(row->type, filter)) ||
           (difference_presence(row) && !strcasecmp(difference_presence(row), filter));
}

static bool lies_within(const DiffPage *page, const Difference *row) {
    const Difference *category = page->parents[LEVEL_CATEGORY], *type = page->parents[LEVEL_TYPE];
    if (type)
        return !strcmp(row->type, type->name);
    return !category || row->category == category->category;
}

static void show_level(DiffPage *page, Level level) {
    page->level = level;
    page->rows.count = 0;
    array_each (row, &page->comparison->levels[level])
        if (lies_within(page, row) &&
            (amount_is_present(&row->sides[BEFORE]) || amount_is_present(&row->sides[AFTER])))
            array_push(&page->rows, row);
    page->columns[COLUMN_NAME].title = level_titles[level];
    page->table.filter.count = 0;
    table_set_rows(&page->table, page->rows.count);
    if (page->table.shown)
        table_select(&page->table, table_row_at(&page->table, 0));
}

static void start_page(DiffPage *page, const Comparison *comparison) {
    static const TableColumn columns[COLUMN_COUNT] = {{"", 12, 1, false, 0},    {"Before", 9, 0, true, 2},
                                                      {"After", 9, 0, true, 1}, {"Change", 10, 0, true, 0},
                                                      {"Share", 7, 0, true, 3}, {"Calls", 13, 0, true, 4}};
    const char *before = comparison->sides[BEFORE].path, *after = comparison->sides[AFTER].path;
    bool same_names = !strcmp(base_name(before), base_name(after));
    page->comparison = comparison;
    page->title = memory_format("%s → %s", same_names ? before : base_name(before),
                                same_names ? after : base_name(after));
    memcpy(page->columns, columns, sizeof columns);
    page->table = (Table){.columns = page->columns,
                          .column_count = COLUMN_COUNT,
                          .read_cell = read_cell,
                          .context = page,
                          .accepts = accepts,
                          .sort_column = COLUMN_SHARE,
                          .when_empty = "Nothing at this level"};
    show_level(page, comparison->best_level);
}

DiffPage *diff_page_new(const Comparison *comparison) {
    DiffPage *page = memory_new(1, sizeof *page);
    start_page(page, comparison);
    return page;
}

static void destroy(void *state) {
    DiffPage *page = state;
    comparison_free(&page->owned);
    table_free(&page->table);
    array_free(&page->rows);
    free(page->title);
    free(page);
}

Reply diff_page_open(const char *before, const char *after, const char *rules_path, Error *error) {
    DiffPage *page = memory_new(1, sizeof *page);
    if (!comparison_open(&page->owned, before, after, PER_BEST_UNIT, rules_path, error)) {
        destroy(page);
        return reply_message(error->message);
    }
    start_page(page, &page->owned);
    return (Reply){REPLY_OPEN_PAGE, .view = VIEW_DIFF, .page = page, .title = page->title};
}

bool ui_run_diff(const Comparison *comparison, const UiOptions *options, Error *error) {
    DiffPage *page = diff_page_new(comparison);
    UiOptions titled = *options;
    titled.title = page->title;
    return run_page(VIEW_DIFF, page, &titled, error);
}

static const Difference *selected_row(const DiffPage *page) {
    size_t index = table_selected(&page->table);
    return index == NO_ROW ? NULL : page->rows.items[index];
}

static Reply drill_down(DiffPage *page) {
    if (!selected_row(page) || page->level >= LEVEL_LAYER)
        return reply_message("Nothing lies below this; e shows its details");
    page->parents[page->level] = selected_row(page);
    show_level(page, page->level + 1);
    return reply_message(NULL);
}

static Reply go_up(DiffPage *page) {
    if (page->table.filter.count) {
        table_set_filter(&page->table, "");
        return reply_message(NULL);
    }
    const Difference *parent = page->level ? page->parents[page->level - 1] : NULL;
    if (!parent)
        return (Reply){.kind = REPLY_BACK};
    page->parents[page->level - 1] = NULL;
    show_level(page, page->level - 1);
    for (size_t i = 0; i < page->rows.count; i++)
        if (page->rows.items[i] == parent)
            table_select(&page->table, i);
    return reply_message(NULL);
}

static void click_tile(DiffPage *page, Key key) {
    DiffTiles tiles = diff_tiles(page);
    array_each (tile, &tiles)
        if (rect_contains(tile->area, key.x, key.y))
            table_select(&page->table, tile->row);
    array_free(&tiles);
}

static Reply act(void *state, Action action, Key key) {
    DiffPage *page = state;
    if (action == ACTION_OPEN)
        return drill_down(page);
    if (action == ACTION_BACK)
        return go_up(page);
    if (action == ACTION_FILTER)
        return (Reply){REPLY_PROMPT, .label = "Filter", .example = "part of a name, appeared, or vanished"};
    if (action == ACTION_GROUP) {
        memset((void *)page->parents, 0, sizeof page->parents);
        show_level(page, (page->level + 1) % (page->comparison->has_operations ? LEVEL_COUNT : LEVEL_KERNEL));
    } else if (action == ACTION_CLICK && rect_contains(page->treemap_area, key.x, key.y)) {
        click_tile(page, key);
    } else {
        table_act(&page->table, action, key);
    }
    return reply_message(NULL);
}

static const char *accept_filter(void *state, Action purpose, const char *text) {
    (void)purpose;
    table_set_filter(&((DiffPage *)state)->table, text);
    return NULL;
}

static void add_amounts(Facts *facts, const char *key, double before_calls, double after_calls,
                        double before_ns, double after_ns) {
    facts_add(facts, key, "%s → %s (%s), in %s → %s calls", format_duration(llround(before_ns)).text,
              format_duration(llround(after_ns)).text, format_time_change(after_ns - before_ns).text,
              format_calls(before_calls).text, format_calls(after_calls).text);
}

static Facts details(void *state) {
    const DiffPage *page = state;
    const Comparison *comparison = page->comparison;
    const Difference *row = selected_row(page);
    Facts facts = {0};
    if (row) {
        const Amount *before = &row->sides[BEFORE], *after = &row->sides[AFTER];
        facts_add(&facts, level_titles[page->level], "%s", row->name);
        if (row->type)
            facts_add(&facts, "Type", "%s", row->type);
        if (page->level != LEVEL_CATEGORY)
            facts_add(&facts, "Category", "%s", category_names[row->category]);
        if (comparison->unit != PER_RUN)
            add_amounts(&facts, comparison->unit == PER_CALL ? "Per call" : "Per iteration", before->calls,
                        after->calls, before->ns, after->ns);
        add_amounts(&facts, "Whole run", before->total_calls, after->total_calls, before->total_ns,
                    after->total_ns);
    }
    for (int i = 0; i < SIDE_COUNT; i++) {
        Buffer text = {0};
        describe_side(&text, comparison, i);
        facts_add(&facts, i == BEFORE ? "Before" : "After", "%s: %s, median %s", comparison->sides[i].path,
                  buffer_text(&text), format_duration(comparison->sides[i].median_ns).text);
        array_free(&text);
    }
    array_each (note, &comparison->notes)
        facts_add(&facts, "Note", "%s", *note);
    return facts;
}

static void place(void *page, Rect area) {
    diff_place(page, area);
}

static void draw(void *page, Canvas *canvas) {
    diff_draw(page, canvas);
}

static const char *hint(const void *state, Action action, const char *usual) {
    const DiffPage *page = state;
    return action_is_sideways(action) || (action == ACTION_OPEN && page->level >= LEVEL_LAYER) ? NULL : usual;
}

const View diff_view = {
    .title = "Diff",
    .destroy = destroy,
    .place = place,
    .act = act,
    .accept = accept_filter,
    .details = details,
    .draw = draw,
    .hint = hint,
};
