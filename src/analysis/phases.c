#include "analysis/phases.h"

#include "base/text.h"

#include <string.h>

/* "TYPE:NAME, network = NETWORK". It is no layer until its forward layer has been found. */
static void read_backward_annotation(const Meanings *meanings, Meaning *meaning, const char *text) {
    static const char marker[] = ", network = ";
    const char *network = strstr(text, marker);
    StringId layer = trace_intern(meanings->trace, text, network ? (size_t)(network - text) : strlen(text));
    read_layer_annotation(meanings, meaning, trace_text(meanings->trace, layer));
    meaning->forward_network = network ? trace_string(meanings->trace, network + strlen(marker)) : 0;
}

static void make_setup(const Meanings *meanings, Meaning *meaning) {
    make_layer(meanings, meaning, SOURCE_ENGINE, meaning->title, trace_string(meanings->trace, "Set-up"));
    meaning->phase = PHASE_SETUP;
    meaning->row = ROW_FUNCTIONS;
    meaning->network = 0;
    meaning->excludes_networks = true;
}

bool read_phase_range(const Meanings *meanings, Meaning *meaning, const char *name, const char *domain) {
    const Rules *rules = meanings->rules;
    const char *layer = text_after(name, "backward:");
    if (rules_match(rules, RULE_SETUP, name)) {
        make_setup(meanings, meaning);
    } else if (rules_match(rules, RULE_OPTIMIZER, name)) {
        /* As an operator, it takes only the time that the operators inside it leave. */
        const char *method = strchr(name, '#');
        make_layer(meanings, meaning, SOURCE_OPERATOR,
                   trace_string(meanings->trace, method ? method + 1 : name),
                   trace_string(meanings->trace, "Optimizer"));
        meaning->phase = PHASE_OPTIMIZER;
        meaning->title = meaning->name;
        meaning->row = ROW_FUNCTIONS;
    } else if (layer || (rules_match(rules, RULE_BACKWARD, name) &&
                         !rules_match(rules, RULE_LIBRARY_DOMAIN, domain))) {
        if (layer && *layer)
            read_backward_annotation(meanings, meaning, layer);
        meaning->phase = PHASE_BACKWARD;
        meaning->excludes_networks = true;
    }
    return meaning->phase != PHASE_OTHER;
}

static Phase own_phase(const Event *event, const Meaning *meaning) {
    if (is_backward_node(event))
        return PHASE_BACKWARD;
    if (meaning->phase)
        return meaning->phase;
    /* A batch's move to the GPU shows the sequence number too. */
    bool differentiable = event->flags & FLAG_SEQUENCED && meaning->category != CATEGORY_COPY;
    bool is_named_layer = meaning->layer_name && meaning->source <= SOURCE_MODULE;
    return meaning->network || is_named_layer || differentiable ? PHASE_FORWARD : PHASE_OTHER;
}

static int by_process_and_start(const void *left, const void *right) {
    const BackwardPass *a = left, *b = right;
    return a->process != b->process ? COMPARE(a->process, b->process) : COMPARE(a->start, b->start);
}

static ThreadRole survey_track(Phases *phases, uint32_t track) {
    const Analysis *analysis = phases->analysis;
    ThreadRole role = THREAD_UNMARKED;
    int64_t backward_until = 0;
    for (uint32_t id = analysis->track_starts[track]; id < analysis->track_starts[track + 1]; id++) {
        const Event *event = analysis_event(analysis, id);
        if (!kind_is_host_range(event->kind) || event->kind == EVENT_PYTHON || event->flags & FLAG_DETACHED)
            continue;
        const Meaning *meaning = meaning_of(phases->meanings, event);
        Phase phase = own_phase(event, meaning);
        if (phase && role == THREAD_UNMARKED)
            role = phase == PHASE_BACKWARD ? THREAD_ONLY_BACKWARD : THREAD_MIXED;
        else if (phase && phase != PHASE_BACKWARD && role == THREAD_ONLY_BACKWARD &&
                 event->start >= backward_until)
            role = THREAD_STARTS_BACKWARD;
        phases->has_enqueues |= meaning->network && meaning->in_engine_domain;
        if (phase == PHASE_BACKWARD && event->start >= backward_until) {
            backward_until = event->end;
            array_push(&phases->backward_passes,
                       (BackwardPass){analysis_id_space(analysis, id), event->start, event->end});
        }
    }
    return role;
}

