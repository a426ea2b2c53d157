#include "analysis/distributions.h"

/* Interned by its bytes. `within` is a layer, or in the tree the parent's row. */
typedef struct {
    uint32_t group, name, within, backward;
} RowKey;

typedef struct {
    RowKey key;
    TimeArray values;
    int64_t total_ns, self_ns, gpu_ns, bytes, max_ns;
    int64_t replay_launch; /* the graph launch whose operations the last value is adding up */
    Instance replay;
    Place longest;
    uint32_t depth, first_child, next_sibling, likely_child;
} Row;

typedef struct {
    int64_t end;
    uint32_t row;
    bool clipped, is_call;
} Frame;

typedef struct {
    uint32_t by_name, by_layer;
} LabelRows;

struct Distributions {
    unsigned groups;
    bool has_gpu;
    int64_t start, end;
    Pool keys;
    ARRAY(Row) rows;
    ARRAY(LabelRows) labels; /* spares most lookups */
    ARRAY(Frame) open;
    uint32_t track, tree_rows, watched, likely_root;
    InstanceArray instances;
};

Distributions *distributions_new(unsigned groups, bool has_gpu, int64_t start, int64_t end) {
    Distributions *all = memory_new(1, sizeof *all);
    *all = (Distributions){groups, has_gpu, start, end, .watched = NO_ID, .likely_root = NO_ID};
    return all;
}

static uint32_t row_for(Distributions *all, RowKey key) {
    uint32_t id = pool_intern(&all->keys, &key, sizeof key);
    if (id == all->rows.count) {
        uint32_t depth =
            key.group == GROUP_TREE && key.within != NO_ID ? all->rows.items[key.within].depth + 1 : 0;
        array_push(&all->rows, (Row){key, .max_ns = -1, .replay_launch = UNKNOWN, .depth = depth,
                                     .first_child = NO_ID, .next_sibling = NO_ID, .likely_child = NO_ID});
        all->tree_rows += key.group == GROUP_TREE;
    }
    return id;
}

/* The tree is rebuilt whole, so that the same paths are gathered under no name. */
void distributions_watch(Distributions *all, const StatisticArray *rows, size_t row) {
    uint32_t path[DEEPEST_PATH] = {0};
    bool is_tree = rows->items->group == GROUP_TREE;
    for (size_t i = is_tree ? 0 : row; i < (is_tree ? rows->count : row + 1); i++) {
        const Statistic *own = &rows->items[i];
        uint32_t depth = own->depth, within = depth ? path[depth - 1] : own->layer;
        path[depth] = row_for(all, (RowKey){own->group, own->name, within, own->backward});
        all->watched = i == row ? path[depth] : all->watched;
    }
}

static int longest_first(const void *left, const void *right) {
    const Instance *a = left, *b = right;
    return a->ns != b->ns ? COMPARE(b->ns, a->ns) : COMPARE(a->place.start, b->place.start);
}

static void keep_longest(InstanceArray *instances) {
    if (instances->count > MOST_INSTANCES)
        array_sort(instances, longest_first);
    instances->count = MIN(instances->count, MOST_INSTANCES);
}

static void add_value(Distributions *all, uint32_t id, Instance instance) {
    Row *row = &all->rows.items[id];
    if (all->watched == NO_ID)
        array_push(&row->values, instance.ns);
    else if (id == all->watched)
        array_push(&all->instances, instance);
    if (all->instances.count == 2 * MOST_INSTANCES)
        keep_longest(&all->instances);
    row->total_ns = MIN(row->total_ns + instance.ns, INT64_MAX / 16);
    if (instance.ns > row->max_ns) {
        row->max_ns = instance.ns;
        row->longest = instance.place;
    }
}

static Instance instance_of(const Measured *event, int64_t ns) {
    return (Instance){{event->lane, event->start}, ns, event->iteration};
}

static LabelRows *rows_of_label(Distributions *all, uint32_t label) {
    while (all->labels.count <= label)
        array_push(&all->labels, (LabelRows){NO_ID, NO_ID});
    return &all->labels.items[label];
}

