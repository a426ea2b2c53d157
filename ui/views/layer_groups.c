/* The groupings that cut across layers: by module, by kernel and by phase. */
#include "views/layer_tree.h"

#include <string.h>

/* Below the groups come a layer and its kernels. */
enum { DEEPEST_GROUP = TREE_DEPTH - 2 };

typedef struct {
    const char *name;
    uint32_t layer; /* NO_ID for a part of a path */
} Level;

typedef struct {
    Level level;
    IdArray inner;
    const Node *own; /* the layer's time outside its inner layers */
} Branch;

typedef struct {
    Profile *profile;
    Pool *names, keys;
    ARRAY(Branch) branches; /* the first is the root */
} Hierarchy;

static uint32_t branch_in(Hierarchy *hierarchy, uint32_t outer, Level level) {
    const uintptr_t key[] = {outer, level.layer, (uintptr_t)level.name}; /* equal names are one pointer */
    uint32_t id = 1 + pool_intern(&hierarchy->keys, key, sizeof key);
    if (id == hierarchy->branches.count) {
        array_push(&hierarchy->branches, (Branch){.level = level});
        array_push(&hierarchy->branches.items[outer].inner, id);
    }
    return id;
}

/* An engine's layers do not nest, but are named like "/layer1/conv1/Conv + /layer1/relu/Relu". */
static uint32_t path_branch(Hierarchy *hierarchy, const Layer *layer, int *depth) {
    const char *name = profile_string(hierarchy->profile, layer->name);
    const char *separator = layer->source == SOURCE_ENGINE || strchr(name, '/') ? "/" : ".";
    const char *node =
        strstr(name, " to ") && layer->category == CATEGORY_LAYOUT ? strstr(name, " to ") + 4 : name;
    const char *end = node + strcspn(node, " (");
    uint32_t branch = 0;
    for (size_t length; *depth < DEEPEST_GROUP / 2 && node + (length = strcspn(node, separator)) < end;
         node += length + 1) {
        if (!length)
            continue;
        const char *part = pool_get(hierarchy->names, pool_intern(hierarchy->names, node, length));
        branch = branch_in(hierarchy, branch, (Level){part, NO_ID});
        ++*depth;
    }
    return branch;
}

static uint32_t layer_branch(Hierarchy *hierarchy, uint32_t id) {
    Profile *profile = hierarchy->profile;
    IdArray chain = {0};
    array_push(&chain, id);
    /* An outer layer has the lower id, so even a damaged profile has no cycle. */
    for (uint32_t outer; (outer = profile_layer(profile, id)->outer) && outer <= id;)
        array_push(&chain, id = outer - 1);
    const Layer *outermost = profile_layer(profile, id);
    int depth = 0;
    uint32_t branch = outermost->source < SOURCE_OPERATOR
                          ? path_branch(hierarchy, outermost, &depth)
                          : branch_in(hierarchy, 0, (Level){"(no module)", NO_ID});
    for (size_t i = chain.count; i--; depth++) {
        const char *name = profile_string(profile, profile_layer(profile, chain.items[i])->name);
        if (depth < DEEPEST_GROUP - 1 || !i)
            branch = branch_in(hierarchy, branch, (Level){name, chain.items[i]});
    }
    array_free(&chain);
    return branch;
}

static Node branch_node(const Hierarchy *hierarchy, const Branch *branch) {
    if (branch->own && !branch->inner.count)
        return *branch->own;
    Node group = group_node(branch->level.name);
    if (branch->own) {
        Node own = *branch->own;
        own.remark = "own time";
        group_add(&group, own);
    }
    array_each (inner, &branch->inner)
        group_add(&group, branch_node(hierarchy, &hierarchy->branches.items[*inner]));
    group_finish(&group);
    group.layer = branch->level.layer;
    if (branch->own) {
        group.calls = branch->own->calls;
        group.place = branch->own->place;
    }
    return group;
}

Node group_by_module(Profile *profile, const Totals *totals, bool by_gpu_time, Pool *names) {
    Hierarchy hierarchy = {.profile = profile, .names = names};
    array_push(&hierarchy.branches, (Branch){.level = {"", NO_ID}});
    Node *layers = layer_nodes(profile, totals, by_gpu_time);
    for (size_t i = 0; i < totals->layers.count; i++) {
        uint32_t id = layer_branch(&hierarchy, layers[i].layer);
        if (hierarchy.branches.items[id].own)
            layer_tree_free(&layers[i]); /* only in a damaged profile */
        else
            hierarchy.branches.items[id].own = &layers[i];
    }
    Node root = branch_node(&hierarchy, hierarchy.branches.items);
    while (root.children.count == 1 && root.children.items->kind == NODE_GROUP) {
        Node *only = root.children.items;
        root = *only;
        free(only);
    }
    array_each (branch, &hierarchy.branches)
        array_free(&branch->inner);
    array_free(&hierarchy.branches);
    pool_free(&hierarchy.keys);
    free(layers);
    return root;
}

/* Under each kernel are the layers that launched it. */
Node group_by_kernel(Profile *profile, const Totals *totals) {
    ARRAY(Node) groups = {0};
    Pool keys = {0};
    array_each (total, &totals->operations) {
        Node share = operation_node(profile, total);
        uint32_t at = pool_intern(&keys, &share.name, sizeof share.name);
        if (at >= groups.count)
            array_push(&groups, group_node(share.name));
        share.name = profile_string(profile, profile_layer(profile, total->layer)->name);
        group_add(&groups.items[at], share);
    }
    Node root = group_node("");
    array_each (group, &groups) {
        group_finish(group);
        group_skip_repeat(group);
        group_add(&root, *group);
    }
    group_finish(&root);
    array_free(&groups);
    pool_free(&keys);
    return root;
}

static Totals totals_in_phase(Profile *profile, const Totals *totals, Phase phase) {
    Totals part = {0};
    Pool index = {0};
    array_each (total, &totals->layers) {
        PhaseTotals phases = totals_by_phase(&(Totals){.layers = {total, 1, 1}});
        LayerTotal layer = {.layer = total->layer, .calls = total->calls, .longest = total->longest};
        layer.gpu_ns = layer.phase_gpu_ns[phase] = phases.gpu_ns[phase];
        layer.cpu_ns = layer.phase_cpu_ns[phase] = phases.cpu_ns[phase];
        if ((layer.gpu_ns || layer.cpu_ns) &&
            pool_intern(&index, &layer.layer, sizeof layer.layer) == part.layers.count)
            array_push(&part.layers, layer);
    }
    array_each (total, &totals->operations) {
        uint32_t at = pool_find(&index, &total->layer, sizeof total->layer);
        if (at < part.layers.count && profile_label(profile, total->label)->phase == phase) {
            part.layers.items[at].operations += total->calls;
            array_push(&part.operations, *total);
        }
    }
    pool_free(&index);
    return part;
}

Node group_by_phase(Profile *profile, const Totals *totals, bool by_gpu_time) {
    Node root = group_node("");
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        Totals part = totals_in_phase(profile, totals, phase);
        Node types = layer_tree_build(profile, &part, GROUP_BY_TYPE, by_gpu_time, NULL);
        types.name = phase_names[phase];
        types.category = phase_hue(phase);
        if (types.children.count)
            group_add(&root, types);
        totals_free(&part);
    }
    group_finish(&root);
    return root;
}
