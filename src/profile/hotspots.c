/* Adds counted stacks up into the flame graph, the bottom-up tables and the source lines. */
#include "dlperf/hotspots.h"

/* A frame that has samples in or under it. They are in preorder, so a parent is an earlier step. */
typedef struct {
    const StackFrame *frame;
    uint32_t parent;
    int64_t self, total;
    int64_t native_below; /* the samples from it down with no Python frame further in */
} Step;

typedef ARRAY(Step) Steps;

static bool is_python(const Stacks *stacks, const StackFrame *frame) {
    return stacks->functions.items[frame->function].kind == FUNCTION_PYTHON;
}

/* Callers come before callees, so sizes add up backwards and places are handed out forwards. */
static Steps list_steps(const Stacks *stacks, const int64_t *counts) {
    size_t count = stacks->frames.count;
    uint32_t *sizes = memory_new(count + 1, sizeof *sizes), *places = memory_new(count + 1, sizeof *places);
    uint32_t *next_free = memory_new(count + 1, sizeof *next_free); /* the last is the root's */
    for (size_t id = count; id-- > 0;) {
        sizes[id] += sizes[id] || counts[id];
        sizes[MIN(stacks->frames.items[id].frame.caller, count)] += sizes[id];
    }
    Steps steps = {memory_new(sizes[count], sizeof(Step)), sizes[count], sizes[count]};
    places[count] = NO_ID;
    for (size_t id = 0; id < count; id++) {
        const StackFrame *frame = &stacks->frames.items[id].frame;
        size_t caller = MIN(frame->caller, count);
        places[id] = next_free[caller];
        next_free[caller] += sizes[id];
        next_free[id] = places[id] + 1;
        if (sizes[id])
            steps.items[places[id]] = (Step){frame, places[caller], counts[id], counts[id], counts[id]};
    }
    for (size_t i = steps.count; i-- > 0;) {
        const Step *step = &steps.items[i];
        if (step->parent == NO_ID)
            continue;
        steps.items[step->parent].total += step->total;
        steps.items[step->parent].native_below += is_python(stacks, step->frame) ? 0 : step->native_below;
    }
    free(sizes);
    free(places);
    free(next_free);
    return steps;
}

/* By key, the samples under any step that has it. `keys` is by step, and may hold NO_ID. */
static int64_t *add_up(const Steps *steps, const uint32_t *keys, size_t key_count) {
    int64_t *totals = memory_new(key_count, sizeof *totals);
    uint32_t *open = memory_new(key_count, sizeof *open);
    for (uint32_t i = 0; i < steps->count; i++) {
        for (uint32_t left = i - 1; left != steps->items[i].parent; left = steps->items[left].parent)
            if (keys[left] != NO_ID)
                open[keys[left]]--;
        if (keys[i] != NO_ID && !open[keys[i]]++)
            totals[keys[i]] += steps->items[i].total;
    }
    free(open);
    return totals;
}

static uint32_t intern_pair(Pool *pool, uint32_t first, uint32_t second) {
    const uint32_t pair[] = {first, second};
    return pool_intern(pool, pair, sizeof pair);
}

static int largest_node_first(const void *left, const void *right) {
    const FlameNode *a = left, *b = right;
    return a->total != b->total ? COMPARE(b->total, a->total) : COMPARE(a->function, b->function);
}

/* Merges the steps that differ only in their line, and then lays the tree out level by level. */
static void build_flame(Hotspots *hotspots, const Steps *steps) {
    Pool paths = {0};
    FlameNode *merged = memory_new(steps->count + 1, sizeof *merged);
    uint32_t *node_of = memory_new(steps->count, sizeof *node_of);
    uint32_t *siblings = memory_new(steps->count + 1, sizeof *siblings);
    merged[intern_pair(&paths, NO_ID, NO_ID)] = (FlameNode){.function = NO_ID, .parent = NO_ID};
    for (size_t i = 0; i < steps->count; i++) {
        const Step *step = &steps->items[i];
        uint32_t parent = step->parent == NO_ID ? 0 : node_of[step->parent];
        uint32_t id = node_of[i] = intern_pair(&paths, parent, step->frame->function);
        if (!merged[id].total) {
            merged[id] = (FlameNode){.function = step->frame->function, .inlined = step->frame->inlined};
            siblings[id] = merged[parent].first_child;
            merged[parent].first_child = id;
        }
        merged[id].self += step->self;
        merged[id].total += step->total;
        merged->total += step->self;
    }
    array_reserve(&hotspots->nodes, pool_count(&paths));
    FlameNode *nodes = hotspots->nodes.items;
    nodes[hotspots->nodes.count++] = *merged;
    for (uint32_t id = 0; id < hotspots->nodes.count; id++) {
        FlameNode *node = &nodes[id], *children = &nodes[hotspots->nodes.count];
        for (uint32_t child = node->first_child; child; child = siblings[child])
            children[node->child_count++] = merged[child];
        node->first_child = (uint32_t)hotspots->nodes.count;
        hotspots->nodes.count += node->child_count;
        qsort(children, node->child_count, sizeof *children, largest_node_first);
        for (int64_t i = 0, start = node->start; i < node->child_count; start += children[i++].total) {
            children[i].parent = id;
            children[i].depth = node->depth + 1;
            children[i].start = start;
        }
    }
    hotspots->samples = merged->total;
    pool_free(&paths);
    free(merged);
    free(node_of);
    free(siblings);
}

