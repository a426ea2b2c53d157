/* The treemap, and the list beside it that shares its selection. */
#include "base/text.h"
#include "base/units.h"
#include "views/dashboard.h"
#include "widgets/treemap.h"

#include <stdio.h>

enum { TIME_WIDTH = 9, SHARE_WIDTH = 7 };

typedef struct {
    Canvas *canvas;
    int64_t total; /* shares are of this */
    Buffer scratch;
    bool own_hues; /* a module holds layers of every category */
} Painter;

/* Among Linear layers, only the end of "Linear_10" says anything. A scrap of a name says nothing. */
static const char *tile_title(Painter *painter, const Node *node, const Node *parent, int room) {
    enum { SHORTEST_SCRAP = 4 };
    const char *title = node_title(node, &painter->scratch), *own_part = text_after(title, parent->name);
    bool is_numbered = own_part && *own_part == '_'; /* its siblings' numbers may be longer */
    if (text_width(title) <= room && (!is_numbered || text_width(parent->name) + text_width("_99") <= room))
        return title;
    if (own_part && *own_part && text_width(own_part) <= room) {
        if (is_numbered) /* "#10" reads as a number */
            painter->scratch.items[own_part - title] = '#';
        return own_part;
    }
    return room >= SHORTEST_SCRAP ? title : "";
}

static void draw_sub_tiles(Painter *painter, const Node *node, Rect area) {
    enum { NARROWEST_NAMED = 6 };
    Rect *tiles = dashboard_tiles(node, area);
    for (size_t i = 0; i < node->children.count; i++) {
        Rect tile = tiles[i];
        if (!tile.width || !tile.height)
            continue;
        const Node *child = &node->children.items[i];
        Style style =
            theme_fill(&painter->canvas->theme, (Hue)(painter->own_hues ? child : node)->category, true);
        treemap_begin_tile(painter->canvas, tile, style, false);
        if (tile.width >= NARROWEST_NAMED)
            canvas_name(painter->canvas, tile.x + 1, tile.y, tile.width - 1,
                        tile_title(painter, child, node, tile.width - 1), style);
        Figure time = format_duration(child->weight);
        if (tile.height > 1 && tile.width > text_width(time.text))
            canvas_text(painter->canvas, tile.x + 1, tile.y + 1, tile.width - 1, time.text, style);
        treemap_end_tile(painter->canvas, tile);
    }
    free(tiles);
}

static void draw_tile(Painter *painter, const Node *node, const Node *parent, Rect tile, bool selected) {
    Canvas *canvas = painter->canvas;
    Style style = theme_fill(&canvas->theme, (Hue)node->category, false);
    Style heading = treemap_begin_tile(canvas, tile, style, selected);
    int room = tile.width - 1;
    heading.attributes |= canvas->theme.palette == PALETTE_8 ? 0 : STYLE_BOLD; /* there, bold black is grey */
    int used =
        canvas_name(canvas, tile.x + 1, tile.y, room, tile_title(painter, node, parent, room), heading);
    heading.attributes &= selected ? UINT16_MAX : (uint16_t)~STYLE_BOLD;

    char figures[96];
    Figure share = format_percent(ratio_of(node->weight, painter->total), 0);
    snprintf(figures, sizeof figures, "%s · %s", format_duration(node->weight).text, share.text);
    int heading_lines = 1;
    if (used + 2 + text_width(figures) <= room) {
        canvas_text(canvas, tile.x + 1 + used + 2, tile.y, room, figures, heading);
    } else if (used && tile.height > 1 && text_width(share.text) <= room) {
        canvas_text(canvas, tile.x + 1, tile.y + 1, room, text_width(figures) <= room ? figures : share.text,
                    style);
        heading_lines++;
    }
    Rect body = {tile.x, tile.y + heading_lines, tile.width, tile.height - heading_lines};
    bool children_fill_it = node->kind == NODE_GROUP || node->weight == node->gpu_ns;
    if (children_fill_it && node->children.count > 1 && body.height >= 2 && body.width >= 8)
        draw_sub_tiles(painter, node, body);
    treemap_end_tile(canvas, tile);
}

static void draw_tiles(const Dashboard *dashboard, Painter *painter, const Node *parent) {
    Rect *tiles = dashboard_tiles(parent, dashboard->treemap_area);
    for (size_t i = 0; i < parent->children.count; i++)
        if (tiles[i].width && tiles[i].height)
            draw_tile(painter, &parent->children.items[i], parent, tiles[i],
                      i == dashboard->path[dashboard->depth]);
    free(tiles);
}

