/* Totals as the tree that the dashboard drills into: groups, their layers, and those layers' kernels. */
#pragma once

#include "dlperf/profile.h"

typedef enum { NODE_GROUP, NODE_LAYER, NODE_OPERATION } NodeKind;
typedef enum { GROUP_BY_TYPE, GROUP_BY_CATEGORY, GROUPING_COUNT } Grouping;

enum { TREE_DEPTH = 3 };

typedef struct Node {
    NodeKind kind;
    const char *name;
    const char *network; /* only where it tells layers of one name apart */
    Category category;
    int64_t weight; /* the time that the treemap shows */
    int64_t gpu_ns, cpu_ns, calls, operations, kernels, longest_ns;
    uint32_t layer, label;       /* where they apply, else NO_ID */
    Place place;                 /* of its longest instance */
    ARRAY(struct Node) children; /* largest first */
} Node;

/* A level that would only repeat its parent is left out. Kernels always weigh their GPU time. */
Node layer_tree_build(Profile *profile, const Totals *totals, Grouping grouping, bool by_gpu_time);
void layer_tree_free(Node *node);
