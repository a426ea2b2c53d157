/* The diff page's layout and drawing. Red is slower and blue is faster, and every figure has its sign. */
#include "base/signature.h"
#include "base/text.h"
#include "views/diff.h"
#include "widgets/bars.h"
#include "widgets/treemap.h"

#include <math.h>

enum { SIDE_BY_SIDE = 140, TALL_ENOUGH_FOR_TILES = 8, LABEL_WIDTH = 7, TIME_WIDTH = 9 };

static bool has_main_change(const Comparison *comparison) {
    Buffer text = {0};
    bool has = describe_main_change(&text, comparison);
    array_free(&text);
    return has;
}

static int shown_notes(const DiffPage *page) {
    return MIN((int)page->comparison->notes.count, MAX(page->area.height / 12, 1));
}

void diff_place(DiffPage *page, Rect area) {
    page->area = area;
    const Comparison *comparison = page->comparison;
    /* The verdict, the two sides and the levels are always there. */
    int header =
        4 + has_main_change(comparison) + comparison->has_operations + shown_notes(page) + (area.height > 30);
    Rect body = {area.x + 1, area.y + header, MAX(area.width - 2, 0), MAX(area.height - header, 0)};
    page->treemap_area = page->table_area = body;
    if (area.width >= SIDE_BY_SIDE) {
        page->treemap_area.width = body.width / 2;
        page->table_area.x += body.width / 2 + 1;
        page->table_area.width -= body.width / 2 + 1;
    } else {
        page->treemap_area.height = body.height >= TALL_ENOUGH_FOR_TILES ? body.height / 2 : 0;
        page->table_area.y += page->treemap_area.height;
        page->table_area.height -= page->treemap_area.height;
    }
    table_place(&page->table, page->table_area);
}

static int by_row(const void *left, const void *right) {
    return COMPARE(((const DiffTile *)left)->row, ((const DiffTile *)right)->row);
}

DiffTiles diff_tiles(const DiffPage *page) {
    DiffTiles tiles = {0};
    for (size_t position = 0; position < page->table.shown; position++)
        array_push(&tiles, (DiffTile){.row = table_row_at(&page->table, position)});
    array_sort(&tiles, by_row);
    int64_t *weights = memory_new(tiles.count, sizeof *weights);
    Rect *areas = memory_new(tiles.count, sizeof *areas);
    for (size_t i = 0; i < tiles.count; i++)
        weights[i] = llround(page->rows.items[tiles.items[i].row]->share * 1e12);
    treemap_layout(weights, tiles.count, page->treemap_area, areas);
    for (size_t i = 0; i < tiles.count; i++)
        tiles.items[i].area = areas[i];
    free(weights);
    free(areas);
    return tiles;
}

static Hue hue_of_change(double change) {
    return change > 0 ? HUE_SLOWER : HUE_FASTER;
}

static void draw_tile(Canvas *canvas, const Difference *row, Rect tile, bool selected) {
    enum { SHORTEST_SCRAP = 4 };
    double change = difference_ns(row);
    Style style = theme_fill(&canvas->theme, hue_of_change(change), false);
    /* Without colour, only what got slower is filled. */
    if (canvas->theme.palette == PALETTE_MONO && change < 0)
        style = theme_text(&canvas->theme, ROLE_TEXT);
    Style heading = treemap_begin_tile(canvas, tile, style, selected);
    Buffer name = {0};
    append_function_name(&name, row->name);
    Figure figure = format_time_change(change);
    int room = tile.width - 1, figure_width = text_width(figure.text);
    int used = room >= SHORTEST_SCRAP
                   ? canvas_name(canvas, tile.x + 1, tile.y, room, buffer_text(&name), heading)
                   : 0;
    if (tile.height > 1 && figure_width <= room)
        canvas_text(canvas, tile.x + 1, tile.y + 1, room, figure.text, style);
    else if (used + 1 + figure_width <= room)
        canvas_text(canvas, tile.x + 2 + used, tile.y, figure_width, figure.text, heading);
    if (tile.height > 2 && difference_presence(row) && text_width(difference_presence(row)) <= room)
        canvas_text(canvas, tile.x + 1, tile.y + 2, room, difference_presence(row), style);
    treemap_end_tile(canvas, tile);
    array_free(&name);
}

static void draw_treemap(const DiffPage *page, Canvas *canvas) {
    DiffTiles tiles = diff_tiles(page);
    bool any = false;
    array_each (tile, &tiles) {
        if (tile->area.width <= 0 || tile->area.height <= 0)
            continue;
        draw_tile(canvas, page->rows.items[tile->row], tile->area, tile->row == table_selected(&page->table));
        any = true;
    }
    Rect area = page->treemap_area;
    if (!any && area.height > 1)
        pen_write(&(Pen){canvas, area.x, area.y + 1, area.x + area.width}, ROLE_DIM, "No change here");
    array_free(&tiles);
}

