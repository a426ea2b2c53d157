/* The dashboard view. dashboard.c handles its keys, dashboard_scope.c loads what it covers, and
 * dashboard_overview.c, dashboard_treemap.c and dashboard_details.c draw its three parts. */
#pragma once

#include "actions.h"
#include "views/layer_tree.h"
#include "views/viewport.h"
#include "widgets/facts.h"

/* In the order in which the scope key goes through them. */
typedef enum { COVER_CALL, COVER_NETWORK, COVER_ITERATION, COVER_MARK, COVER_PROFILE, COVER_COUNT } Coverage;

typedef struct {
    Profile *profile;
    const Catalog *catalog;
    Rect overview_area, treemap_area, list_area, details_area;

    bool opened;
    Place opened_on;
    Coverage coverage;
    Scope call, iteration; /* their id is NO_ID when there is none */
    TimeRange mark;
    Summary summary;
    Measure measure;
    Buffer bottleneck;
    bool has_phases;                /* the profile has more than forward work */
    PhaseTotals run_phases, phases; /* the latter of the coverage, or of the iteration or run around a call */

    Grouping grouping;
    bool prefers_cpu;
    Node root;
    Pool names;              /* of groups */
    int depth;               /* how far it is drilled down */
    size_t path[TREE_DEPTH]; /* the selected child at each level */
    size_t list_top;
} Dashboard;

void dashboard_init(Dashboard *dashboard, Profile *profile);
void dashboard_free(Dashboard *dashboard);
void dashboard_place(Dashboard *dashboard, Rect area);
/* Covers the mark if it is not empty, else the call or iteration of `event`, which may be NULL. */
void dashboard_open(Dashboard *dashboard, const StoredEvent *event, TimeRange mark);
bool dashboard_was_opened_on(const Dashboard *dashboard, const StoredEvent *event, TimeRange mark);
/* Returns a message for the user, or NULL. */
const char *dashboard_act(Dashboard *dashboard, Action action, Key key);
bool dashboard_can_drill(const Dashboard *dashboard);
Place dashboard_selected_place(const Dashboard *dashboard);
/* About the selection. The last is its whole name. */
Facts dashboard_facts(const Dashboard *dashboard);
void dashboard_draw(Dashboard *dashboard, Canvas *canvas);

/* For the dashboard's own files. */

const char *dashboard_next_coverage(Dashboard *dashboard);
const char *dashboard_step(Dashboard *dashboard, ScopeKind kind, Direction direction);
/* Keeps the selection where its name is still there. */
void dashboard_rebuild_tree(Dashboard *dashboard);
/* The node whose children are listed at a depth. */
const Node *dashboard_node(const Dashboard *dashboard, int depth);
/* NULL if there is nothing to select. */
const Node *dashboard_selected(const Dashboard *dashboard);
/* One for each child, to be freed. */
Rect *dashboard_tiles(const Node *parent, Rect area);
/* Its name without a return type or namespaces. */
const char *node_title(const Node *node, Buffer *scratch);
/* By the time that is shown. NULL if no layer has any. */
const LayerTotal *dashboard_slowest_layer(const Dashboard *dashboard);
void dashboard_select_layer(Dashboard *dashboard, uint32_t layer);
void dashboard_draw_slowest_layer(const Dashboard *dashboard, Pen pen);
void dashboard_draw_overview(const Dashboard *dashboard, Canvas *canvas);
void dashboard_draw_treemap(Dashboard *dashboard, Canvas *canvas);
void dashboard_draw_details(const Dashboard *dashboard, Canvas *canvas);
void dashboard_draw_engine_overview(const Dashboard *dashboard, Canvas *canvas);
void dashboard_draw_engine_details(const Dashboard *dashboard, Canvas *canvas);
Facts dashboard_engine_facts(const Dashboard *dashboard, const Node *node);

/* The names in the overview's first column. */
enum { OVERVIEW_NAME_WIDTH = 14 };

/* Layers that the input states as totals belong to no call or time range. */
static inline bool dashboard_shows_engine(const Dashboard *dashboard) {
    return dashboard->catalog->run.stated_layers && dashboard->coverage == COVER_PROFILE;
}

static inline bool dashboard_shows_gpu(const Dashboard *dashboard) {
    if (dashboard_shows_engine(dashboard))
        return true;
    return (!dashboard->prefers_cpu || dashboard->grouping == GROUP_BY_KERNEL) &&
           dashboard->summary.totals.operations.count;
}

/* Kernels have no CPU time, whatever the switch says. */
static inline bool dashboard_lists_gpu_time(const Dashboard *dashboard) {
    return dashboard_shows_gpu(dashboard) || dashboard_node(dashboard, dashboard->depth)->kind == NODE_LAYER;
}