static void add_by_name(Distributions *all, const Measured *event) {
    uint32_t kind = event->label->kind;
    StatisticGroup group = kind == EVENT_KERNEL          ? GROUP_KERNELS
                           : kind_is_gpu_operation(kind) ? GROUP_COPIES
                           : kind_is_api_call(kind)      ? GROUP_API_CALLS
                                                         : GROUP_RANGES;
    if (!(all->groups >> group & 1))
        return;
    uint32_t *id = &rows_of_label(all, event->label_id)->by_name;
    if (*id == NO_ID || event->label->flags & FLAG_ITERATION)
        *id = row_for(all, (RowKey){group, event->name, NO_ID, 0});
    add_value(all, *id, instance_of(event, event->end - event->start));
    Row *row = &all->rows.items[*id];
    row->self_ns += MAX(event->end - event->start - event->children_ns, 0);
    row->bytes = MIN(row->bytes + CLAMP(event->bytes, 0, INT64_MAX / 16), INT64_MAX / 16);
}

static void close_replay(Distributions *all, uint32_t id) {
    Row *row = &all->rows.items[id];
    if (row->replay_launch != UNKNOWN)
        add_value(all, id, row->replay);
    row->replay_launch = UNKNOWN;
}

static void add_by_layer(Distributions *all, const Measured *event) {
    const Label *label = event->label;
    bool on_gpu = kind_is_gpu_operation(label->kind);
    if (!on_gpu &&
        (!(label->flags & FLAG_LAYER) || label->flags & FLAG_CAPTURED || kind_is_api_call(label->kind)))
        return;
    uint32_t *cached = &rows_of_label(all, event->label_id)->by_layer;
    if (*cached == NO_ID)
        *cached = row_for(all, (RowKey){GROUP_LAYERS, 0, label->layer, (label->flags & FLAG_CREDITED) != 0});
    Row *row = &all->rows.items[*cached];
    int64_t ns = event->end - event->start;
    if (!on_gpu || event->is_own_layer) {
        add_value(all, *cached, instance_of(event, on_gpu || !all->has_gpu ? ns : event->gpu_ns));
    } else if (label->flags & FLAG_REPLAYED_CALL) {
        /* A call that a graph replays has no range: it is its operations. */
        close_replay(all, *cached);
        row->replay = instance_of(event, ns);
        row->replay_launch = event->launch_start;
    } else if (row->replay_launch == event->launch_start) {
        row->replay.ns += ns;
    }
}

static uint32_t tree_row(Distributions *all, uint32_t parent, StringId name) {
    uint32_t likely = parent == NO_ID ? all->likely_root : all->rows.items[parent].likely_child;
    if (likely != NO_ID && all->rows.items[likely].key.name == name)
        return likely;
    RowKey key = {GROUP_TREE, name, parent, 0};
    if (all->tree_rows >= MOST_STATISTICS && pool_find(&all->keys, &key, sizeof key) == NO_ID)
        key.name = 0;
    uint32_t id = row_for(all, key);
    *(parent == NO_ID ? &all->likely_root : &all->rows.items[parent].likely_child) = id;
    return id;
}

static void add_to_tree(Distributions *all, const Measured *event) {
    all->open.count = event->track == all->track ? all->open.count : 0;
    all->track = event->track;
    while (all->open.count &&
           (array_last(&all->open)->end <= event->start || array_last(&all->open)->end < event->end))
        all->open.count--;
    Frame around = all->open.count ? *array_last(&all->open) : (Frame){.row = NO_ID};
    if (all->open.count >= DEEPEST_PATH || (around.row != NO_ID && !all->rows.items[around.row].key.name))
        return;
    uint32_t id = tree_row(all, around.row, event->name);
    int64_t ns = overlap(event->start, event->end, all->start, all->end);
    bool clipped = ns < event->end - event->start, is_call = kind_is_api_call(event->label->kind);
    add_value(all, id, instance_of(event, ns));
    all->rows.items[id].self_ns += clipped ? ns : ns - event->children_ns;
    if (around.clipped)
        all->rows.items[around.row].self_ns -= ns;
    if (is_call && !around.is_call)
        all->rows.items[id].gpu_ns += event->gpu_ns;
    array_push(&all->open, (Frame){event->end, id, clipped, is_call});
}

