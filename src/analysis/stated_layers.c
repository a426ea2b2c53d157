/* Layers that an input states with their totals, in place of events. */
#include "analysis/meaning.h"
#include "analysis/passes.h"
#include "base/text.h"

#include <string.h>

/* What TensorRT hands to another compiler is a ForeignNode. It is a DLA's, and not Myelin's, when its
 * input was just copied to the DLA's memory. */
static bool follows_copy_to_dla(const char *previous, const char *name) {
    size_t length = strlen(previous), suffix = strlen(" to nvm");
    return text_after(name, "{ForeignNode[") && length > suffix &&
           !strcmp(previous + length - suffix, " to nvm");
}

/* A type that the input leaves out comes from the name, as it does for TensorRT's NVTX ranges. */
static void classify(Meanings *meanings, Layer *layer, const char *previous_name) {
    Trace *trace = meanings->trace;
    if (!layer->type && follows_copy_to_dla(previous_name, trace_text(trace, layer->name))) {
        layer->type = trace_string(trace, "DLA");
        layer->on_dla = true;
    }
    uint32_t detail = trace_detail(trace, &(Detail){.domain = trace_string(trace, "TensorRT")});
    const Meaning *meaning =
        meaning_of(meanings, &(Event){.kind = EVENT_RANGE, .name = layer->name, .detail = detail});
    bool says_more = layer->type && layer->type != meaning->layer_type;
    uint32_t category =
        says_more ? rules_classify(meanings->rules, RULE_CATEGORY, trace_text(trace, layer->type)) : NO_ID;
    layer->category = category != NO_ID ? category : layer->on_dla ? CATEGORY_OTHER : meaning->category;
    if (!layer->type)
        layer->type = meaning->layer_type ? meaning->layer_type : layer->name;
    layer->source = SOURCE_ENGINE;
    layer->network = NO_ID;
}

static int longest_first(const void *left, const void *right) {
    const LayerTotal *a = left, *b = right;
    return a->gpu_ns != b->gpu_ns ? COMPARE(b->gpu_ns, a->gpu_ns) : COMPARE(a->layer, b->layer);
}

static void add_layers(Analysis *analysis, const Rules *rules, bool timed) {
    Trace *trace = analysis->trace;
    const Layer **described = memory_new(pool_count(&trace->strings), sizeof(const Layer *)); /* by name */
    bool has_descriptions = false;
    array_each (stated, &trace->stated_layers) {
        if (!stated->calls)
            described[stated->layer.name] = &stated->layer;
        has_descriptions |= !stated->calls;
    }
    Meanings meanings = {.trace = trace, .rules = rules};
    const char *previous_name = "";
    int64_t undescribed = 0;
    array_each (stated, &trace->stated_layers) {
        if (timed && !stated->calls)
            continue;
        const Layer *description = timed ? described[stated->layer.name] : NULL;
        Layer layer = description ? *description : stated->layer;
        undescribed += timed && has_descriptions && !description;
        classify(&meanings, &layer, previous_name);
        previous_name = trace_text(trace, layer.name);
        LayerTotal total = {.layer = (uint32_t)analysis->layers.count,
                            .calls = stated->calls,
                            .gpu_ns = stated->gpu_ns,
                            .longest = {NO_ID, 0}};
        array_push(&analysis->totals.layers, total);
        array_push(&analysis->layers, layer);
    }
    array_sort(&analysis->totals.layers, longest_first);
    trace_anomaly(trace, "undescribed-layer", undescribed,
                  "Layers in the profile are not in the layer info; export both from one engine.");
    meanings_free(&meanings);
    free(described);
}

void add_stated_layers(Analysis *analysis, const Rules *rules) {
    Trace *trace = analysis->trace;
    trace->run.stated_layers = STATED_NONE;
    if (!trace->stated_layers.count)
        return;
    if (strcmp(trace_text(trace, trace->run.source), "trtexec") != 0) {
        trace_anomaly(trace, "unplaced-layers", (int64_t)trace->stated_layers.count,
                      "trtexec's layers have no timestamps to place them among another tool's events, and "
                      "were left out; import them apart.");
        return;
    }
    bool timed = false;
    array_each (stated, &trace->stated_layers)
        timed |= stated->calls > 0;
    trace->run.stated_layers = timed ? STATED_WITH_TIMES : STATED_WITHOUT_TIMES;
    /* The timing file's events are the same work again, with the whole engine as one kernel. */
    analysis->totals.layers.count = analysis->totals.operations.count = 0;
    add_layers(analysis, rules, timed);
}