void phases_init(Phases *phases, Analysis *analysis, Meanings *meanings) {
    size_t tracks = analysis->trace->tracks.count;
    *phases = (Phases){.analysis = analysis,
                       .meanings = meanings,
                       .links = link_sequences(analysis),
                       .roles = memory_new(tracks, sizeof(ThreadRole))};
    IdArray later = {0};
    for (uint32_t track = 0; track < tracks; track++) {
        phases->roles[track] = survey_track(phases, track);
        IdArray *order = phases->roles[track] >= THREAD_STARTS_BACKWARD ? &later : &phases->track_order;
        array_push(order, track);
    }
    array_each (track, &later)
        array_push(&phases->track_order, *track);
    array_free(&later);
    array_sort(&phases->backward_passes, by_process_and_start);
}

void phases_free(Phases *phases) {
    array_free(&phases->links);
    array_free(&phases->track_order);
    free(phases->roles);
    array_free(&phases->backward_passes);
    array_free(&phases->open);
    pool_free(&phases->layer_keys);
    pool_free(&phases->variant_keys);
    array_free(&phases->keyed_layers);
    array_free(&phases->variants);
}

static bool during_backward_pass(const Phases *phases, uint32_t id) {
    int64_t start = analysis_event(phases->analysis, id)->start;
    const BackwardPass wanted = {analysis_id_space(phases->analysis, id), start + 1, 0};
    size_t before = array_count_before(&phases->backward_passes, &wanted, by_process_and_start);
    const BackwardPass *pass = before ? &phases->backward_passes.items[before - 1] : NULL;
    return pass && pass->process == wanted.process && start < pass->end;
}

/* PyTorch runs the backward pass on a thread of its own while the caller waits. Older versions add up
 * gradients there between the nodes, and without operator ranges nothing marks that thread at all. */
static bool runs_for_backward(const Phases *phases, uint32_t id, const Meaning *meaning) {
    const Event *event = analysis_event(phases->analysis, id);
    ThreadRole role = phases->roles[event->track];
    if (role == THREAD_ONLY_BACKWARD && meaning->layer_name && meaning->source == SOURCE_OPERATOR)
        return true;
    return role == THREAD_UNMARKED && kind_is_api_call(event->kind) && meaning->part == CPU_LAUNCH &&
           during_backward_pass(phases, id);
}

static void index_layer(Phases *phases, uint32_t id, StringId network) {
    const Layer *layer = &phases->analysis->layers.items[id];
    const uint32_t key[] = {layer->name, layer->type, network};
    if (pool_intern(&phases->layer_keys, key, sizeof key) == phases->keyed_layers.count)
        array_push(&phases->keyed_layers, id);
}

/* The layer that a backward annotation names: in its network if it is there, and otherwise in any. */
static uint32_t named_layer(Phases *phases, const Meaning *meaning) {
    const Analysis *analysis = phases->analysis;
    for (; phases->indexed_layers < analysis->layers.count; phases->indexed_layers++) {
        uint32_t id = (uint32_t)phases->indexed_layers, network = analysis->layers.items[id].network;
        index_layer(phases, id, network == NO_ID ? 0 : analysis->networks.items[network].name);
        index_layer(phases, id, NO_ID);
    }
    uint32_t key[] = {meaning->layer_name, meaning->layer_type, meaning->forward_network};
    uint32_t at = pool_find(&phases->layer_keys, key, sizeof key);
    key[2] = NO_ID;
    at = at != NO_ID ? at : pool_find(&phases->layer_keys, key, sizeof key);
    return at == NO_ID ? NO_ID : phases->keyed_layers.items[at];
}

