#include "views/dashboard.h"

#include "base/signature.h"
#include "widgets/treemap.h"

#include <string.h>

void dashboard_init(Dashboard *dashboard, Profile *profile) {
    *dashboard = (Dashboard){.profile = profile, .catalog = profile_catalog(profile)};
    Focus focus = WHOLE_PROFILE;
    focus.layers_only = true;
    Summary whole = profile_summarize(profile, &focus);
    dashboard->run_phases = totals_by_phase(&whole.totals);
    dashboard->has_phases = phases_are_mixed(&dashboard->run_phases);
    summary_free(&whole);
}

void dashboard_free(Dashboard *dashboard) {
    summary_free(&dashboard->summary);
    array_free(&dashboard->bottleneck);
    layer_tree_free(&dashboard->root);
    pool_free(&dashboard->names);
}

/* The treemap and the list each have a heading on the line above their area. */
void dashboard_place(Dashboard *dashboard, Rect area) {
    int gap = area.height >= 30;
    int figures = dashboard->catalog->run.stated_layers ? 7 : 8 + dashboard->has_phases;
    int overview = area.height >= 18 ? figures + 2 * gap : 1;
    int details = area.height >= 14 ? CLAMP(area.height / 5 + 1, 3, 10) : 3;
    int list_width = area.width >= 60 ? CLAMP(area.width * 2 / 5 + 4, 30, 64) : area.width - 2;
    int y = area.y + overview + 1, height = MAX(area.height - overview - 1 - gap - details, 1);
    dashboard->overview_area = (Rect){1, area.y, area.width - 2, overview};
    dashboard->treemap_area = (Rect){1, y, MAX(area.width - list_width - 3, 0), height};
    dashboard->list_area = (Rect){area.width - 1 - list_width, y, list_width, height};
    dashboard->details_area = (Rect){1, y + height + gap, area.width - 2, details};
}

const Node *dashboard_node(const Dashboard *dashboard, int depth) {
    const Node *node = &dashboard->root;
    for (int level = 0; level < depth; level++)
        node = &node->children.items[dashboard->path[level]];
    return node;
}

const Node *dashboard_selected(const Dashboard *dashboard) {
    return dashboard->root.children.count ? dashboard_node(dashboard, dashboard->depth + 1) : NULL;
}

bool dashboard_can_drill(const Dashboard *dashboard) {
    const Node *selected = dashboard_selected(dashboard);
    return selected && selected->children.count;
}

Place dashboard_selected_place(const Dashboard *dashboard) {
    const Node *selected = dashboard_selected(dashboard);
    return selected ? selected->place : (Place){NO_ID, 0};
}

const char *node_title(const Node *node, Buffer *scratch) {
    scratch->count = 0;
    append_short_signature(scratch, without_namespace(node->name));
    if (node->remark)
        buffer_printf(scratch, " (%s)", node->remark);
    return buffer_text(scratch);
}

static bool can_group_by(const Dashboard *dashboard, Grouping grouping) {
    return grouping == GROUP_BY_KERNEL ? dashboard->summary.totals.operations.count > 0
                                       : grouping != GROUP_BY_PHASE || dashboard->has_phases;
}

void dashboard_rebuild_tree(Dashboard *dashboard) {
    if (!can_group_by(dashboard, dashboard->grouping))
        dashboard->grouping = GROUP_BY_TYPE;
    const char *names[TREE_DEPTH] = {0}; /* these outlive the tree */
    for (int level = 0; dashboard->root.children.count && level <= dashboard->depth; level++)
        names[level] = dashboard_node(dashboard, level + 1)->name;
    layer_tree_free(&dashboard->root);
    dashboard->root = layer_tree_build(dashboard->profile, &dashboard->summary.totals, dashboard->grouping,
                                       dashboard_shows_gpu(dashboard), &dashboard->names);
    int old_depth = dashboard->depth;
    for (dashboard->depth = 0;; dashboard->depth++) {
        const Node *parent = dashboard_node(dashboard, dashboard->depth);
        const char *name = names[dashboard->depth];
        size_t i = 0;
        while (name && i < parent->children.count && strcmp(parent->children.items[i].name, name) != 0)
            i++;
        bool found = name && i < parent->children.count;
        dashboard->path[dashboard->depth] = found ? i : 0;
        if (!found || dashboard->depth == old_depth || !dashboard_can_drill(dashboard))
            break;
    }
}

static bool select_layer(Dashboard *dashboard, const Node *node, int depth, uint32_t layer) {
    for (size_t i = 0; i < node->children.count; i++) {
        const Node *child = &node->children.items[i];
        if (child->kind == NODE_LAYER && child->layer == layer)
            dashboard->depth = depth;
        else if (child->kind != NODE_GROUP || !select_layer(dashboard, child, depth + 1, layer))
            continue;
        dashboard->path[depth] = i;
        return true;
    }
    return false;
}

void dashboard_select_layer(Dashboard *dashboard, uint32_t layer) {
    select_layer(dashboard, &dashboard->root, 0, layer);
}

const LayerTotal *dashboard_slowest_layer(const Dashboard *dashboard) {
    const LayerTotal *slowest = NULL;
    int64_t most = 0;
    array_each (total, &dashboard->summary.totals.layers) {
        int64_t ns = dashboard_shows_gpu(dashboard) ? total->gpu_ns : total->cpu_ns;
        slowest = ns > most ? total : slowest;
        most = MAX(most, ns);
    }
    return slowest;
}

