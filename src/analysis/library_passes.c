#include "analysis/library_passes.h"

/* The period of the longest tail that holds two or more repetitions, by the prefix function of the reversed
 * names; 0 if there is none. The tail, because a program begins with set-up and tuning. O(count). */
static size_t period_of_tail(const IdArray *names, size_t *tail_length) {
    uint32_t *borders = memory_new(names->count, sizeof *borders);
    size_t period = 0, last = names->count - 1;
    for (size_t i = 1; i < names->count; i++) {
        uint32_t border = borders[i - 1];
        while (border && names->items[last - i] != names->items[last - border])
            border = borders[border - 1];
        borders[i] = border + (names->items[last - i] == names->items[last - border]);
        if (2 * (size_t)borders[i] > i) {
            *tail_length = i + 1;
            period = i + 1 - borders[i];
        }
    }
    free(borders);
    return period;
}

static void find_passes(LibraryPasses *passes, Meanings *meanings, uint32_t first) {
    const Trace *trace = meanings->trace;
    IdArray calls = {0}, names = {0};
    uint32_t id = first;
    for (int64_t busy_until = 0;
         id < trace->events.count && trace->events.items[id].track == trace->events.items[first].track;
         id++) {
        const Event *event = &trace->events.items[id];
        const Meaning *meaning = event->kind == EVENT_RANGE ? meaning_of(meanings, event) : NULL;
        if (!meaning || !meaning->layer_name || meaning->source != SOURCE_LIBRARY ||
            event->start < busy_until)
            continue;
        busy_until = event->end;
        array_push(&calls, id);
        array_push(&names, meaning->layer_name);
    }
    size_t tail_length = 0, period = period_of_tail(&names, &tail_length);
    passes->track_end = id;
    passes->starts.count = passes->begun = 0;
    for (size_t i = 0; period && i < calls.count; i++)
        if (calls.count - i <= tail_length && (calls.count - i) % period == 0)
            array_push(&passes->starts, calls.items[i]);
    array_free(&calls);
    array_free(&names);
}

uint32_t library_pass_of(LibraryPasses *passes, Meanings *meanings, uint32_t event) {
    if (event >= passes->track_end)
        find_passes(passes, meanings, event);
    while (passes->begun < passes->starts.count && passes->starts.items[passes->begun] <= event)
        passes->begun++;
    return passes->begun ? passes->starts.items[passes->begun - 1] : NO_ID;
}

void library_passes_free(LibraryPasses *passes) {
    array_free(&passes->starts);
}
