/* Walks each thread in time order with a stack of open ranges for each thing that a range can be. What
 * is on top when a launch is made gives the GPU work its layer, predict call and iteration. */
#include "analysis/framework_layers.h"
#include "analysis/graph_layers.h"
#include "analysis/library_layers.h"
#include "analysis/passes.h"
#include "analysis/phases.h"
#include "base/pool_lookup.h"

#include <string.h>

typedef struct {
    int64_t end;
    const Meaning *meaning;
    uint32_t event;
    uint32_t id; /* its layer, loop or scope */
    bool has_shape;
} Open;

typedef ARRAY(Open) Stack;

enum { DEEPEST_LOOP = 16 };

/* The first SOURCE_COUNT stacks hold layer ranges, by source. */
enum { STACK_CALLS = SOURCE_COUNT, STACK_ITERATIONS, STACK_LOOPS, STACK_NO_NETWORKS, STACK_COUNT };

typedef struct {
    Analysis *analysis;
    Meanings meanings;
    GraphLayers graph_layers;
    LibraryLayers library_layers;
    Phases phases;
    Stack stacks[STACK_COUNT];
    Pool layer_keys, network_keys, loop_keys;
    size_t next_launch;
    uint32_t last_layer_range; /* a leaf unless the next one starts inside it */
} Walker;

static Open *top(Walker *walker, int stack) {
    return walker->stacks[stack].count ? array_last(&walker->stacks[stack]) : NULL;
}

static void close_before(Stack *stack, int64_t end) {
    while (stack->count && array_last(stack)->end < end)
        stack->count--;
}

/* Rounding can make a range overlap the one before it, or outlast the one around it. Its middle tells which.
 */
static bool encloses(const Open *range, const Event *event) {
    return range && range->end > event->start + (event->end - event->start) / 2;
}

static void open_range(Walker *walker, int stack, uint32_t event, const Meaning *meaning, uint32_t id) {
    int64_t end = analysis_event(walker->analysis, event)->end;
    /* A layer's shape is that of its forward input. */
    bool has_shape = current_phase(&walker->phases).layer != NO_ID;
    array_push(&walker->stacks[stack], (Open){end, meaning, event, id, has_shape});
}

static uint32_t current_network(Walker *walker) {
    uint32_t credited = current_phase(&walker->phases).layer;
    if (credited != NO_ID)
        return walker->analysis->layers.items[credited].network;
    const Open *call = top(walker, STACK_CALLS);
    return call ? walker->analysis->scopes[SCOPE_CALL].items[call->id].owner : NO_ID;
}

static uint32_t layer_for(Walker *walker, const Meaning *meaning) {
    uint32_t network = current_network(walker);
    const uint32_t key[] = {meaning->layer_name, meaning->layer_type, meaning->source, network};
    uint32_t id = pool_intern_inline(&walker->layer_keys, key, sizeof key);
    if (id == walker->analysis->layers.count)
        array_push(&walker->analysis->layers,
                   (Layer){meaning->layer_name, meaning->layer_type, meaning->category, meaning->source,
                           network, meaning->shapes, meaning->flops, .outer = 0});
    note_framework_facts(&walker->analysis->layers.items[id], meaning);
    return id;
}

static const Open *best_layer_range(Walker *walker) {
    for (int source = 0; source < SOURCE_COUNT; source++)
        if (top(walker, source))
            return top(walker, source);
    return NULL;
}

static uint32_t current_layer(Walker *walker) {
    const Open *range = best_layer_range(walker);
    return range ? layer_for(walker, range->meaning) : NO_ID;
}

static const Meaning *placed_layer(Walker *walker, uint32_t id, const Meaning *meaning) {
    const Open *call = top(walker, STACK_CALLS), *iteration = top(walker, STACK_ITERATIONS);
    const Open *scope = call && (!iteration || call->event > iteration->event) ? call : iteration;
    LibraryPlace place = {id, scope ? scope->event : NO_ID, call != NULL};
    return library_layer(&walker->library_layers, &walker->meanings, meaning, place);
}

static Label plain_label(const Event *event, const Meaning *meaning) {
    return (Label){meaning->name, meaning->title,    event->kind,   event->flags,
                   meaning->row,  meaning->category, meaning->part, NO_ID,
                   event->detail, event->name,       meaning->phase};
}