/* The last two groupings split layers up. */
static const char *find_slowest_layer(Dashboard *dashboard) {
    if (dashboard->grouping == GROUP_BY_KERNEL || dashboard->grouping == GROUP_BY_PHASE) {
        dashboard->grouping = GROUP_BY_TYPE;
        dashboard_rebuild_tree(dashboard);
    }
    const LayerTotal *slowest = dashboard_slowest_layer(dashboard);
    if (slowest)
        dashboard_select_layer(dashboard, slowest->layer);
    return slowest ? NULL : "No layer has any time here";
}

Rect *dashboard_tiles(const Node *parent, Rect area) {
    int64_t *weights = memory_new(parent->children.count, sizeof *weights);
    Rect *tiles = memory_new(parent->children.count, sizeof *tiles);
    for (size_t i = 0; i < parent->children.count; i++)
        weights[i] = parent->children.items[i].weight;
    treemap_layout(weights, parent->children.count, area, tiles);
    free(weights);
    return tiles;
}

static bool select_tile_at(Dashboard *dashboard, const Rect *tiles, int x, int y) {
    for (size_t i = 0; i < dashboard_node(dashboard, dashboard->depth)->children.count; i++) {
        if (rect_contains(tiles[i], x, y)) {
            dashboard->path[dashboard->depth] = i;
            return true;
        }
    }
    return false;
}

static void move_in_list(Dashboard *dashboard, long steps) {
    long count = (long)dashboard_node(dashboard, dashboard->depth)->children.count;
    size_t *selected = &dashboard->path[dashboard->depth];
    *selected = (size_t)CLAMP((long)*selected + steps, 0, count - 1);
}

/* To the tile beside this one, or where there is none, along the list. */
static void move_sideways(Dashboard *dashboard, Direction direction) {
    Rect *tiles = dashboard_tiles(dashboard_node(dashboard, dashboard->depth), dashboard->treemap_area);
    Rect from = tiles[dashboard->path[dashboard->depth]];
    int x = direction == FORWARD ? from.x + from.width : from.x - 1;
    if (!from.width || !from.height || !select_tile_at(dashboard, tiles, x, from.y))
        move_in_list(dashboard, direction);
    free(tiles);
}

static void click(Dashboard *dashboard, Key key) {
    const Node *parent = dashboard_node(dashboard, dashboard->depth);
    size_t row = dashboard->list_top + (size_t)(key.y - dashboard->list_area.y);
    if (rect_contains(dashboard->list_area, key.x, key.y) && row < parent->children.count)
        dashboard->path[dashboard->depth] = row;
    Rect *tiles = dashboard_tiles(parent, dashboard->treemap_area);
    select_tile_at(dashboard, tiles, key.x, key.y);
    free(tiles);
}

static void move(Dashboard *dashboard, Action action, Key key) {
    long page = dashboard->list_area.height;
    if (action == ACTION_LEFT || action == ACTION_RIGHT)
        move_sideways(dashboard, action == ACTION_LEFT ? BACKWARD : FORWARD);
    else if (action == ACTION_UP || action == ACTION_DOWN)
        move_in_list(dashboard, action == ACTION_UP ? -1 : 1);
    else if (action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN)
        move_in_list(dashboard, action == ACTION_PAGE_UP ? -page : page);
    else if (action == ACTION_FIRST || action == ACTION_LAST)
        move_in_list(dashboard, action == ACTION_FIRST ? -INT32_MAX : INT32_MAX);
    else if (action == ACTION_CLICK)
        click(dashboard, key);
    else if (action == ACTION_OPEN && dashboard_can_drill(dashboard))
        dashboard->path[++dashboard->depth] = 0;
    else if (action == ACTION_BACK && dashboard->depth)
        dashboard->depth--;
}

const char *dashboard_act(Dashboard *dashboard, Action action, Key key) {
    switch (action) {
    case ACTION_DEVICE:
        if (dashboard_shows_engine(dashboard))
            return "trtexec gives its layers no CPU time";
        if (!dashboard->summary.totals.operations.count)
            return "There is no GPU work here, so this shows CPU time";
        if (dashboard->grouping == GROUP_BY_KERNEL)
            return "Kernels have no CPU time; b groups by something else";
        dashboard->prefers_cpu = !dashboard->prefers_cpu;
        dashboard_rebuild_tree(dashboard);
        return NULL;
    case ACTION_GROUP:
        do
            dashboard->grouping = (dashboard->grouping + 1) % GROUPING_COUNT;
        while (!can_group_by(dashboard, dashboard->grouping));
        dashboard_rebuild_tree(dashboard);
        return NULL;
    case ACTION_FIT:
        return find_slowest_layer(dashboard);
    case ACTION_SCOPE:
        return dashboard_next_coverage(dashboard);
    case ACTION_NEXT_PREDICT:
    case ACTION_PREVIOUS_PREDICT:
        return dashboard_step(dashboard, SCOPE_CALL, action == ACTION_NEXT_PREDICT ? FORWARD : BACKWARD);
    case ACTION_NEXT_ITERATION:
    case ACTION_PREVIOUS_ITERATION:
        return dashboard_step(dashboard, SCOPE_ITERATION,
                              action == ACTION_NEXT_ITERATION ? FORWARD : BACKWARD);
    default:
        if (dashboard->root.children.count)
            move(dashboard, action, key);
        return NULL;
    }
}

void dashboard_draw(Dashboard *dashboard, Canvas *canvas) {
    bool engine = dashboard_shows_engine(dashboard);
    (engine ? dashboard_draw_engine_overview : dashboard_draw_overview)(dashboard, canvas);
    dashboard_draw_treemap(dashboard, canvas);
    (engine ? dashboard_draw_engine_details : dashboard_draw_details)(dashboard, canvas);
}
