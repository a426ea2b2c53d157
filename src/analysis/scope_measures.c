/* Gathers the events of each predict call, iteration and entry point, and measures them. */
#include "analysis/measure.h"
#include "analysis/passes.h"
#include "analysis/statistics.h"

#include <string.h>

static void add_event(const Analysis *analysis, Measurer *measurer, size_t id) {
    const Event *event = analysis_event(analysis, id);
    measurer_add(measurer, event->start, event->end, analysis_label(analysis, id),
                 analysis_track(analysis, id)->device);
}

/* The GPU operations have been added; this adds the host side. */
static Measure finish_range(const Analysis *analysis, Measurer *measurer, uint32_t id) {
    const Event *range = analysis_event(analysis, id);
    size_t track_end = analysis->track_starts[range->track + 1];
    for (size_t inner = id; inner < track_end && analysis_event(analysis, inner)->start < range->end; inner++)
        add_event(analysis, measurer, inner);
    return measurer_finish(measurer, range->start, range->end, analysis->accounts);
}

/* Where two calls overlap, a launch is only one's. `call` is NO_ID for any other range. */
static Measure measure_range(const Analysis *analysis, Measurer *measurer, uint32_t id, uint32_t call) {
    Slice slice = launches_during(analysis, id);
    for (size_t i = slice.first; i < slice.end; i++)
        if (call == NO_ID || analysis->links[analysis->launches.items[i].operation].call == call)
            add_event(analysis, measurer, analysis->launches.items[i].operation);
    return finish_range(analysis, measurer, id);
}

static void set_measure(Scope *scope, Measure measure, const Measurer *measurer) {
    scope->measure = measure;
    scope->gpu_start = measurer->gpu_start;
    scope->gpu_end = measurer->gpu_end;
}

static void measure_iterations(Analysis *analysis, Measurer *measurer) {
    /* A counting sort of the operations by iteration: those of n lie from starts[n] to starts[n + 1]. */
    size_t count = analysis->scopes[SCOPE_ITERATION].count;
    size_t *starts = memory_new(count + 2, sizeof *starts);
    uint32_t *operations = memory_new(analysis->launches.count, sizeof *operations);
    array_each (launch, &analysis->launches)
        if (analysis->links[launch->operation].iteration != NO_ID)
            starts[analysis->links[launch->operation].iteration + 2]++;
    for (size_t i = 2; i < count + 2; i++)
        starts[i] += starts[i - 1];
    array_each (launch, &analysis->launches)
        if (analysis->links[launch->operation].iteration != NO_ID)
            operations[starts[analysis->links[launch->operation].iteration + 1]++] = launch->operation;

    array_each (iteration, &analysis->scopes[SCOPE_ITERATION]) {
        for (size_t i = starts[iteration->id]; i < starts[iteration->last + 1]; i++)
            add_event(analysis, measurer, operations[i]);
        uint32_t event = analysis->scope_events[SCOPE_ITERATION].items[iteration->id];
        set_measure(iteration, finish_range(analysis, measurer, event), measurer);
    }
    free(operations);
    free(starts);
}

/* Once measured, a block hands its events to the step around it, which is what "iteration" means to users. */
static void empty_blocks(Analysis *analysis) {
    const ScopeArray *iterations = &analysis->scopes[SCOPE_ITERATION];
    uint32_t *steps = memory_new(iterations->count, sizeof *steps);
    bool any = false;
    array_each (iteration, iterations) {
        bool is_block = analysis->loops.items[iteration->owner].inferred == LOOP_OF_BLOCKS;
        steps[iteration->id] = is_block ? iteration->iteration : iteration->id;
        any |= is_block;
    }
    for (size_t id = 0; any && id < analysis->trace->events.count; id++)
        if (analysis->links[id].iteration != NO_ID && !(analysis_event(analysis, id)->flags & FLAG_BLOCK))
            analysis->links[id].iteration = steps[analysis->links[id].iteration];
    array_each (call, &analysis->scopes[SCOPE_CALL])
        call->iteration = call->iteration == NO_ID ? NO_ID : steps[call->iteration];
    free(steps);
}