static void set_label(Walker *walker, uint32_t event, const Label *label) {
    walker->analysis->links[event].label =
        pool_intern_inline(&walker->analysis->labels, label, sizeof *label);
}

static uint32_t add_scope(Walker *walker, ScopeKind kind, uint32_t id, uint32_t owner) {
    Analysis *analysis = walker->analysis;
    const Event *event = analysis_event(analysis, id);
    const Open *around = top(walker, STACK_ITERATIONS);
    uint32_t scope = (uint32_t)analysis->scopes[kind].count;
    array_push(&analysis->scopes[kind], (Scope){
                                            .id = scope,
                                            .owner = owner,
                                            .iteration = around ? around->id : NO_ID,
                                            .last = scope,
                                            .unclosed = (event->flags & FLAG_UNCLOSED) != 0,
                                            .start = event->start,
                                            .end = event->end,
                                        });
    array_push(&analysis->scope_events[kind], id);
    return scope;
}

static void open_call(Walker *walker, uint32_t id, const Meaning *meaning) {
    uint32_t network = pool_intern(&walker->network_keys, &meaning->network, sizeof meaning->network);
    if (network == walker->analysis->networks.count)
        array_push(&walker->analysis->networks, (Network){.name = meaning->network});
    open_range(walker, STACK_CALLS, id, meaning, add_scope(walker, SCOPE_CALL, id, network));
}

/* A loop is its name within the loop around it. */
static uint32_t loop_for(Walker *walker, StringId name) {
    Analysis *analysis = walker->analysis;
    const Open *range = top(walker, STACK_LOOPS), *iteration = top(walker, STACK_ITERATIONS);
    uint32_t outer = range ? range->id : NO_ID;
    if (iteration && (!range || iteration->event > range->event))
        outer = analysis->scopes[SCOPE_ITERATION].items[iteration->id].owner;
    const uint32_t key[] = {name, outer};
    uint32_t id = pool_intern(&walker->loop_keys, key, sizeof key);
    if (id == analysis->loops.count) {
        uint32_t depth = outer == NO_ID ? 0 : analysis->loops.items[outer].depth + 1;
        array_push(&analysis->loops, (Loop){.name = name, .depth = depth});
    }
    return id;
}

static void open_loop_or_iteration(Walker *walker, uint32_t id, const Meaning *meaning, Label *label) {
    /* One that this outlasts, if only by rounding, is the one before it and not one around it. */
    int64_t end = analysis_event(walker->analysis, id)->end;
    close_before(&walker->stacks[STACK_ITERATIONS], end);
    /* Each level costs a pass over its events, and a missing pop would nest every iteration in the last. */
    if (meaning->is_iteration && walker->stacks[STACK_ITERATIONS].count >= DEEPEST_LOOP) {
        trace_anomaly(
            walker->analysis->trace, "loop-too-deep", 1,
            "Iterations nested over %d deep are shown as plain ranges. Check that each one is ended.",
            DEEPEST_LOOP);
        label->row = ROW_FUNCTIONS;
        return;
    }
    if (!meaning->is_iteration) {
        open_range(walker, STACK_LOOPS, id, meaning, loop_for(walker, meaning->loop));
        return;
    }
    const Open *range = top(walker, STACK_LOOPS), *around = top(walker, STACK_ITERATIONS);
    bool in_loop_range = meaning->needs_loop_range && range && (!around || around->event < range->event);
    uint32_t loop = in_loop_range ? range->id : loop_for(walker, meaning->loop);
    open_range(walker, STACK_ITERATIONS, id, meaning, add_scope(walker, SCOPE_ITERATION, id, loop));
    label->flags |= FLAG_ITERATION;
    if (label->flags & FLAG_INFERRED)
        walker->analysis->loops.items[loop].inferred =
            label->flags & FLAG_BLOCK ? LOOP_OF_BLOCKS : LOOP_OF_STEPS;
}