/* Where operators are the only layers, backward operators keep their own, more telling names. */
static uint32_t linked_layer(const Phases *phases, uint32_t node) {
    const Analysis *analysis = phases->analysis;
    uint32_t forward = forward_of(&phases->links, node);
    if (forward == NO_ID || analysis->links[forward].label == NO_ID)
        return NO_ID;
    uint32_t layer = analysis_label(analysis, forward)->layer;
    return layer != NO_ID && analysis->layers.items[layer].source < SOURCE_OPERATOR ? layer : NO_ID;
}

typedef enum { AS_BACKWARD, AS_SETUP, AS_FUNCTION } Reading;

static void make_backward(const Phases *phases, Meaning *meaning, const Layer *layer) {
    make_layer(phases->meanings, meaning, layer->source, layer->name, layer->type);
    char *title = memory_format("%s backward", trace_text(phases->analysis->trace, layer->name));
    meaning->title = trace_string(phases->analysis->trace, title);
    meaning->excludes_networks = true;
    free(title);
}

static const Meaning *reread(Phases *phases, const Meaning *meaning, Reading reading, uint32_t layer) {
    const uintptr_t key[] = {(uintptr_t)meaning, reading, layer};
    uint32_t id = pool_intern(&phases->variant_keys, key, sizeof key);
    if (id < phases->variants.count)
        return phases->variants.items[id];
    Meaning *variant = arena_new(&phases->meanings->arena, sizeof *variant);
    *variant = (Meaning){
        .name = meaning->name, .title = meaning->title, .row = ROW_FUNCTIONS, .category = CATEGORY_OTHER};
    if (reading == AS_BACKWARD)
        make_backward(phases, variant, &phases->analysis->layers.items[layer]);
    else if (reading == AS_SETUP)
        make_setup(phases->meanings, variant);
    array_push(&phases->variants, variant);
    return variant;
}

static void close_phases_before(Phases *phases, const Event *event) {
    /* Rounding can make a range overlap the one before it. Its middle tells whether it is inside. */
    int64_t middle = event->start + (event->end - event->start) / 2;
    while (phases->open.count && array_last(&phases->open)->end <= middle)
        phases->open.count--;
}

const Meaning *phases_enter(Phases *phases, uint32_t id, bool in_predict_call) {
    const Event *event = analysis_event(phases->analysis, id);
    const Meaning *meaning = meaning_of(phases->meanings, event);
    if (event->kind == EVENT_PYTHON || event->flags & FLAG_DETACHED)
        return meaning;
    close_phases_before(phases, event);
    OpenPhase around = current_phase(phases), own = {event->end, own_phase(event, meaning), around.layer};
    if (around.phase == PHASE_SETUP) /* the builder's trial layers are not the network's */
        return meaning->layer_name && meaning->source >= SOURCE_ENGINE
                   ? reread(phases, meaning, AS_FUNCTION, NO_ID)
                   : meaning;
    if (meaning->in_engine_domain && meaning->layer_name && phases->has_enqueues && !in_predict_call) {
        meaning = reread(phases, meaning, AS_SETUP, NO_ID);
        own.phase = PHASE_SETUP;
    }
    if (!own.phase && !around.phase && runs_for_backward(phases, id, meaning))
        own.phase = PHASE_BACKWARD;
    /* A recomputed layer is backward work, but a network that an optimizer's closure calls is not its. */
    if (!own.phase || (own.phase == PHASE_FORWARD && around.phase &&
                       !(around.phase == PHASE_OPTIMIZER && meaning->network)))
        return meaning;
    if (own.phase == PHASE_BACKWARD) {
        uint32_t layer = is_backward_node(event)                 ? linked_layer(phases, id)
                         : meaning->phase && meaning->layer_name ? named_layer(phases, meaning)
                                                                 : NO_ID;
        if (layer != NO_ID && (layer != around.layer || meaning->layer_name))
            meaning = reread(phases, meaning, AS_BACKWARD, own.layer = layer);
    }
    array_push(&phases->open, own);
    return meaning;
}
