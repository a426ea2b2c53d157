/* Only the rows on screen are previewed, unless the order or the filter needs them all. */
#include "base/text.h"
#include "base/units.h"
#include "views/browser.h"
#include "widgets/bars.h"
#include "widgets/file_name.h"

#include <string.h>
#include <time.h>

enum { NAME, FORMAT, DATE, SIZE, COMMAND, GPU, DURATION, UTILIZATION };
enum { BAR_WIDTH = 7, UTILIZATION_WIDTH = BAR_WIDTH + 5, TABLE_MARGIN = 2, PANE_LINES = 4 };

static const TableColumn columns[] = {
    [NAME] = {"Name", 22, 3, false, 0},       [FORMAT] = {"Format", 12, 0, false, 4},
    [DATE] = {"Date", 12, 0, true, 1},        [SIZE] = {"Size", 9, 0, true, 5},
    [COMMAND] = {"Command", 10, 2, false, 2}, [GPU] = {"GPU", 11, 1, false, 3},
    [DURATION] = {"Duration", 9, 0, true, 0}, [UTILIZATION] = {"Utilization", UTILIZATION_WIDTH, 0, true, 0},
};

static Figure format_date(int64_t seconds, bool in_full) {
    Figure date = {"-"};
    time_t then = (time_t)seconds, now = time(NULL);
    struct tm parts, today;
    if (!localtime_r(&then, &parts) || !localtime_r(&now, &today))
        return date;
    bool this_year = parts.tm_year == today.tm_year;
    strftime(date.text, sizeof date.text, in_full ? "%F %T" : this_year ? "%b %d %R" : "%F", &parts);
    return date;
}

/* The maker's name would take most of a narrow column. */
static void append_gpu(Buffer *out, const char *gpu) {
    const char *maker = strstr(gpu, "NVIDIA ");
    buffer_append(out, gpu, maker ? (size_t)(maker - gpu) : 0);
    buffer_append_string(out, maker ? maker + strlen("NVIDIA ") : gpu);
}

static void read_preview_cell(const ListedFile *file, const Preview *preview, int column, TableCell *cell) {
    bool has_gpu_time = account_total(&preview->account) > 0;
    cell->value = UNKNOWN; /* sorts last */
    if (!file->format)
        return;
    if (column == COMMAND && (preview->failure || preview->synthetic || !preview->known)) {
        buffer_append_string(&cell->text, preview->failure ? "damaged"
                                          : preview->known ? "SYNTHETIC"
                                                           : "not opened");
        cell->role = preview->failure || preview->known ? ROLE_WARNING : ROLE_FAINT;
    } else if (column == COMMAND && preview->command) {
        buffer_append_string(&cell->text, preview->command);
        cell->value = 0;
    } else if (column == GPU && preview->gpu) {
        append_gpu(&cell->text, preview->gpu);
        cell->value = 0;
    } else if (column == DURATION && preview->duration_ns != UNKNOWN) {
        cell_set_duration(cell, preview->duration_ns);
    } else if (column == UTILIZATION && has_gpu_time) {
        cell->value = (int64_t)(account_utilization(&preview->account) * 1e9);
        buffer_append_string(&cell->text, format_percent(account_utilization(&preview->account), 0).text);
    } else {
        buffer_append_string(&cell->text, "-");
        cell->role = ROLE_FAINT;
    }
}

static void read_cell(void *context, size_t row, int column, TableCell *cell) {
    Browser *browser = context;
    const ListedFile *file = listing_file(browser->listing, row);
    if (column == NAME) {
        append_file_name(&cell->text, file->name, cell->room && file->format ? cell->room : INT32_MAX);
        buffer_append_string(&cell->text, file->format ? "" : "/");
        cell->role = file->format ? ROLE_TEXT : ROLE_ACCENT;
    } else if (column == FORMAT) {
        buffer_append_string(&cell->text, file->format ? file->format : "folder");
        cell->role = ROLE_DIM;
    } else if (column == DATE) {
        buffer_append_string(&cell->text, format_date(file->modified_s, false).text);
        cell->value = file->format ? file->modified_s : UNKNOWN; /* folders come after the files */
        cell->role = ROLE_DIM;
    } else if (column == SIZE) {
        buffer_append_string(&cell->text, file->size == UNKNOWN ? "" : format_bytes(file->size).text);
        cell->value = file->size;
        cell->role = ROLE_DIM;
    } else {
        read_preview_cell(file, listing_preview(browser->listing, row), column, cell);
    }
}

static bool accepts(void *context, size_t row, const char *filter) {
    Browser *browser = context;
    const ListedFile *file = listing_file(browser->listing, row);
    if (strcasestr(file->name, filter) || (file->format && !strcasecmp(file->format, filter)))
        return true;
    const Preview *preview = listing_preview(browser->listing, row);
    return (preview->command && strcasestr(preview->command, filter)) ||
           (preview->gpu && strcasestr(preview->gpu, filter));
}

