/* The flame graph, with callers above callees. A frame draws only the nodes that fill a cell. */
#include "base/text.h"
#include "base/units.h"
#include "views/hotspots.h"

#include <string.h>

static const FlameNode *node_at(const HotspotView *view, uint32_t id) {
    return &view->hot.nodes.items[id];
}

static Rect graph_area(const HotspotView *view) {
    Rect area = hotspots_body(view);
    area.height = MAX(area.height - (area.height >= 30 ? 5 : 4), 1);
    return area;
}

static bool holds(const FlameNode *outer, const FlameNode *inner) {
    return inner->depth >= outer->depth && inner->start >= outer->start &&
           inner->start + inner->total <= outer->start + outer->total;
}

static int column_of(const HotspotView *view, int64_t sample) {
    const FlameNode *zoomed = node_at(view, view->flame.zoomed);
    return (int)(CLAMP(ratio_of(sample - zoomed->start, zoomed->total), 0, 1) * graph_area(view).width + 0.5);
}

/* Zooms out as far as is needed to hold it. */
static void select_node(HotspotView *view, uint32_t id) {
    Flame *flame = &view->flame;
    flame->selected = id;
    while (!holds(node_at(view, flame->zoomed), node_at(view, id)))
        flame->zoomed = node_at(view, flame->zoomed)->parent;
}

/* Also zooms in until it is wide enough to read. */
static void reveal_node(HotspotView *view, uint32_t id) {
    enum { LEAST_PART = 8 };
    uint32_t around = id;
    while (around &&
           node_at(view, node_at(view, around)->parent)->total / LEAST_PART <= node_at(view, id)->total)
        around = node_at(view, around)->parent;
    view->flame.selected = id;
    view->flame.zoomed = around;
}

static void count_matches(HotspotView *view) {
    Flame *flame = &view->flame;
    flame->matched_samples = 0;
    if (!flame->search.count)
        return;
    bool *covered = memory_new(view->hot.nodes.count, sizeof *covered);
    for (uint32_t id = 1; id < view->hot.nodes.count; id++) {
        const FlameNode *node = node_at(view, id);
        covered[id] = covered[node->parent] || flame->matches[node->function];
        flame->matched_samples += covered[id] ? node->self : 0;
    }
    free(covered);
}

/* Starts where the samples part ways. */
void flame_reset(HotspotView *view) {
    Flame *flame = &view->flame;
    flame->selected = flame->zoomed = flame->top = 0;
    for (const FlameNode *node = node_at(view, 0);
         node->child_count && node_at(view, node->first_child)->total * 2 >= view->hot.samples;
         node = node_at(view, flame->selected))
        flame->selected = node->first_child;
    count_matches(view);
}

static bool is_wider(const HotspotView *view, uint32_t id, uint32_t other) {
    int order = COMPARE(node_at(view, id)->total, node_at(view, other)->total);
    return order ? order > 0 : id < other;
}

/* Goes through the matches from the widest to the narrowest. From the root, it finds the widest. */
static const char *next_match(HotspotView *view, uint32_t from, Direction direction) {
    if (!view->flame.search.count)
        return "Press / to search";
    bool forward = direction == FORWARD;
    uint32_t next = 0, first = 0;
    for (uint32_t id = 1; id < view->hot.nodes.count; id++) {
        if (!view->flame.matches[node_at(view, id)->function])
            continue;
        if (!first || is_wider(view, id, first) == forward)
            first = id;
        if (id != from && is_wider(view, from, id) == forward &&
            (!next || is_wider(view, id, next) == forward))
            next = id;
    }
    if (!first)
        return "No match";
    reveal_node(view, next ? next : first);
    return next ? NULL : forward ? "Back at the widest match" : "Back at the narrowest match";
}

const char *flame_search(HotspotView *view, const char *text) {
    Flame *flame = &view->flame;
    flame->search.count = 0;
    buffer_append_string(&flame->search, text);
    for (size_t id = 0; id < view->stacks.functions.count; id++)
        flame->matches[id] = *text && strcasestr(view->names[id], text);
    count_matches(view);
    return *text ? next_match(view, 0, FORWARD) : NULL;
}

void flame_show(HotspotView *view, uint32_t function) {
    uint32_t widest = 0;
    for (uint32_t id = 1; id < view->hot.nodes.count; id++)
        if (node_at(view, id)->function == function && (!widest || is_wider(view, id, widest)))
            widest = id;
    reveal_node(view, widest);
}

