#include "analysis/library_layers.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>

/* Later calls share one layer, or a decoding loop inside one predict call would make millions. */
enum { LAST_POSITION = 1000 };

void read_library_shapes(Trace *trace, const char *name, Meaning *meaning, StringId *type) {
    static const char flops_marker[] = ", flops = ";
    const char *inputs = strstr(name, " ["), *output = inputs ? strstr(inputs + 1, " -> [") : NULL;
    if (!output)
        return;
    const char *flops = strstr(output, flops_marker);
    if (!flops || !parse_integer(flops + strlen(flops_marker), &meaning->flops) || meaning->flops < 0)
        meaning->flops = 0;
    meaning->name = trace_intern(trace, name, flops ? (size_t)(flops - name) : strlen(name));
    meaning->shapes = trace_intern(trace, inputs + 1, (size_t)(output - inputs - 1));
    *type = trace_intern(trace, name, strcspn(name, " "));
}

static uint32_t next_position(LibraryLayers *layers, const Meaning *meaning, LibraryPlace place) {
    if (place.scope == NO_ID)
        return 1;
    const uint32_t key[] = {meaning->layer_name, place.in_predict_call};
    uint32_t id = pool_intern(&layers->position_keys, key, sizeof key);
    if (id == layers->positions.count)
        array_push(&layers->positions, (Position){NO_ID, 0});
    Position *position = &layers->positions.items[id];
    *position = (Position){place.scope, position->scope == place.scope ? position->calls + 1 : 1};
    return MIN(position->calls, LAST_POSITION);
}

/* Only training needs the gradient of a filter. */
static bool is_training(LibraryLayers *layers, const Trace *trace) {
    for (StringId id = 0; !layers->knows_if_training && id < pool_count(&trace->strings); id++)
        layers->is_training |= text_after(trace_text(trace, id), "ConvBackwardFilter") ||
                               text_after(trace_text(trace, id), "cudnnConvolutionBackwardFilter");
    layers->knows_if_training = true;
    return layers->is_training;
}

/* What follows the operation's name if it is a backward-data convolution, such as "2D". */
static const char *after_backward_data(const char *type) {
    const char *rest = text_after(type, "ConvBackwardData");
    return rest ? rest : text_after(type, "cudnnConvolutionBackwardData");
}

static StringId take_string(Trace *trace, char *text) {
    StringId id = trace_string(trace, text);
    free(text);
    return id;
}

static const Meaning *new_variant(Meanings *meanings, const Meaning *meaning, uint32_t position,
                                  bool transposed) {
    Trace *trace = meanings->trace;
    Meaning *variant = arena_new(&meanings->arena, sizeof *variant);
    *variant = *meaning;
    if (transposed) {
        const char *type = trace_text(trace, meaning->layer_type),
                   *name = trace_text(trace, meaning->layer_name);
        variant->layer_type =
            take_string(trace, memory_format("TransposedConv%s", after_backward_data(type)));
        variant->layer_name =
            take_string(trace, memory_format("TransposedConv%s", after_backward_data(name)));
        variant->title = variant->layer_type;
    }
    if (position > 1)
        variant->layer_name =
            take_string(trace, memory_format("%s #%u%s", trace_text(trace, variant->layer_name), position,
                                             position == LAST_POSITION ? "+" : ""));
    return variant;
}

const Meaning *library_layer(LibraryLayers *layers, Meanings *meanings, const Meaning *meaning,
                             LibraryPlace place) {
    if (!meaning->layer_name || meaning->source != SOURCE_LIBRARY)
        return meaning;
    bool transposed = after_backward_data(trace_text(meanings->trace, meaning->layer_type)) &&

                      (place.in_predict_call || !is_training(layers, meanings->trace));
    if (place.scope == NO_ID)
        place.scope = library_pass_of(&layers->passes, meanings, place.event);
    uint32_t position = next_position(layers, meaning, place);
    const uint32_t key[] = {meaning->layer_name, position, transposed};
    uint32_t id = pool_intern(&layers->variant_keys, key, sizeof key);
    if (id == layers->variants.count)
        array_push(&layers->variants, new_variant(meanings, meaning, position, transposed));
    return layers->variants.items[id];
}

void library_layers_free(LibraryLayers *layers) {
    library_passes_free(&layers->passes);
    pool_free(&layers->position_keys);
    pool_free(&layers->variant_keys);
    array_free(&layers->positions);
    array_free(&layers->variants);
}
