#include "analysis/graph_layers.h"

#include "analysis/library_layers.h"

Replay *graph_layer_of(GraphLayers *graphs, Meanings *meanings, const Event *operation) {
    const Trace *trace = meanings->trace;
    Replay *best = NULL;
    for (uint32_t id = trace_event_detail(trace, operation)->captured_in; id;) {
        if (!graphs->replays)
            graphs->replays = memory_new(pool_count(&trace->captured_ranges), sizeof *graphs->replays);
        const CapturedRange *range = pool_get(&trace->captured_ranges, id - 1);
        Replay *replay = &graphs->replays[id - 1];
        if (!replay->meaning) {
            Event event = {.name = range->name, .detail = range->detail, .kind = EVENT_RANGE};
            *replay = (Replay){meaning_of(meanings, &event), NO_ID, NO_ID};
        }
        if (replay->meaning->layer_name && (!best || layer_outranks(replay->meaning, best->meaning)))
            best = replay;
        id = range->outer;
    }
    return best;
}

void graph_layers_free(GraphLayers *graphs) {
    free(graphs->replays);
}