/* Both bars have one scale, so the longer one is the slower side. */
static void draw_side(const DiffPage *page, Pen *pen, int index) {
    const Comparison *comparison = page->comparison;
    const Side *side = &comparison->sides[index];
    int64_t account[GPU_PART_COUNT];
    for (int part = 0; part < GPU_PART_COUNT; part++)
        account[part] = llround(side->account[part]);
    Parts parts = comparison->has_operations ? gpu_parts(account) : gauge_parts(1, HUE_FUNCTION);
    double longest = MAX(comparison->sides[BEFORE].time.mean, comparison->sides[AFTER].time.mean);
    int room = page->area.width / 3;
    pen_column(pen, ROLE_DIM, LABEL_WIDTH, index == BEFORE ? "Before" : "After");
    pen_column(pen, ROLE_TEXT, TIME_WIDTH, format_duration(llround(side->time.mean)).text);
    int start = pen->x;
    draw_bar(pen, &parts, MAX((int)lround(side->time.mean / longest * room), 1));
    pen->x = start + room + 1;
    Buffer text = {0};
    describe_side(&text, comparison, index);
    pen_write(pen, ROLE_DIM, buffer_text(&text));
    array_free(&text);
}

static void draw_account_changes(const Comparison *comparison, Pen *pen) {
    enum { ROOM_TO_INDENT = 100 };
    pen->x += pen->end >= ROOM_TO_INDENT ? LABEL_WIDTH : 0;
    for (GpuPart part = 0; part < GPU_PART_COUNT; part++) {
        double before = comparison->sides[BEFORE].account[part],
               after = comparison->sides[AFTER].account[part];
        if (MAX(before, after) < comparison->sides[BEFORE].time.mean / 500)
            continue;
        /* A clipped figure would read as another. */
        if (pen->x + text_width(gpu_part_names[part]) + 3 +
                text_width(format_time_change(after - before).text) >
            pen->end)
            continue;
        canvas_put(pen->canvas, pen->x++, pen->y, part == GPU_IDLE ? U'░' : U'■',
                   theme_ink(&pen->canvas->theme, hue_of_gpu_part(part)));
        pen_printf(pen, ROLE_DIM, " %s ", gpu_part_names[part]);
        pen_printf(pen, ROLE_TEXT, "%s  ", format_time_change(after - before).text);
    }
}

static void draw_levels(const DiffPage *page, Pen *pen) {
    const Comparison *comparison = page->comparison;
    pen_printf(pen, ROLE_STRONG, "%s time per %s by", comparison->by_gpu_time ? "GPU" : "CPU",
               unit_names[comparison->unit]);
    for (Level level = 0; level < (comparison->has_operations ? LEVEL_COUNT : LEVEL_KERNEL); level++)
        pen_printf(pen, level == page->level ? ROLE_ACCENT : ROLE_DIM, level == page->level ? " [%s]" : " %s",
                   level_names[level]);
    for (Level level = 0; level < page->level; level++)
        if (page->parents[level])
            pen_printf(pen, ROLE_STRONG, " › %s", page->parents[level]->name);
    if (page->table.filter.count)
        pen_printf(pen, ROLE_WARNING, "  /%.*s", (int)page->table.filter.count, page->table.filter.items);
    for (Hue hue = HUE_FASTER; hue >= HUE_SLOWER && pen->end - pen->x > (hue == HUE_FASTER ? 20 : 10);
         hue--) {
        if (pen->canvas->theme.palette == PALETTE_MONO)
            break;
        pen->end -= text_width(" slower ");
        canvas_text(pen->canvas, pen->end, pen->y, text_width(" slower "),
                    hue == HUE_SLOWER ? " slower " : " faster ", theme_fill(&pen->canvas->theme, hue, false));
    }
}

void diff_draw(DiffPage *page, Canvas *canvas) {
    const Comparison *comparison = page->comparison;
    int x = page->area.x + 1, y = page->area.y, end = page->area.x + page->area.width - 1;
    Buffer text = {0};
    describe_verdict(&text, comparison);
    Style style = comparison->change.verdict == VERDICT_SAME
                      ? theme_text(&canvas->theme, ROLE_STRONG)
                      : theme_lettering(&canvas->theme, hue_of_change(comparison->change.ratio));
    style.attributes |= STYLE_BOLD;
    canvas_text(canvas, x, y++, end - x, buffer_text(&text), style);
    text.count = 0;
    if (describe_main_change(&text, comparison))
        pen_write(&(Pen){canvas, x, y++, end}, ROLE_TEXT, buffer_text(&text));
    array_free(&text);
    for (int side = 0; side < SIDE_COUNT; side++)
        draw_side(page, &(Pen){canvas, x, y++, end}, side);
    if (comparison->has_operations)
        draw_account_changes(comparison, &(Pen){canvas, x, y++, end});
    for (int i = 0, shown = shown_notes(page); i < shown; i++) {
        Pen pen = {canvas, x, y++, end};
        if (i == shown - 1 && (size_t)shown < comparison->notes.count)
            pen_write_right(&pen, ROLE_DIM, " e: more");
        pen_write(&pen, ROLE_WARNING, "Note: ");
        pen_write(&pen, ROLE_TEXT, comparison->notes.items[i]);
    }
    draw_levels(page, &(Pen){canvas, x, page->treemap_area.y - 1, end});
    draw_treemap(page, canvas);
    table_draw(&page->table, canvas, page->table_area);
}