/* Every layer range is labelled a leaf at first, and the one around it loses that. */
static void open_layer(Walker *walker, uint32_t id, const Meaning *meaning, Label *label) {
    const Open *around = best_layer_range(walker);
    if (!encloses(around, analysis_event(walker->analysis, id)) && around &&
        around->meaning->source >= meaning->source)
        around = NULL;
    if (around && layer_outranks(around->meaning, meaning)) {
        label->row = ROW_OPERATORS;
        if (around->meaning->source != meaning->source)
            open_range(walker, meaning->source, id, meaning, NO_ID);
        return;
    }
    if (around && around->event == walker->last_layer_range) {
        Label outer = *analysis_label(walker->analysis, around->event);
        outer.flags &= ~(uint32_t)FLAG_LEAF_LAYER;
        set_label(walker, around->event, &outer);
    }
    label->flags |= FLAG_LAYER | FLAG_LEAF_LAYER;
    walker->last_layer_range = id;
    meaning = placed_layer(walker, id, meaning);
    label->title = meaning->title;
    size_t known_layers = walker->analysis->layers.count;
    uint32_t layer = layer_for(walker, meaning);
    if (layer == known_layers && around && meaning->source < SOURCE_OPERATOR &&
        around->meaning->source < SOURCE_OPERATOR)
        walker->analysis->layers.items[layer].outer = around->id + 1;
    label->flags |= current_phase(&walker->phases).layer != NO_ID ? FLAG_CREDITED : 0;
    open_range(walker, meaning->source, id, meaning, layer);
}

static void note_shape(Walker *walker, Open *range, StringId shape) {
    range->has_shape = true;
    if (range->id == NO_ID)
        return;
    Layer *layer = &walker->analysis->layers.items[range->id];
    layer->shape =
        !layer->shape || layer->shape == shape ? shape : trace_string(walker->analysis->trace, "various");
}

/* A layer that states its inputs shows them all. Any other shows the first input of the first that does. */
static void note_shapes(Walker *walker, uint32_t id, LayerSource source, StringId shapes) {
    Open *own = top(walker, source);
    if (own && own->event == id)
        note_shape(walker, own, shapes);
    for (Stack *stack = walker->stacks; stack < walker->stacks + SOURCE_OPERATOR; stack++) {
        for (size_t i = stack->count; i-- && !stack->items[i].has_shape;) {
            const char *text = trace_text(walker->analysis->trace, shapes);
            note_shape(walker, &stack->items[i],
                       trace_intern(walker->analysis->trace, text, strcspn(text, " ")));
        }
    }
}

/* The ranges around a graph's capture count as lying inside those around its launch. */
static void use_captured_layer(Walker *walker, uint32_t operation, Label *label) {
    uint32_t launch = walker->analysis->links[operation].parent;
    Replay *replay =
        graph_layer_of(&walker->graph_layers, &walker->meanings, analysis_event(walker->analysis, operation));
    const Open *around = replay ? best_layer_range(walker) : NULL;
    if (!replay || launch == NO_ID || (around && layer_outranks(around->meaning, replay->meaning)))
        return;
    if (replay->launch != launch) {
        replay->launch = launch;
        replay->layer = layer_for(walker, placed_layer(walker, launch, replay->meaning));
        label->flags |= FLAG_REPLAYED_CALL;
    }
    label->layer = replay->layer;
}

/* With no layer range around its launch, an operation is a layer of its own. */
static uint32_t label_operation(Walker *walker, uint32_t id, uint32_t layer, Phase phase) {
    const Event *event = analysis_event(walker->analysis, id);
    const Meaning *meaning = meaning_of(&walker->meanings, event);
    Label label = plain_label(event, meaning);
    label.layer = layer;
    label.phase = phase;
    use_captured_layer(walker, id, &label);
    if (label.layer == NO_ID)
        label.layer = layer_for(walker, meaning);
    if (label.category == CATEGORY_OTHER)
        label.category = walker->analysis->layers.items[label.layer].category;
    set_label(walker, id, &label);
    return label.layer;
}