/* `known` is that of an earlier event, which spares the walk through a deep stack. */
static uint32_t outermost_annotation(const Analysis *analysis, uint32_t event, uint32_t known) {
    if (known != NO_ID && analysis_event(analysis, known)->track == analysis_event(analysis, event)->track &&
        analysis_event(analysis, known)->end >= analysis_event(analysis, event)->end)
        return known;
    uint32_t outermost = NO_ID;
    while ((event = analysis->links[event].parent) != NO_ID)
        if (analysis_event(analysis, event)->kind == EVENT_RANGE ||
            analysis_event(analysis, event)->kind == EVENT_OPERATOR)
            outermost = event;
    return outermost;
}

/* ProfilerStep#6 and #7 are one entry point. */
static StringId without_step_number(const Analysis *analysis, uint32_t entry) {
    const Label *label = analysis_label(analysis, entry);
    const char *title = trace_text(analysis->trace, label->title);
    size_t length = label->flags & FLAG_ITERATION ? strcspn(title, "#") : 0;
    return length ? trace_intern(analysis->trace, title, length) : label->title;
}

static void measure_calls(Analysis *analysis, Measurer *measurer) {
    uint32_t measured_entry = NO_ID;
    int64_t measured_ns = 0;
    array_each (call, &analysis->scopes[SCOPE_CALL]) {
        uint32_t event = analysis->scope_events[SCOPE_CALL].items[call->id], entry;
        set_measure(call, measure_range(analysis, measurer, event, call->id), measurer);
        if (call->iteration != NO_ID) {
            entry = analysis->scope_events[SCOPE_ITERATION].items[call->iteration];
            call->entry_ns = analysis->scopes[SCOPE_ITERATION].items[call->iteration].measure.network_ns;
        } else if ((entry = outermost_annotation(analysis, event, measured_entry)) != NO_ID) {
            if (entry != measured_entry)
                measured_ns = measure_range(analysis, measurer, measured_entry = entry, NO_ID).network_ns;
            call->entry_ns = measured_ns;
        } else {
            call->entry_ns = analysis->trace->run.duration_ns;
            continue;
        }
        call->entry_name = without_step_number(analysis, entry);
        call->entry_start = analysis_event(analysis, entry)->start;
    }
}

/* The median cannot exceed itself, so some iterations always remain. */
static void mark_warmup(Analysis *analysis, const Loop *loop, const ScopeList *iterations,
                        const Rules *rules) {
    if (loop->inferred == LOOP_OF_BLOCKS)
        return;
    /* The median of two is the longer. Inferred ones do like work, so the shorter is no stub. */
    int64_t usual_ns = loop->median_ns;
    if (loop->inferred && loop->last_number == 2)
        array_each (item, iterations)
            usual_ns = MIN(usual_ns, (*item)->measure.cpu_ns);
    bool warming = false;
    array_each (item, iterations) {
        Scope *iteration = &analysis->scopes[SCOPE_ITERATION].items[(*item)->id];
        bool slow = (__int128)iteration->measure.cpu_ns * 100 > (__int128)usual_ns * rules->warmup_percent;
        iteration->warmup = warming = slow && (warming || iteration->number == 1);
    }
}

void measure_scopes(Analysis *analysis, const Rules *rules) {
    Measurer measurer = {0};
    measure_iterations(analysis, &measurer);
    empty_blocks(analysis);
    measure_calls(analysis, &measurer);
    measurer_free(&measurer);

    ScopeList *calls = group_by_owner(&analysis->scopes[SCOPE_CALL], analysis->networks.count);
    for (size_t i = 0; i < analysis->networks.count; i++) {
        network_sum_up(&analysis->networks.items[i], &calls[i]);
        array_free(&calls[i]);
    }
    free(calls);

    ScopeList *iterations = group_by_owner(&analysis->scopes[SCOPE_ITERATION], analysis->loops.count);
    for (size_t i = 0; i < analysis->loops.count; i++) {
        Loop *loop = &analysis->loops.items[i];
        loop_sum_up(loop, &iterations[i]);
        mark_warmup(analysis, loop, &iterations[i], rules);
        loop_sum_up(loop, &iterations[i]);
        array_free(&iterations[i]);
    }
    free(iterations);
}
