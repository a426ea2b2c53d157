#include "analysis/distributions.h"
#include "analysis/passes.h"
#include "analysis/sequences.h"
#include "analysis/tally.h"
#include "base/progress.h"
#include "base/task.h"

static void prepare(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    analysis->links = memory_resize(NULL, trace->events.count, sizeof *analysis->links);
    analysis->track_starts = memory_new(trace->tracks.count + 1, sizeof *analysis->track_starts);
    for (size_t i = 0; i < trace->events.count; i++) {
        analysis->links[i] = (Links){NO_ID, NO_ID, NO_ID, NO_ID, NO_ID, NO_ID, 0};
        analysis->track_starts[trace->events.items[i].track + 1] = i + 1; /* no track is empty */
    }
}

static void build_accounts(Analysis *analysis) {
    const Trace *trace = analysis->trace;
    SpanArray *operations = memory_new(trace->devices.count, sizeof *operations);
    for (size_t i = 0; i < trace->events.count; i++) {
        const Event *event = &trace->events.items[i];
        uint32_t device = analysis_track(analysis, i)->device;
        if (kind_is_gpu_operation(event->kind))
            array_push(&operations[device],
                       (Span){event->start, event->end, analysis_label(analysis, i)->part, device});
    }
    analysis->accounts = memory_new(trace->devices.count, sizeof *analysis->accounts);
    for (size_t device = 0; device < trace->devices.count; device++) {
        device_account_init(&analysis->accounts[device], &operations[device]);
        array_free(&operations[device]);
    }
    free(operations);
}

static void add_up_totals(Analysis *analysis) {
    Tally *tally = tally_new(0, analysis->trace->run.duration_ns);
    for (size_t i = 0; i < analysis->trace->events.count; i++) {
        const Event *event = analysis_event(analysis, i);
        const Label *label = analysis_label(analysis, i);
        tally_add(tally,
                  &(TallyEvent){
                      .start = event->start,
                      .end = event->end,
                      .track = event->track,
                      .lane = analysis->links[i].lane,
                      .device = analysis_track(analysis, i)->device,
                      .label_id = analysis->links[i].label,
                      .label = label,
                      .source = label->layer == NO_ID ? 0 : analysis->layers.items[label->layer].source,
                  });
    }
    analysis->totals = tally_finish(tally, analysis->outline.window_start, analysis->outline.window_end);
}

/* Runs beside sum_up, and reads none of what that changes: totals, FLOPs, findings and strings. */
static void gather_statistics(void *context) {
    Analysis *analysis = context;
    analysis->statistics = analysis_statistics(analysis);
}

static void sum_up(Analysis *analysis, const Rules *rules) {
    enum { MOST_EVENTS_AT_ONCE = 4000000 };
    const Trace *trace = analysis->trace;
    /* Totals and statistics at once take a tenth more memory, and stated layers move the list of layers. */
    bool at_once = trace->events.count <= MOST_EVENTS_AT_ONCE && !trace->stated_layers.count;
    Task statistics;
    if (at_once)
        task_start(&statistics, gather_statistics, analysis, trace->events.count);
    add_up_totals(analysis);
    add_stated_layers(analysis, rules);
    credit_flops(analysis);
    if (!at_once)
        task_start(&statistics, gather_statistics, analysis, trace->events.count);
    diagnose(analysis, rules);
    task_wait(&statistics);
}

void analyse(Analysis *analysis, Trace *trace, const Rules *rules) {
    enum { STAGES = 3 };
    *analysis = (Analysis){.trace = trace};
    progress_report("analysing", 0, STAGES);
    size_t readers_anomalies = trace->anomalies.count;
    strip_operator_counters(trace, rules);
    prepare(analysis);
    nest_host_events(analysis);
    join_launches(analysis);
    infer_loops(analysis, rules);
    attribute_events(analysis, rules);
    progress_report("analysing", 1, STAGES);
    connect_scopes(analysis);
    pack_lanes(analysis);
    build_accounts(analysis);
    measure_scopes(analysis, rules);
    progress_report("analysing", 2, STAGES);
    outline_profile(analysis);
    check_merged_ranks(analysis);
    sum_up(analysis, rules);
    for (size_t i = readers_anomalies; i < trace->anomalies.count; i++)
        trace->anomalies.items[i].derived = true;
}

void analysis_free(Analysis *analysis) {
    for (size_t device = 0; device < analysis->trace->devices.count; device++) {
        device_account_free(&analysis->accounts[device]);
        array_free(&analysis->idle[device]);
    }
    free(analysis->idle);
    array_free(&analysis->findings);
    for (int kind = 0; kind < SCOPE_KIND_COUNT; kind++) {
        array_free(&analysis->scopes[kind]);
        array_free(&analysis->scope_events[kind]);
    }
    free(analysis->accounts);
    free(analysis->links);
    free(analysis->track_starts);
    free(analysis->work_tree);
    free(analysis->launch_index);
    array_free(&analysis->launches);
    pool_free(&analysis->labels);
    array_free(&analysis->layers);
    array_free(&analysis->lanes);
    array_free(&analysis->networks);
    array_free(&analysis->loops);
    array_free(&analysis->statistics);
    totals_free(&analysis->totals);
}