static void label_launched(Walker *walker, uint32_t id, Label *label) {
    Analysis *analysis = walker->analysis;
    size_t count = 0;
    uint32_t layer = NO_ID;
    for (; walker->next_launch < analysis->launches.count; walker->next_launch++, count++) {
        const Launch *launch = &analysis->launches.items[walker->next_launch];
        if (launch->launch != id)
            break;
        layer = label_operation(walker, launch->operation, label->layer, label->phase);
    }
    if (count == 1 && label->layer == NO_ID && analysis->layers.items[layer].source == SOURCE_KERNEL) {
        label->layer = layer; /* the launch is all the CPU time that such a layer has */
        label->flags |= FLAG_LAYER;
    }
}

static void visit_host_event(Walker *walker, uint32_t id) {
    Analysis *analysis = walker->analysis;
    const Event *event = analysis_event(analysis, id);
    for (Stack *stack = walker->stacks; stack < walker->stacks + STACK_COUNT; stack++)
        close_before(stack, event->start + 1);
    const Meaning *meaning = phases_enter(&walker->phases, id, top(walker, STACK_CALLS) != NULL);
    Label label = plain_label(event, meaning);
    if (event->kind != EVENT_PYTHON)
        label.phase = current_phase(&walker->phases).phase;

    if (event->flags & FLAG_DETACHED) {
        label.row = ROW_FUNCTIONS;
    } else {
        if (meaning->excludes_networks)
            open_range(walker, STACK_NO_NETWORKS, id, meaning, NO_ID);
        if (meaning->loop)
            open_loop_or_iteration(walker, id, meaning, &label);
        if (meaning->network && !encloses(top(walker, STACK_CALLS), event) &&
            !top(walker, STACK_NO_NETWORKS)) {
            open_call(walker, id, meaning);
            label.flags |= FLAG_PREDICT;
        }
        if (meaning->layer_name)
            open_layer(walker, id, meaning, &label);
        if (label.flags & FLAG_PREDICT && label.row != ROW_API)
            label.row = ROW_FUNCTIONS;
        if (meaning->layer_name || kind_is_api_call(event->kind) || event->flags & FLAG_SEQUENCED)
            label.layer = current_layer(walker);
    }
    StringId shapes = trace_event_detail(analysis->trace, event)->shapes;
    if (shapes && event->kind == EVENT_OPERATOR)
        note_shapes(walker, id, SOURCE_OPERATOR, shapes);
    else if (meaning->shapes)
        note_shapes(walker, id, meaning->source, meaning->shapes);
    label_launched(walker, id, &label);
    set_label(walker, id, &label);

    const Open *call = top(walker, STACK_CALLS), *iteration = top(walker, STACK_ITERATIONS);
    analysis->links[id].call = call ? call->id : NO_ID;
    analysis->links[id].iteration = iteration ? iteration->id : NO_ID;
}

void attribute_events(Analysis *analysis, const Rules *rules) {
    Walker walker = {.analysis = analysis, .meanings = {.trace = analysis->trace, .rules = rules}};
    phases_init(&walker.phases, analysis, &walker.meanings);
    array_each (next, &walker.phases.track_order) {
        uint32_t track = *next;
        walker.phases.open.count = 0;
        walker.next_launch = launches_during(analysis, (uint32_t)analysis->track_starts[track]).first;
        for (Stack *stack = walker.stacks; stack < walker.stacks + STACK_COUNT; stack++)
            stack->count = 0;
        for (uint32_t id = analysis->track_starts[track]; id < analysis->track_starts[track + 1]; id++) {
            const Event *event = analysis_event(analysis, id);
            if (event->kind < EVENT_KERNEL) {
                visit_host_event(&walker, id);
            } else if (!kind_is_gpu_operation(event->kind)) {
                Label label = plain_label(event, meaning_of(&walker.meanings, event));
                set_label(&walker, id, &label);
            } else if (analysis->links[id].parent == NO_ID) {
                label_operation(&walker, id, NO_ID, PHASE_OTHER);
            }
        }
    }
    for (Stack *stack = walker.stacks; stack < walker.stacks + STACK_COUNT; stack++)
        array_free(stack);
    phases_free(&walker.phases);
    meanings_free(&walker.meanings);
    graph_layers_free(&walker.graph_layers);
    library_layers_free(&walker.library_layers);
    pool_free(&walker.layer_keys);
    pool_free(&walker.network_keys);
    pool_free(&walker.loop_keys);
}
