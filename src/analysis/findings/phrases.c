#include "analysis/findings/judge.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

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
    uint32_t caller = launching_range(analysis, operation);
    const Label *label = analysis_label(analysis, operation);
    if (caller != NO_ID && analysis_event(analysis, caller)->kind == EVENT_OPERATOR &&
        analysis_label(analysis, caller)->layer != NO_ID)
        return analysis_label(analysis, caller)->title;
    return label->layer == NO_ID ? label->title : analysis->layers.items[label->layer].type;
}

Phrase say_part(const Share *share, const Stake *stake) {
    Phrase phrase = {"all"};
    if (share->ns < stake->ns)
        snprintf(phrase.text, sizeof phrase.text, "%s", format_duration(share->ns).text);
    return phrase;
}

StringId family_name(const Analysis *analysis, uint32_t event) {
    const Label *label = analysis_label(analysis, event);
    const char *title = trace_text(analysis->trace, label->title);
    size_t whole = strlen(title), stem = whole;
    while (stem && title[stem - 1] >= '0' && title[stem - 1] <= '9')
        stem--;
    if (label->kind != EVENT_RANGE || stem == whole || stem < 2 || !strchr(" #=", title[stem - 1]))
        return label->kind == EVENT_OPERATOR ? label->name : label->title;
    char *name = memory_format("%.*s*", (int)stem, title);
    StringId id = trace_string(analysis->trace, name);
    free(name);
    return id;
}
