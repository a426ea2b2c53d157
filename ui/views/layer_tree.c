#include "views/layer_tree.h"

#include <string.h>

const char *const grouping_names[] = {"type", "category", "module", "kernel", "phase"};

void layer_tree_free(Node *node) {
    array_each (child, &node->children)
        layer_tree_free(child);
    array_free(&node->children);
}

static int heaviest_first(const void *left, const void *right) {
    const Node *a = left, *b = right;
    if (a->weight != b->weight)
        return COMPARE(b->weight, a->weight);
    if (a->gpu_ns + a->cpu_ns != b->gpu_ns + b->cpu_ns)
        return COMPARE(b->gpu_ns + b->cpu_ns, a->gpu_ns + a->cpu_ns);
    int by_name = strverscmp(a->name, b->name);
    return by_name ? by_name : COMPARE(a->layer, b->layer);
}

void group_add(Node *group, Node child) {
    group->weight += child.weight;
    group->backward_ns += child.backward_ns;
    group->kernels += child.kernels;
    group->gpu_ns += child.gpu_ns;
    group->cpu_ns += child.cpu_ns;
    group->calls += child.calls;
    group->operations += child.operations;
    array_push(&group->children, child);
}

Node operation_node(Profile *profile, const OperationTotal *total) {
    const Label *label = profile_label(profile, total->label);
    return (Node){
        .kind = NODE_OPERATION,
        .name = profile_string(profile, label->name),
        .remark = label->phase == PHASE_BACKWARD ? phase_names[PHASE_BACKWARD] : NULL,
        .category = label->category,
        .backward_ns = label->phase == PHASE_BACKWARD ? total->total_ns : 0,
        .weight = total->total_ns,
        .gpu_ns = total->total_ns,
        .calls = total->calls,
        .operations = total->calls,
        .kernels = label->kind == EVENT_KERNEL ? total->calls : 0,
        .longest_ns = total->max_ns,
        .layer = total->layer,
        .label = total->label,
        .place = total->longest,
    };
}

Node *layer_nodes(Profile *profile, const Totals *totals, bool by_gpu_time) {
    Node *nodes = memory_new(totals->layers.count, sizeof *nodes);
    Pool index = {0};
    array_each (total, &totals->layers) {
        const Layer *layer = profile_layer(profile, total->layer);
        pool_intern(&index, &total->layer, sizeof total->layer);
        nodes[total - totals->layers.items] = (Node){
            .kind = NODE_LAYER,
            .name = profile_string(profile, layer->name),
            .category = layer->category,
            .weight = by_gpu_time ? total->gpu_ns : total->cpu_ns,
            .backward_ns = (by_gpu_time ? total->phase_gpu_ns : total->phase_cpu_ns)[PHASE_BACKWARD],
            .backward_gpu_ns = total->phase_gpu_ns[PHASE_BACKWARD],
            .gpu_ns = total->gpu_ns,
            .cpu_ns = total->cpu_ns,
            .calls = total->calls,
            .operations = total->operations,
            .layer = total->layer,
            .label = NO_ID,
            .place = total->longest,
        };
    }
    array_each (total, &totals->operations) {
        uint32_t at = pool_find(&index, &total->layer, sizeof total->layer);
        if (at == NO_ID)
            continue;
        Node *layer = &nodes[at], operation = operation_node(profile, total);
        layer->kernels += operation.kernels;
        bool is_the_layer = profile_layer(profile, total->layer)->source == SOURCE_KERNEL;
        if (is_the_layer || layer->place.lane == NO_ID) {
            layer->place = operation.place;
            layer->label = operation.label;
            layer->longest_ns = operation.longest_ns;
        }
        if (!is_the_layer)
            array_push(&layer->children, operation);
    }
    pool_free(&index);
    return nodes;
}

static void tell_namesakes_apart(Profile *profile, Node *group) {
    Pool names = {0};
    size_t *uses = memory_new(group->children.count, sizeof *uses);
    array_each (node, &group->children)
        uses[pool_intern(&names, &node->name, sizeof node->name)]++; /* equal names are one pointer */
    array_each (node, &group->children) {
        uint32_t network = profile_layer(profile, node->layer)->network;
        if (network != NO_ID && uses[pool_find(&names, &node->name, sizeof node->name)] > 1)
            node->remark = profile_string(profile, profile_catalog(profile)->networks.items[network].name);
    }
    free(uses);
    pool_free(&names);
}

void group_finish(Node *group) {
    if (!group->children.count)
        return;
    array_sort(&group->children, heaviest_first);
    group->place = group->children.items->place;
    group->category = group->children.items->category;
}

void group_skip_repeat(Node *group) {
    Node *only = group->children.items;
    if (group->children.count == 1 && !strcmp(only->name, group->name)) {
        *group = *only;
        free(only);
    }
}

Node layer_tree_build(Profile *profile, const Totals *totals, Grouping grouping, bool by_gpu_time,
                      Pool *names) {
    if (grouping == GROUP_BY_MODULE)
        return group_by_module(profile, totals, by_gpu_time, names);
    if (grouping == GROUP_BY_KERNEL)
        return group_by_kernel(profile, totals);
    if (grouping == GROUP_BY_PHASE)
        return group_by_phase(profile, totals, by_gpu_time);
    Node *layers = layer_nodes(profile, totals, by_gpu_time), root = group_node("");
    ARRAY(Node) groups = {0};
    Pool keys = {0};
    for (Node *node = layers; node < layers + totals->layers.count; node++) {
        const Layer *layer = profile_layer(profile, node->layer);
        uint32_t key = grouping == GROUP_BY_TYPE ? layer->type : layer->category;
        uint32_t at = pool_intern(&keys, &key, sizeof key);
        if (at >= groups.count) {
            const char *name = grouping == GROUP_BY_TYPE ? profile_string(profile, key) : category_names[key];
            array_push(&groups, group_node(name));
        }
        group_add(&groups.items[at], *node);
    }
    array_each (group, &groups) {
        tell_namesakes_apart(profile, group);
        group_finish(group);
        if (grouping == GROUP_BY_TYPE)
            group_skip_repeat(group);
        group_add(&root, *group);
    }
    group_finish(&root);
    array_free(&groups);
    pool_free(&keys);
    free(layers);
    return root;
}