bool browser_column_needs_previews(int column) {
    return column >= COMMAND;
}

static bool prepare_sort(void *context, int column) {
    return !browser_column_needs_previews(column) || listing_preview_all(((Browser *)context)->listing);
}

void browser_set_up_table(Browser *browser) {
    browser->table = (Table){
        .columns = columns,
        .column_count = LENGTH(columns),
        .read_cell = read_cell,
        .context = browser,
        .accepts = accepts,
        .prepare_sort = prepare_sort,
        .sort_column = DATE,
        .when_empty = "No profiles or traces here. Record one: dlperf-tui run COMMAND",
    };
}

void browser_place(Browser *browser, Rect area) {
    int pane = area.height >= 16 ? PANE_LINES : 0;
    browser->area = area;
    table_place(&browser->table, (Rect){area.x, area.y + 1, area.width, MAX(area.height - 1 - pane, 0)});
}

Facts browser_facts(Browser *browser) {
    Facts facts = {0};
    size_t row = table_selected(&browser->table);
    if (row == NO_ROW)
        return facts;
    const ListedFile *file = listing_file(browser->listing, row);
    const Preview *preview = listing_preview(browser->listing, row);
    facts_add(&facts, file->format ? file->format : "folder", "%s", file->name);
    if (preview->failure)
        facts_add(&facts, "error", "%s", preview->failure);
    if (preview->known && !preview->complete)
        facts_add(&facts, "state", "incomplete");
    if (file->size != UNKNOWN)
        facts_add(&facts, "size", "%s", format_bytes(file->size).text);
    facts_add(&facts, "modified", "%s", format_date(file->modified_s, true).text);
    if (preview->gpu)
        facts_add(&facts, "GPU", "%s", preview->gpu);
    if (preview->command)
        facts_add(&facts, "command", "%s", preview->command);
    return facts;
}

static void draw_heading(const Browser *browser, Pen pen) {
    const Table *table = &browser->table;
    Buffer count = {0};
    if (table->filter.count)
        buffer_printf(&count, "  \"%.*s\": %zu of", (int)table->filter.count, table->filter.items,
                      table->shown);
    buffer_printf(&count, " %zu item%s", table->row_count, plural((int64_t)table->row_count));
    pen_write_right(&pen, ROLE_DIM, buffer_text(&count));
    pen_column(&pen, ROLE_STRONG, MAX(pen.end - pen.x, 0), browser->folder);
    array_free(&count);
}

/* The marks go in the table's left margin, and the bars in the left of its last column. */
static void decorate_rows(Browser *browser, Canvas *canvas) {
    const Table *table = &browser->table;
    int end = table->area.x + table->area.width - TABLE_MARGIN, y = table->area.y + 1;
    for (size_t at = table->top; at < table->shown && y < table->area.y + table->area.height; at++, y++) {
        size_t row = table_row_at(table, at);
        int mark = browser_mark_of(browser, listing_file(browser->listing, row)->path);
        if (mark != MARK_COUNT)
            canvas_put(canvas, table->area.x, y, (uint32_t)('A' + mark),
                       theme_text(&canvas->theme, ROLE_WARNING));
        const Account *account = &listing_preview(browser->listing, row)->account;
        Parts parts = gpu_parts(account->ns);
        if (account_total(account) > 0)
            draw_bar(&(Pen){canvas, end - UTILIZATION_WIDTH, y, end}, &parts, BAR_WIDTH);
    }
}

static void draw_pane(Browser *browser, Canvas *canvas, Rect area) {
    canvas_rule(canvas, area.y);
    size_t row = table_selected(&browser->table);
    if (row == NO_ROW)
        return;
    Facts facts = browser_facts(browser);
    facts_flow(facts.items, facts.count, canvas, (Rect){area.x, area.y + 1, area.width, area.height - 2},
               area.x);
    facts_free(&facts);
    const Preview *preview = listing_preview(browser->listing, row);
    Pen pen = {canvas, area.x, area.y + area.height - 1, area.x + area.width};
    Parts parts = gpu_parts(preview->account.ns);
    if (account_total(&preview->account) > 0) {
        draw_bar(&pen, &parts, area.width / 4);
        pen.x += 2;
        draw_legend(&pen, &parts);
    } else if (!preview->known && !preview->failure && listing_file(browser->listing, row)->format) {
        pen_write(&pen, ROLE_DIM, "A trace's figures show here once it has been opened.");
    }
}

void browser_draw(Browser *browser, Canvas *canvas) {
    Rect area = browser->area, table = browser->table.area;
    draw_heading(browser, (Pen){canvas, area.x + 1, area.y, area.x + area.width - 1});
    table_draw(&browser->table, canvas, table);
    decorate_rows(browser, canvas);
    int pane_y = table.y + table.height;
    if (pane_y < area.y + area.height)
        draw_pane(browser, canvas, (Rect){area.x + 1, pane_y, area.width - 2, PANE_LINES});
}