/* Each function's group, named by its first member. */
static uint32_t *group_functions(const Stacks *stacks, HotspotGrouping grouping) {
    uint32_t *groups = memory_new(stacks->functions.count, sizeof *groups);
    uint32_t *firsts = memory_new(stacks->functions.count, sizeof *firsts);
    Pool libraries = {0};
    for (uint32_t id = 0; id < stacks->functions.count; id++) {
        const Function *function = &stacks->functions.items[id];
        uint32_t known = pool_count(&libraries);
        uint32_t library =
            intern_pair(&libraries, function->kind,
                        function->kind == FUNCTION_MARKER ? function->name : function->library);
        if (library == known)
            firsts[library] = id;
        groups[id] = grouping == BY_LIBRARY ? firsts[library] : id;
    }
    pool_free(&libraries);
    free(firsts);
    return groups;
}

static int hottest_row_first(const void *left, const void *right) {
    const HotRow *a = left, *b = right;
    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    return a->total != b->total ? COMPARE(b->total, a->total) : COMPARE(a->function, b->function);
}

static void build_rows(HotTable *table, const Stacks *stacks, const Steps *steps, HotspotGrouping grouping) {
    size_t count = stacks->functions.count;
    uint32_t *groups = group_functions(stacks, grouping), *keys = memory_new(steps->count, sizeof *keys);
    int64_t *selves = memory_new(count, sizeof *selves);
    for (size_t i = 0; i < steps->count; i++)
        selves[keys[i] = groups[steps->items[i].frame->function]] += steps->items[i].self;
    int64_t *totals = add_up(steps, keys, count);
    table->row_of = memory_new(count, sizeof *table->row_of);
    for (uint32_t id = 0; id < count; id++) {
        table->row_of[id] = NO_ID;
        if (totals[id])
            array_push(&table->rows, (HotRow){.function = id, .self = selves[id], .total = totals[id]});
    }
    array_sort(&table->rows, hottest_row_first);
    for (uint32_t row = 0; row < table->rows.count; row++)
        table->row_of[table->rows.items[row].function] = row;
    for (size_t id = 0; id < count; id++)
        table->row_of[id] = table->row_of[groups[id]];
    free(groups);
    free(keys);
    free(selves);
    free(totals);
}

static int by_callee_and_size(const void *left, const void *right) {
    const HotCaller *a = left, *b = right;
    if (a->callee != b->callee)
        return COMPARE(a->callee, b->callee);
    return a->samples != b->samples ? COMPARE(b->samples, a->samples) : COMPARE(a->caller, b->caller);
}

static void build_callers(HotTable *table, const Steps *steps) {
    Pool calls = {0};
    uint32_t *keys = memory_new(steps->count, sizeof *keys);
    for (size_t i = 0; i < steps->count; i++) {
        const Step *step = &steps->items[i];
        uint32_t callee = table->row_of[step->frame->function];
        uint32_t caller =
            step->parent == NO_ID ? callee : table->row_of[steps->items[step->parent].frame->function];
        keys[i] = caller == callee ? NO_ID : intern_pair(&calls, callee, caller);
    }
    int64_t *totals = add_up(steps, keys, pool_count(&calls));
    for (uint32_t id = 0; id < pool_count(&calls); id++) {
        const uint32_t *pair = pool_get(&calls, id);
        array_push(&table->callers, (HotCaller){pair[0], pair[1], totals[id]});
    }
    array_sort(&table->callers, by_callee_and_size);
    for (uint32_t id = (uint32_t)table->callers.count; table->rows.count && id-- > 0;) {
        HotRow *row = &table->rows.items[table->callers.items[id].callee];
        row->first_caller = id;
        row->caller_count++;
    }
    pool_free(&calls);
    free(keys);
    free(totals);
}

