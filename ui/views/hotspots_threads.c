/* The sampled threads, how many ran at once, and the hardware counters. */
#include "base/units.h"
#include "views/hotspots.h"
#include "widgets/bars.h"

#include <inttypes.h>

enum { NAME, THREAD, PROCESS, SHARE, SAMPLES, MOST_BARS = 9 };

static const TableColumn columns[] = {{"Thread", 16, 1, false, 0},
                                      {"Id", 8, 0, true, 0},
                                      {"Pid", 8, 0, true, 2},
                                      {"Share", 7, 0, true, 0},
                                      {"Samples", 9, 0, true, 1}};

static void read_cell(void *context, size_t row, int column, TableCell *cell) {
    const HotspotView *view = context;
    const SampledThread *thread = &view->catalog->sampled_threads.items[row];
    if (column == NAME) {
        buffer_printf(&cell->text, "%s%s", profile_string(view->profile, thread->name),
                      thread->number == thread->pid ? " (main)" : "");
    } else if (column == SHARE) {
        cell_set_share(cell, view->hot.thread_samples[row], view->hot.samples);
    } else if (column == SAMPLES) {
        cell_set_count(cell, view->hot.thread_samples[row]);
    } else {
        cell->value = column == THREAD ? thread->number : thread->pid;
        buffer_printf(&cell->text, "%" PRId64, cell->value);
    }
}

/* None running has a bar of its own. The rest share theirs equally, if they are too many. */
static size_t levels_in_a_bar(const HotspotView *view) {
    size_t room = (size_t)CLAMP(hotspots_body(view).height / 2 - 2, 2, MOST_BARS) - 1;
    return (MAX(view->stacks.concurrency.count, 2) - 2) / room + 1;
}

static int bar_count(const HotspotView *view) {
    size_t levels = view->stacks.concurrency.count, each = levels_in_a_bar(view);
    return levels ? (int)(1 + (levels - 1 + each - 1) / each) : 0;
}

static Rect table_area(const HotspotView *view) {
    Rect area = hotspots_body(view);
    area.height = MAX(area.height - bar_count(view) - 2, 1);
    return area;
}

void threads_place(HotspotView *view) {
    table_place(&view->tables[PANE_THREADS], table_area(view));
}

void threads_reset(HotspotView *view) {
    Table *table = &view->tables[PANE_THREADS];
    table_free(table);
    *table = (Table){columns, LENGTH(columns), read_cell, view, .sort_column = UNSORTED};
    table_set_rows(table, view->catalog->sampled_threads.count);
    table_sort(table, SHARE);
    threads_place(view);
}

static void draw_level(const HotspotView *view, Pen *pen, size_t first, size_t last, double whole_ns) {
    double ns = 0;
    for (size_t level = first; level <= last; level++)
        ns += (double)view->stacks.concurrency.items[level].ns;
    char *title = first == last ? memory_format("%zu", first) : memory_format("%zu-%zu", first, last);
    pen_column(pen, ROLE_TEXT, -7, title);
    free(title);
    pen_column(pen, ROLE_TEXT, -10, format_duration((int64_t)MIN(ns, (double)LONGEST_PROFILE_NS)).text);
    pen_column(pen, ROLE_TEXT, -8, format_percent(ns / whole_ns, 1).text);
    pen->x++;
    Parts gauge = gauge_parts(ns / whole_ns, first ? HUE_LOOP : HUE_MUTED);
    draw_bar(pen, &gauge, CLAMP(pen->end - pen->x, 0, 80));
}

void threads_draw(HotspotView *view, Canvas *canvas) {
    Rect body = hotspots_body(view), top = table_area(view);
    table_draw(&view->tables[PANE_THREADS], canvas, top);
    size_t levels = view->stacks.concurrency.count, each = levels_in_a_bar(view);
    double whole_ns = 0, thread_ns = 0;
    for (size_t level = 0; level < levels; level++) {
        whole_ns += (double)view->stacks.concurrency.items[level].ns;
        thread_ns += (double)view->stacks.concurrency.items[level].ns * (double)level;
    }
    whole_ns = MAX(whole_ns, 1);
    Buffer text = {0};
    int y = top.y + top.height, bottom = body.y + body.height - 1;
    int64_t tenths = (int64_t)(thread_ns / whole_ns * 10 + 0.5);
    buffer_printf(&text, "Threads running at once, over the whole run: %" PRId64 ".%" PRId64 " on average",
                  tenths / 10, tenths % 10);
    hotspots_draw_divider(canvas, (Rect){body.x, y++, body.width, 1}, buffer_text(&text));
    for (size_t first = 0; first < levels && y < bottom; first += first ? each : 1)
        draw_level(view, &(Pen){canvas, body.x, y++, body.x + body.width}, first,
                   first ? MIN(first + each, levels) - 1 : 0, whole_ns);
    Pen pen = {canvas, body.x, bottom, body.x + body.width};
    text.count = 0;
    describe_hardware(&text, &view->catalog->sampling);
    pen_write(&pen, ROLE_DIM, "Hardware: ");
    pen_write(&pen, ROLE_TEXT, buffer_text(&text));
    array_free(&text);
}
