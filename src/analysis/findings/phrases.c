#include "analysis/findings/judge.h"

#include <inttypes.h>
#include <stdio.h>

Phrase say_name(const Judge *judge, StringId name) {
    enum { WIDEST = 60 };
    Buffer clipped = {0};
    text_append_clipped(&clipped, name ? trace_text(judge->analysis->trace, name) : "(unnamed)", WIDEST,
                        "...");
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s", buffer_text(&clipped));
    array_free(&clipped);
    return phrase;
}

Phrase say_share(const Judge *judge, int64_t ns) {
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s of %s (%s)", format_duration(ns).text,
             format_duration(window_ns(judge)).text, format_percent(ratio_of(ns, window_ns(judge)), 0).text);
    return phrase;
}

Phrase say_device(const Judge *judge, uint32_t device) {
    const Trace *trace = judge->analysis->trace;
    Phrase phrase = {"the GPU"};
    if (trace->devices.count == 1)
        return phrase;
    uint32_t thread = subject_of(judge->analysis, device).thread;
    int64_t rank =
        thread == NO_ID ? UNKNOWN : trace->processes.items[trace->tracks.items[thread].process].rank;
    int64_t ordinal = trace->devices.items[device].ordinal;
    if (rank == UNKNOWN)
        snprintf(phrase.text, sizeof phrase.text, "GPU %" PRId64, ordinal);
    else
        snprintf(phrase.text, sizeof phrase.text, "rank %" PRId64 " (GPU %" PRId64 ")", rank, ordinal);
    return phrase;
}

Phrase say_count(int64_t count, const char *one, const char *many) {
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s %s", format_count(count).text, count == 1 ? one : many);
    return phrase;
}

StringId operation_purpose(const Analysis *analysis, uint32_t operation) {
    uint32_t launch = analysis->links[operation].parent;
    uint32_t caller = launch == NO_ID ? NO_ID : analysis->links[launch].parent;
    const Label *label = analysis_label(analysis, operation);
    if (caller != NO_ID && analysis_event(analysis, caller)->kind == EVENT_OPERATOR &&
        analysis_label(analysis, caller)->layer != NO_ID)
        return analysis_label(analysis, caller)->title;
    return label->layer == NO_ID ? label->title : analysis->layers.items[label->layer].type;
}