static int by_file_and_line(const void *left, const void *right) {
    const HotLine *a = left, *b = right;
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
}

/* Functions can share a line, so each one's hottest is found apart from the file's lines. */
static void find_hottest_lines(HotTable *table, const Steps *steps) {
    Pool places = {0};
    uint32_t *keys = memory_new(steps->count, sizeof *keys);
    for (size_t i = 0; i < steps->count; i++) {
        const StackFrame *frame = steps->items[i].frame;
        keys[i] = frame->line ? intern_pair(&places, table->row_of[frame->function], frame->line) : NO_ID;
    }
    int64_t *totals = add_up(steps, keys, pool_count(&places)),
            *best = memory_new(table->rows.count, sizeof *best);
    for (uint32_t id = 0; id < pool_count(&places); id++) {
        const uint32_t *pair = pool_get(&places, id);
        if (pair[0] < table->rows.count && totals[id] > best[pair[0]]) {
            best[pair[0]] = totals[id];
            table->rows.items[pair[0]].hottest_line = pair[1];
        }
    }
    pool_free(&places);
    free(keys);
    free(totals);
    free(best);
}

static void build_lines(Hotspots *hotspots, const Stacks *stacks, const Steps *steps) {
    Pool places = {0};
    uint32_t *keys = memory_new(steps->count, sizeof *keys);
    for (size_t i = 0; i < steps->count; i++) {
        const Step *step = &steps->items[i];
        StringId file = stacks->functions.items[step->frame->function].file;
        keys[i] = file && step->frame->line ? intern_pair(&places, file, step->frame->line) : NO_ID;
        if (keys[i] == NO_ID)
            continue;
        if (keys[i] >= hotspots->lines.count)
            array_push(&hotspots->lines, (HotLine){file, step->frame->line, step->frame->function, 0, 0});
        hotspots->lines.items[keys[i]].self +=
            is_python(stacks, step->frame) ? step->native_below : step->self;
    }
    int64_t *totals = add_up(steps, keys, hotspots->lines.count);
    for (size_t id = 0; id < hotspots->lines.count; id++)
        hotspots->lines.items[id].total = totals[id];
    array_sort(&hotspots->lines, by_file_and_line);
    pool_free(&places);
    free(keys);
    free(totals);
}

static void build_table(HotTable *table, const Stacks *stacks, const Steps *steps, HotspotGrouping grouping) {
    build_rows(table, stacks, steps, grouping);
    build_callers(table, steps);
    if (grouping == BY_FUNCTION)
        find_hottest_lines(table, steps);
}

static bool may_go_on(Profile *profile, double share_done) {
    profile_set_progress(profile, share_done);
    return !profile_should_stop(profile);
}

Hotspots profile_hotspots(Profile *profile, const Stacks *stacks, const SampleFocus *focus) {
    SampleCounts counts = profile_count_samples(profile, stacks, focus);
    Hotspots hotspots = {.thread_samples = counts.threads};
    Steps steps = list_steps(stacks, counts.frames);
    if (may_go_on(profile, 0.2))
        build_flame(&hotspots, &steps);
    for (HotspotGrouping grouping = 0; grouping < HOTSPOT_GROUPING_COUNT; grouping++)
        if (may_go_on(profile, 0.4 + 0.2 * grouping))
            build_table(&hotspots.tables[grouping], stacks, &steps, grouping);
    if (may_go_on(profile, 0.8))
        build_lines(&hotspots, stacks, &steps);
    profile_set_progress(profile, 0);
    array_free(&steps);
    free(counts.frames);
    return hotspots;
}

void hotspots_free(Hotspots *hotspots) {
    for (int grouping = 0; grouping < HOTSPOT_GROUPING_COUNT; grouping++) {
        array_free(&hotspots->tables[grouping].rows);
        array_free(&hotspots->tables[grouping].callers);
        free(hotspots->tables[grouping].row_of);
    }
    array_free(&hotspots->nodes);
    array_free(&hotspots->lines);
    free(hotspots->thread_samples);
    *hotspots = (Hotspots){0};
}

size_t hotspots_find_line(const Hotspots *hotspots, StringId file, uint32_t line) {
    return array_count_before(&hotspots->lines, &((HotLine){.file = file, .line = line}), by_file_and_line);
}