/* Nodes are in order of depth, and then from left to right. */
static bool step_sideways(HotspotView *view, Direction direction) {
    size_t id = (size_t)view->flame.selected + (size_t)direction;
    const FlameNode *from = node_at(view, view->flame.selected);
    if (id >= view->hot.nodes.count || node_at(view, (uint32_t)id)->depth != from->depth)
        return false;
    select_node(view, (uint32_t)id);
    return true;
}

static void step_vertically(HotspotView *view, int lines) {
    for (; lines < 0 && view->flame.selected; lines++)
        select_node(view, node_at(view, view->flame.selected)->parent);
    for (; lines > 0 && node_at(view, view->flame.selected)->child_count; lines--)
        select_node(view, node_at(view, view->flame.selected)->first_child);
}

static void click(HotspotView *view, Key key) {
    Rect area = graph_area(view);
    if (!rect_contains(area, key.x, key.y))
        return;
    uint32_t id = 0;
    for (uint32_t depth = view->flame.top + (uint32_t)(key.y - area.y); depth; depth--) {
        const FlameNode *node = node_at(view, id);
        uint32_t end = node->first_child + node->child_count;
        for (id = node->first_child;
             id < end &&
             column_of(view, node_at(view, id)->start + node_at(view, id)->total) <= key.x - area.x;)
            id++;
        if (id == end)
            return;
    }
    select_node(view, id);
}

static void zoom_out(HotspotView *view) {
    Flame *flame = &view->flame;
    int64_t width = node_at(view, flame->zoomed)->total;
    while (flame->zoomed && node_at(view, flame->zoomed)->total == width)
        flame->zoomed = node_at(view, flame->zoomed)->parent;
}

const char *flame_act(HotspotView *view, Action action, Key key) {
    Flame *flame = &view->flame;
    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
        return step_sideways(view, action == ACTION_LEFT ? BACKWARD : FORWARD) ? NULL : "No more in this row";
    case ACTION_FIRST:
    case ACTION_LAST:
        while (step_sideways(view, action == ACTION_FIRST ? BACKWARD : FORWARD))
            continue;
        break;
    case ACTION_UP:
    case ACTION_CALLER:
    case ACTION_DOWN:
        step_vertically(view, action == ACTION_DOWN ? 1 : -1);
        break;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        step_vertically(view, graph_area(view).height * (action == ACTION_PAGE_UP ? -1 : 1));
        break;
    case ACTION_CLICK:
        click(view, key);
        break;
    case ACTION_OPEN:
        flame->zoomed = flame->selected;
        break;
    case ACTION_WHOLE_RUN:
        flame->zoomed = 0;
        break;
    case ACTION_BACK:
        if (!flame->zoomed)
            return flame_search(view, "");
        zoom_out(view);
        break;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        return next_match(view, flame->selected, action == ACTION_NEXT_MATCH ? FORWARD : BACKWARD);
    default:
        break;
    }
    return NULL;
}

Facts flame_facts(const HotspotView *view) {
    Facts facts = {0};
    if (!view->flame.selected)
        return facts;
    const FlameNode *node = node_at(view, view->flame.selected);
    facts_add(&facts, "here", "%s (%s sample%s)%s",
              format_percent(ratio_of(node->total, view->hot.samples), 1).text,
              format_count(node->total).text, plural(node->total), node->inlined ? ", inlined" : "");
    add_function_facts(&facts, view, node->function);
    return facts;
}

static Style style_of(const HotspotView *view, const Theme *theme, uint32_t id) {
    const FlameNode *node = node_at(view, id);
    if (id == view->flame.selected)
        return theme_selected_fill(theme);
    if (!id)
        return theme_fill(theme, HUE_MUTED, true);
    bool alternate = (id - node_at(view, node->parent)->first_child + node->depth) % 2;
    bool matches = view->flame.matches[node->function];
    Hue hue = matches                    ? (Hue)CATEGORY_ATTENTION
              : view->flame.search.count ? (Hue)CATEGORY_OTHER
                                         : hue_of_function(hotspots_function(view, node->function));
    Style style = theme_fill(theme, hue, alternate);
    style.attributes |= matches ? STYLE_UNDERLINE | STYLE_BOLD : 0;
    return style;
}

