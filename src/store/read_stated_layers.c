#include "store/reader.h"

void store_read_stated_layers(Profile *profile, Trace *trace) {
    if (!profile->catalog.run.stated_layers)
        return;
    Totals totals = store_totals(profile, true);
    array_each (total, &totals.layers) {
        Layer layer = *profile_layer(profile, total->layer);
        StringId *texts[] = {&layer.name, &layer.type, &layer.shape, &layer.output_shape, &layer.precision};
        for (size_t i = 0; i < LENGTH(texts); i++)
            *texts[i] = trace_string(trace, profile_string(profile, *texts[i]));
        array_push(&trace->stated_layers, (StatedLayer){layer, total->calls, total->gpu_ns, trace->input});
    }
    totals_free(&totals);
}
