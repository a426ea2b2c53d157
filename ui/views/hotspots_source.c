/* A source file with the samples on each line. It is read from this machine, as a profile holds no source. */
#include "views/hotspots.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TOTAL, SELF, NUMBER, TEXT, LARGEST_SOURCE = 16 << 20, TAB_WIDTH = 4, LONGEST_LINE = 1024 };

static const TableColumn columns[] = {
    {"Total", 7, 0, true, 0}, {"Self", 7, 0, true, 1}, {"Line", 6, 0, true, 0}, {"Source", 16, 1, false, 0}};

static const HotLine *hot_lines(const HotspotView *view) {
    return view->hot.lines.items + view->source.first_hot;
}

static uint32_t line_of_row(const HotspotView *view, size_t row) {
    return view->source.line_starts.count ? (uint32_t)row + 1 : hot_lines(view)[row].line;
}

static size_t first_hot_from(const HotspotView *view, uint32_t line) {
    return hotspots_find_line(&view->hot, view->source.file, line) - view->source.first_hot;
}

static void append_source_line(Buffer *out, const char *text) {
    for (; *text && *text != '\n' && *text != '\r' && out->count < LONGEST_LINE; text++)
        if (*text == '\t')
            buffer_repeat(out, " ", TAB_WIDTH - (int)(out->count % TAB_WIDTH));
        else
            buffer_append(out, text, 1);
}

static void read_cell(void *context, size_t row, int column, TableCell *cell) {
    const HotspotView *view = context;
    const SourcePane *source = &view->source;
    uint32_t line = line_of_row(view, row);
    size_t index = first_hot_from(view, line);
    const HotLine *hot =
        index < source->hot_count && hot_lines(view)[index].line == line ? &hot_lines(view)[index] : NULL;
    cell->role = !hot ? ROLE_DIM : column == TEXT ? ROLE_STRONG : column == TOTAL ? ROLE_ACCENT : ROLE_TEXT;
    if (column == NUMBER)
        buffer_printf(&cell->text, "%" PRIu32, line);
    else if (column == TEXT && source->line_starts.count)
        append_source_line(&cell->text, source->text.items + source->line_starts.items[row]);
    else if (hot && column == TEXT)
        buffer_printf(&cell->text, "(in %s)", view->names[hot->function]);
    else if (hot && (column == TOTAL || hot->self))
        cell_set_share(cell, column == TOTAL ? hot->total : hot->self, view->hot.samples);
}

/* Returns what the user should know about it, or NULL. Opening a device or a pipe could have effects. */
static const char *load(SourcePane *source, const char *path, const Run *run) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return "is not on this machine";
    int file = status.st_size > LARGEST_SOURCE ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return "cannot be read";
    array_reserve(&source->text, (size_t)status.st_size + 1);
    ssize_t length = read(file, source->text.items, (size_t)status.st_size);
    close(file);
    source->text.count = (size_t)MAX(length, 0);
    const char *text = buffer_text(&source->text);
    for (uint32_t i = 0; i < source->text.count; i++)
        if (!i || text[i - 1] == '\n')
            array_push(&source->line_starts, i);
    return status.st_mtime > run->origin_ns / 1000000000 + run->duration_ns / 1000000000 + 1
               ? "is newer than the profile"
               : NULL;
}

static Rect table_area(const HotspotView *view) {
    Rect area = hotspots_body(view);
    return (Rect){area.x, area.y + 1, area.width, MAX(area.height - 1, 1)};
}

void source_place(HotspotView *view) {
    if (view->source.file)
        table_place(&view->source.table, table_area(view));
}

/* With the lines around it in view. */
static void select_hot_line(HotspotView *view, size_t index) {
    Table *table = &view->source.table;
    size_t row = view->source.line_starts.count ? hot_lines(view)[index].line - 1 : index;
    size_t margin = (size_t)table->area.height / 2;
    table_select(table, MIN(row + margin, table->row_count - 1));
    table_select(table, row - MIN(row, margin / 2));
    table_select(table, row);
}

const char *source_open(HotspotView *view, uint32_t function) {
    if (function == NO_ID)
        return "Select a function to see its source";
    const HotTable *functions = &view->hot.tables[BY_FUNCTION];
    uint32_t line = functions->rows.items[functions->row_of[function]].hottest_line;
    StringId file = hotspots_function(view, function)->file;
    if (!file || !line)
        return "It has no source lines: build it with -g, or install its debug file";
    SourcePane *source = &view->source;
    *source = (SourcePane){.file = file, .first_hot = hotspots_find_line(&view->hot, file, 0)};
    while (source->first_hot + source->hot_count < view->hot.lines.count &&
           hot_lines(view)[source->hot_count].file == file)
        source->hot_count++;
    source->problem = load(source, profile_string(view->profile, file), &view->catalog->run);
    if (source->line_starts.count < hot_lines(view)[source->hot_count - 1].line && source->text.items) {
        source->line_starts.count = 0;
        source->problem = "has changed";
    }
    source->table =
        (Table){columns, LENGTH(columns), read_cell, view, .sort_column = UNSORTED, .fixed_order = true};
    table_set_rows(&source->table, source->line_starts.count ? source->line_starts.count : source->hot_count);
    source_place(view);
    select_hot_line(view, first_hot_from(view, line));
    return NULL;
}

void source_close(HotspotView *view) {
    table_free(&view->source.table);
    array_free(&view->source.text);
    array_free(&view->source.line_starts);
    view->source = (SourcePane){0};
}

const char *source_act(HotspotView *view, Action action, Key key) {
    Table *table = &view->source.table;
    if (action == ACTION_BACK || action == ACTION_SOURCE) {
        source_close(view);
    } else if (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH) {
        uint32_t line = line_of_row(view, table_selected(table));
        size_t next = first_hot_from(view, line);
        if (action == ACTION_PREVIOUS_MATCH)
            next--;
        else if (next < view->source.hot_count && hot_lines(view)[next].line == line)
            next++;
        if (next >= view->source.hot_count)
            return "No more lines with samples";
        select_hot_line(view, next);
    } else {
        table_act(table, action, key);
    }
    return NULL;
}

void source_draw(HotspotView *view, Canvas *canvas) {
    SourcePane *source = &view->source;
    Rect body = hotspots_body(view);
    const char *path = profile_string(view->profile, source->file);
    Pen pen = {canvas, body.x, body.y, body.x + body.width};
    pen_write(&pen, ROLE_STRONG, basename(path));
    if (source->problem)
        pen_printf(&pen, ROLE_WARNING, " %s", source->problem);
    pen_printf(&pen, ROLE_DIM, "  %s", path);
    table_draw(&source->table, canvas, table_area(view));
}