static void draw_breadcrumb(const Dashboard *dashboard, Painter *painter) {
    Rect area = dashboard->treemap_area;
    Pen pen = {painter->canvas, area.x, area.y - 1, area.x + area.width};
    if (!dashboard->depth) {
        pen_printf(&pen, ROLE_STRONG, "Runtime by %s",
                   dashboard->grouping == GROUP_BY_TYPE ? "operation type"
                                                        : grouping_names[dashboard->grouping]);
        return;
    }
    pen_write(&pen, ROLE_DIM, "All");
    enum { CRUMB_WIDTH = 16 };
    int first = MAX(1, dashboard->depth + 1 - MAX(area.width / CRUMB_WIDTH, 2));
    pen_write(&pen, ROLE_DIM, first > 1 ? " › …" : "");
    for (int depth = first; depth <= dashboard->depth; depth++) {
        pen_write(&pen, ROLE_DIM, " › ");
        pen_write(&pen, depth == dashboard->depth ? ROLE_STRONG : ROLE_DIM,
                  node_title(dashboard_node(dashboard, depth), &painter->scratch));
    }
}

static void draw_list_heading(const Dashboard *dashboard, Canvas *canvas, const Node *parent) {
    Rect area = dashboard->list_area;
    static const char *const top_levels[GROUPING_COUNT] = {"Type", "Category", "Module", "Kernel", "Phase"};
    Grouping grouping = dashboard->grouping;
    const char *what = parent->kind == NODE_LAYER                            ? "Kernel"
                       : !dashboard->depth || grouping == GROUP_BY_MODULE    ? top_levels[grouping]
                       : grouping == GROUP_BY_PHASE && dashboard->depth == 1 ? "Type"
                                                                             : "Layer";
    char heading[64];
    snprintf(heading, sizeof heading, parent->children.count > (size_t)area.height ? "%s %zu/%zu" : "%s",
             what, dashboard->path[dashboard->depth] + 1, parent->children.count);
    Pen pen = {canvas, area.x + 2, area.y - 1, area.x + area.width};
    pen_column(&pen, ROLE_DIM, MAX(area.width - 2 - TIME_WIDTH - SHARE_WIDTH, 0), heading);
    pen_column(&pen, ROLE_DIM, -TIME_WIDTH, dashboard_lists_gpu_time(dashboard) ? "GPU" : "CPU");
    pen_column(&pen, ROLE_DIM, -SHARE_WIDTH, "Share");
}

static void draw_list(Dashboard *dashboard, Painter *painter, const Node *parent) {
    Rect area = dashboard->list_area;
    size_t selected = dashboard->path[dashboard->depth], height = (size_t)area.height,
           count = parent->children.count;
    size_t lowest_top = selected >= height ? selected + 1 - height : 0,
           highest_top = MIN(selected, count - MIN(count, height));
    dashboard->list_top = CLAMP(dashboard->list_top, lowest_top, highest_top);
    for (size_t i = dashboard->list_top; i < MIN(count, dashboard->list_top + height); i++) {
        const Node *node = &parent->children.items[i];
        Role role = i == selected ? ROLE_SELECTED : node->weight ? ROLE_TEXT : ROLE_DIM;
        Pen pen = {painter->canvas, area.x + 1, area.y + (int)(i - dashboard->list_top), area.x + area.width};
        canvas_put(painter->canvas, area.x, pen.y, U'■',
                   theme_ink(&painter->canvas->theme, (Hue)node->category));
        pen_write(&pen, role, i == selected ? "›" : " ");
        pen_column(&pen, role, MAX(area.width - 2 - TIME_WIDTH - SHARE_WIDTH, 0),
                   node_title(node, &painter->scratch));
        if (dashboard_shows_engine(dashboard) && !node->calls)
            continue;
        pen_column(&pen, role, -TIME_WIDTH, format_duration(node->weight).text);
        pen_column(&pen, role, -SHARE_WIDTH, format_percent(ratio_of(node->weight, painter->total), 1).text);
    }
}

void dashboard_draw_treemap(Dashboard *dashboard, Canvas *canvas) {
    const Node *parent = dashboard_node(dashboard, dashboard->depth);
    Painter painter = {canvas,
                       parent->kind == NODE_LAYER ? dashboard->root.gpu_ns : dashboard->root.weight,
                       {0},
                       dashboard->grouping == GROUP_BY_MODULE};
    draw_breadcrumb(dashboard, &painter);
    if (parent->children.count) {
        draw_tiles(dashboard, &painter, parent);
        draw_list_heading(dashboard, canvas, parent);
        draw_list(dashboard, &painter, parent);
    } else {
        pen_write(&(Pen){canvas, 1, dashboard->treemap_area.y + 1, canvas->width}, ROLE_TEXT,
                  "No layers, operators or GPU work here.");
    }
    array_free(&painter.scratch);
}
