#include "analysis/findings/inquiry.h"

#include "analysis/passes.h"

#include <string.h>

_Static_assert(RULE_COUNT <= 64, "NameAnswers has a bit for each kind");

bool name_matches(Inquiry *inquiry, RuleKind kind, StringId name) {
    while (inquiry->answers.count <= name)
        array_push(&inquiry->answers, (NameAnswers){0});
    NameAnswers *answers = &inquiry->answers.items[name];
    uint64_t bit = (uint64_t)1 << kind;
    if (!(answers->asked & bit) &&
        rules_match(inquiry->rules, kind, trace_text(inquiry->analysis->trace, name)))
        answers->matched |= bit;
    answers->asked |= bit;
    return answers->matched & bit;
}

static int by_start(const void *left, const void *right) {
    const Started *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->event, b->event);
}

StartedArray device_operations(const Analysis *analysis, uint32_t device) {
    StartedArray operations = {0};
    for (size_t track = 0; track < analysis->trace->tracks.count; track++) {
        if (analysis->trace->tracks.items[track].device != device)
            continue;
        for (uint32_t id = analysis->track_starts[track]; id < analysis->track_starts[track + 1]; id++) {
            const Event *event = analysis_event(analysis, id);
            if (!kind_is_gpu_operation(event->kind))
                continue;
            array_push(&operations, (Started){event->start, id});
        }
    }
    array_sort(&operations, by_start);
    return operations;
}

uint32_t *find_lead_threads(const Analysis *analysis) {
    size_t count = analysis->trace->processes.count;
    uint32_t *threads = memory_new(count, sizeof *threads);
    for (size_t i = 0; i < count; i++)
        threads[i] = NO_ID;
    const uint32_t owners[] = {
        [SCOPE_CALL] = analysis->outline.main_network, [SCOPE_ITERATION] = analysis->outline.main_loop};
    for (int kind = 0; kind < SCOPE_KIND_COUNT; kind++) {
        array_each (scope, &analysis->scopes[kind]) {
            uint32_t event = analysis->scope_events[kind].items[scope->id];
            if (scope->owner == owners[kind])
                threads[analysis_id_space(analysis, event)] = analysis_event(analysis, event)->track;
        }
    }
    return threads;
}

static int event_by_start(const void *left, const void *right) {
    return COMPARE(((const Event *)left)->start, ((const Event *)right)->start);
}

size_t event_from(const Analysis *analysis, size_t track, int64_t time) {
    size_t first = analysis->track_starts[track];
    const Event key = {.start = time};
    return first + count_before(analysis_event(analysis, first), analysis->track_starts[track + 1] - first,
                                sizeof key, &key, event_by_start);
}

uint32_t range_covering(const Analysis *analysis, uint32_t thread, int64_t start, int64_t end) {
    enum { LONGEST_CLIMB = 512 }; /* keeps a trace of ranges that never end from costing quadratic time */
    size_t first = analysis->track_starts[thread];
    size_t after = event_from(analysis, thread, start + (end - start) / 2 + 1);
    uint32_t id = after > first ? (uint32_t)after - 1 : NO_ID;
    for (int step = 0; id != NO_ID && step < LONGEST_CLIMB; step++) {
        const Event *event = analysis_event(analysis, id);
        bool nests = event->kind <= EVENT_DRIVER && !(event->flags & FLAG_DETACHED);
        if (nests && kind_is_host_range(event->kind) && analysis_label(analysis, id)->row != ROW_LOOPS &&
            overlap(event->start, event->end, start, end) * 2 > end - start)
            return id;
        id = nests ? analysis->links[id].parent : id > first ? id - 1 : NO_ID;
    }
    return NO_ID;
}

uint32_t previous_on_stream(const Analysis *analysis, uint32_t operation) {
    size_t first = analysis->track_starts[analysis_event(analysis, operation)->track];
    while (operation-- > first)
        if (kind_is_gpu_operation(analysis_event(analysis, operation)->kind))
            return operation;
    return NO_ID;
}

static bool copy_says(const Analysis *analysis, uint32_t copy, const char *word) {
    const Event *event = analysis_event(analysis, copy);
    return event->kind == EVENT_COPY && strstr(trace_text(analysis->trace, event->name), word);
}

bool copy_is_pageable(const Analysis *analysis, uint32_t copy) {
    return copy_says(analysis, copy, "Pageable");
}

bool copy_is_pinned(const Analysis *analysis, uint32_t copy) {
    return copy_says(analysis, copy, "Pinned");
}

bool copy_is_upload(const Analysis *analysis, uint32_t copy) {
    return copy_says(analysis, copy, "HtoD") || copy_says(analysis, copy, "H2D");
}

bool copy_is_download(const Analysis *analysis, uint32_t copy) {
    return copy_says(analysis, copy, "DtoH") || copy_says(analysis, copy, "D2H");
}

uint32_t sole_operation(const Analysis *analysis, uint32_t call) {
    Slice slice = launches_during(analysis, call);
    return slice.end == slice.first + 1 ? analysis->launches.items[slice.first].operation : NO_ID;
}
