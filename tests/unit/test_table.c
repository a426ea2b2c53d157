/* The table widget. */
#include "base/text.h"
#include "unit.h"
#include "widgets/table.h"

#include <string.h>

static const TableColumn columns[] = {
    {"Name", 8, .grow = 1},
    {"Time", 8, .numeric = true},
    {"Extra", 20, .numeric = true, .expendable = 1},
};

static const struct {
    const char *name;
    int64_t ns;
} rows[] = {{"relu", 20}, {"Conv", 300}, {"bias", UNKNOWN}, {"conv_t", 100}};

static void read_row(void *reads, size_t row, int column, TableCell *cell) {
    ++*(size_t *)reads;
    if (column)
        cell_set_duration(cell, rows[row % LENGTH(rows)].ns);
    else
        buffer_append_string(&cell->text, rows[row % LENGTH(rows)].name);
}

static Table new_table(size_t *reads, int sort_column, size_t count) {
    Table table = {columns, LENGTH(columns), read_row, reads, .sort_column = sort_column};
    table_set_rows(&table, count);
    table_place(&table, (Rect){0, 0, 30, 5});
    return table;
}

static void assert_order(const Table *table, const char *expected) {
    assert_int_equal(table->shown, strlen(expected));
    for (size_t i = 0; expected[i]; i++)
        assert_int_equal(table_row_at(table, i), expected[i] - '0');
}

static void assert_line(Table *table, int y, const char *expected) {
    Canvas canvas = {0};
    canvas_resize(&canvas, table->area.width, table->area.height);
    canvas_fill(&canvas, table->area, ' ', (Style){0});
    table_draw(table, &canvas, table->area);
    Buffer line = {0};
    for (int x = 0; x < canvas.width; x++)
        utf8_append(&line, canvas.cells[y * canvas.width + x].character);
    assert_string_equal(buffer_text(&line), expected);
    array_free(&line);
    canvas_free(&canvas);
}

static void sorts_by_any_visible_column_with_unknowns_last(void **state) {
    (void)state;
    size_t reads = 0;
    Table table = new_table(&reads, 1, LENGTH(rows));
    assert_order(&table, "1302");
    assert_line(&table, 0, "  Name                 ↓Time  ");
    assert_line(&table, 1, " ▸Conv                300 ns  ");
    table_act(&table, ACTION_RIGHT, (Key){0});
    assert_int_equal(table.sort_column, 1);
    table_act(&table, ACTION_CLICK, (Key){INPUT_CLICK, 25, 0});
    assert_order(&table, "0312");
    table_act(&table, ACTION_LEFT, (Key){0});
    assert_order(&table, "2130");
    table_free(&table);
}

static void a_filter_keeps_the_selection_if_it_can(void **state) {
    (void)state;
    size_t reads = 0;
    Table table = new_table(&reads, UNSORTED, LENGTH(rows));
    table_act(&table, ACTION_CLICK, (Key){INPUT_CLICK, 3, 4});
    table_set_filter(&table, "CONV");
    assert_order(&table, "13");
    assert_int_equal(table_selected(&table), 3);
    table_set_filter(&table, "pool");
    table_act(&table, ACTION_DOWN, (Key){0});
    assert_true(table_selected(&table) == NO_ROW);
    assert_line(&table, 1, "  Nothing matches \"pool\"      ");
    table_set_filter(&table, "");
    assert_order(&table, "0123");
    table_free(&table);
}

static void only_the_rows_on_screen_are_read(void **state) {
    (void)state;
    size_t reads = 0;
    Table table = new_table(&reads, UNSORTED, 1000000);
    table_act(&table, ACTION_LAST, (Key){0});
    assert_line(&table, 4, " ▸conv_t              100 ns ▌");
    assert_int_equal(reads, 4 * 2);
    table_act(&table, ACTION_PAGE_UP, (Key){0});
    assert_int_equal(table_selected(&table), 999995);
    table_free(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_by_any_visible_column_with_unknowns_last),
        cmocka_unit_test(a_filter_keeps_the_selection_if_it_can),
        cmocka_unit_test(only_the_rows_on_screen_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
