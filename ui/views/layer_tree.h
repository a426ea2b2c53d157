/* Totals as the tree that the dashboard drills into: groups, their layers, and those layers' kernels. */
#pragma once

#include "dlperf/profile.h"

typedef enum { NODE_GROUP, NODE_LAYER, NODE_OPERATION } NodeKind;
typedef enum {
    GROUP_BY_TYPE,
    GROUP_BY_CATEGORY,
    GROUP_BY_MODULE,
    GROUP_BY_KERNEL,
    GROUP_BY_PHASE,
    GROUPING_COUNT
} Grouping;

extern const char *const grouping_names[GROUPING_COUNT];

enum { TREE_DEPTH = 16 };

typedef struct Node {
    NodeKind kind;
    const char *name;
    const char *remark; /* only where it tells nodes of one name apart */
    Category category;
    int64_t weight;          /* the time that the treemap shows */
    int64_t backward_ns;     /* its part of the weight */
    int64_t backward_gpu_ns; /* of a layer */
    int64_t gpu_ns, cpu_ns, calls, operations, kernels, longest_ns;
    uint32_t layer, label;       /* where they apply, else NO_ID */
    Place place;                 /* of its longest instance */
    ARRAY(struct Node) children; /* largest first */
} Node;

/* A level that would only repeat its parent is left out. Kernels always weigh their GPU time. Names that the
 * profile does not have are kept in `names`. */
Node layer_tree_build(Profile *profile, const Totals *totals, Grouping grouping, bool by_gpu_time,
                      Pool *names);
void layer_tree_free(Node *node);

/* Phases borrow the colours of categories. */
static inline Category phase_hue(Phase phase) {
    static const Category hues[PHASE_COUNT] = {CATEGORY_OTHER, CATEGORY_CONVOLUTION, CATEGORY_MATMUL,
                                               CATEGORY_NORMALIZATION, CATEGORY_LAYOUT};
    return hues[phase];
}

/* For layer_groups.c, and from it. */

/* One for each of totals->layers, with its kernels. */
Node *layer_nodes(Profile *profile, const Totals *totals, bool by_gpu_time);
Node operation_node(Profile *profile, const OperationTotal *total);
void group_add(Node *group, Node child);
/* Sorts the children, and takes the largest one's place and category. */
void group_finish(Node *group);
/* Becomes its only child, if that has its name. */
void group_skip_repeat(Node *group);
Node group_by_module(Profile *profile, const Totals *totals, bool by_gpu_time, Pool *names);
Node group_by_kernel(Profile *profile, const Totals *totals);
Node group_by_phase(Profile *profile, const Totals *totals, bool by_gpu_time);

static inline Node group_node(const char *name) {
    return (Node){.name = name, .layer = NO_ID, .label = NO_ID, .place = {NO_ID, 0}};
}