void distributions_add(Distributions *all, const Measured *event) {
    const Label *label = event->label;
    bool on_host = kind_is_host_range(label->kind) || kind_is_api_call(label->kind);
    if ((!on_host && !kind_is_gpu_operation(label->kind)) || label->flags & FLAG_INFERRED)
        return;
    if (on_host && all->groups >> GROUP_TREE & 1 && !(label->flags & FLAG_DETACHED))
        add_to_tree(all, event);
    if (event->start < all->start)
        return;
    add_by_name(all, event);
    if (all->groups >> GROUP_LAYERS & 1 && label->layer != NO_ID)
        add_by_layer(all, event);
}

static void distributions_free(Distributions *all) {
    array_each (row, &all->rows)
        array_free(&row->values);
    array_free(&all->rows);
    array_free(&all->labels);
    array_free(&all->open);
    pool_free(&all->keys);
    free(all);
}

static void append_statistic(StatisticArray *out, Row *row) {
    RowKey key = row->key;
    Statistic statistic = {key.group,
                           key.name,
                           key.group == GROUP_LAYERS ? key.within : NO_ID,
                           key.backward,
                           row->depth,
                           .total_ns = row->total_ns,
                           .self_ns = MAX(row->self_ns, 0),
                           .gpu_ns = row->gpu_ns,
                           .bytes = row->bytes,
                           .longest = row->longest};
    describe_values(&statistic, &row->values);
    array_push(out, statistic);
}

static void append_tree(Distributions *all, StatisticArray *out, uint32_t first) {
    for (uint32_t id = first; id != NO_ID; id = all->rows.items[id].next_sibling) {
        append_statistic(out, &all->rows.items[id]);
        append_tree(all, out, all->rows.items[id].first_child);
    }
}

static int by_group_and_total(const void *left, const void *right) {
    const Row *a = *(Row *const *)left, *b = *(Row *const *)right;
    if (a->key.group != b->key.group)
        return COMPARE(a->key.group, b->key.group);
    return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns) : COMPARE(a, b);
}

StatisticArray distributions_finish(Distributions *all) {
    ARRAY(Row *) order = {0};
    /* A child comes after its parent, so going backwards carries GPU time all the way up. */
    for (uint32_t id = (uint32_t)all->rows.count; id--;) {
        Row *row = &all->rows.items[id];
        close_replay(all, id);
        if (row->depth)
            all->rows.items[row->key.within].gpu_ns += row->gpu_ns;
        if (row->values.count)
            array_push(&order, row);
    }
    array_sort(&order, by_group_and_total);
    StatisticArray out = {0};
    size_t kept[GROUP_COUNT] = {0};
    array_each (row, &order)
        if ((*row)->key.group != GROUP_TREE && kept[(*row)->key.group]++ < MOST_STATISTICS)
            append_statistic(&out, *row);
    uint32_t first_root = NO_ID;
    for (size_t i = order.count; i-- && order.items[i]->key.group == GROUP_TREE;) {
        Row *row = order.items[i];
        uint32_t *first = row->depth ? &all->rows.items[row->key.within].first_child : &first_root;
        row->next_sibling = *first;
        *first = (uint32_t)(row - all->rows.items);
    }
    append_tree(all, &out, first_root);
    array_free(&order);
    distributions_free(all);
    return out;
}

static int earliest_first(const void *left, const void *right) {
    const Place *a = &((const Instance *)left)->place, *b = &((const Instance *)right)->place;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->lane, b->lane);
}

InstanceArray distributions_finish_watching(Distributions *all) {
    close_replay(all, all->watched);
    InstanceArray instances = all->instances;
    distributions_free(all);
    keep_longest(&instances);
    array_sort(&instances, earliest_first);
    return instances;
}