static void draw_node(const HotspotView *view, Canvas *canvas, uint32_t id) {
    enum { NARROWEST_NAMED = 5 };
    const FlameNode *node = node_at(view, id);
    Rect area = graph_area(view);
    if (node->depth < view->flame.top || node->depth - view->flame.top >= (uint32_t)area.height)
        return;
    int left = MIN(column_of(view, node->start), area.width - 1);
    Rect bar = {area.x + left, area.y + (int)(node->depth - view->flame.top),
                MAX(column_of(view, node->start + node->total) - left, 1), 1};
    Style style = style_of(view, &canvas->theme, id);
    canvas_fill(canvas, bar, ' ', style);
    /* With few colours, neighbours would run together. */
    int edge = canvas->theme.palette != PALETTE_256;
    if (edge)
        canvas_put(canvas, bar.x, bar.y, U'▏', style);
    if (bar.width < NARROWEST_NAMED)
        return;
    Buffer name = {0};
    append_short_function_name(&name, id ? view->names[node->function] : "all");
    int used = edge + canvas_text(canvas, bar.x + edge, bar.y, bar.width - 1, buffer_text(&name), style);
    Figure share = format_percent(ratio_of(node->total, view->hot.samples), 0);
    if (bar.width - used > text_width(share.text) + 1)
        canvas_text(canvas, bar.x + used + 1, bar.y, bar.width - used - 1, share.text, style);
    array_free(&name);
}

static void draw_callees(const HotspotView *view, Canvas *canvas) {
    Rect area = graph_area(view);
    int64_t whole = node_at(view, view->flame.zoomed)->total;
    IdArray pending = {0};
    array_push(&pending, view->flame.zoomed);
    while (pending.count) {
        uint32_t id = pending.items[--pending.count];
        const FlameNode *node = node_at(view, id);
        draw_node(view, canvas, id);
        for (uint32_t child = node->first_child; child < node->first_child + node->child_count &&
                                                 node->depth + 1 < view->flame.top + (uint32_t)area.height;
             child++) {
            const FlameNode *callee = node_at(view, child);
            if (ratio_of(callee->total, whole) * area.width < 0.25)
                break;
            if (column_of(view, callee->start + callee->total) > column_of(view, callee->start))
                array_push(&pending, child);
        }
    }
    array_free(&pending);
}

/* Keeps some of the selection's callees in view. */
static void scroll_to_selection(HotspotView *view) {
    Flame *flame = &view->flame;
    int64_t depth = node_at(view, flame->selected)->depth, height = graph_area(view).height, below = 0;
    for (const FlameNode *node = node_at(view, flame->selected); node->child_count && below < height / 2;
         below++)
        node = node_at(view, node->first_child);
    flame->top =
        (uint32_t)CLAMP((int64_t)flame->top, MAX(depth + below + 1 - height, 0), MAX(depth - height / 4, 0));
}

static void draw_details(HotspotView *view, Canvas *canvas, Rect area) {
    Flame *flame = &view->flame;
    Buffer text = {0};
    if (flame->search.count)
        buffer_printf(&text, "'%s' is in %s of the samples", buffer_text(&flame->search),
                      format_percent(ratio_of(flame->matched_samples, view->hot.samples), 1).text);
    else if (flame->zoomed)
        buffer_append_string(&text, "zoomed in; Esc zooms out");
    hotspots_draw_divider(canvas, area, buffer_text(&text));
    Facts facts = flame_facts(view);
    if (facts.count) {
        text.count = 0;
        append_short_function_name(&text, array_last(&facts)->value);
        Pen pen = {canvas, area.x, area.y + 1, area.x + area.width};
        pen_write(&pen, ROLE_STRONG, buffer_text(&text));
        facts_flow(facts.items, facts.count - !strcmp(buffer_text(&text), array_last(&facts)->value), canvas,
                   (Rect){area.x, area.y + 1, area.width, area.height - 1}, pen.x + 2);
    }
    facts_free(&facts);
    array_free(&text);
}

void flame_draw(HotspotView *view, Canvas *canvas) {
    Rect body = hotspots_body(view), graph = graph_area(view);
    if (!view->hot.samples) {
        pen_write(&(Pen){canvas, body.x, body.y + 1, body.x + body.width}, ROLE_TEXT, NO_SAMPLES_HERE);
        return;
    }
    scroll_to_selection(view);
    draw_callees(view, canvas);
    /* Also those too narrow for a cell, so that the selection is always seen. */
    for (uint32_t id = view->flame.selected; id != NO_ID; id = node_at(view, id)->parent)
        draw_node(view, canvas, id);
    draw_details(view, canvas, (Rect){body.x, body.y + graph.height, body.width, body.height - graph.height});
}
