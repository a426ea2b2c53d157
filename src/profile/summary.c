/* Totals for a part of a profile: loads that window and runs the import's own analysis over it. */
#include "analysis/measure.h"
#include "analysis/statistics.h"
#include "analysis/tally.h"
#include "dlperf/profile.h"
#include "profile/last_step.h"
#include "profile/phase_totals.h"
#include "profile/scan.h"
#include "store/store.h"

typedef struct {
    Profile *profile;
    const Catalog *catalog;
    const Focus *focus;
    bool by_call, by_iteration, by_time;
    ScopeArray scopes[SCOPE_KIND_COUNT]; /* those in the focus, by id */
    int64_t start, end;                  /* they and their GPU work lie within these */
    Tally *tally;
    Measurer measurer;
} Narrowing;

static int id_against_scope(const void *id, const void *scope) {
    return COMPARE(*(const uint32_t *)id, ((const Scope *)scope)->id);
}

static bool holds(const ScopeArray *scopes, uint32_t id) {
    return scopes->count && bsearch(&id, scopes->items, scopes->count, sizeof(Scope), id_against_scope);
}

static bool rank_matches(const Narrowing *narrowing, uint32_t lane) {
    return narrowing->focus->rank == UNKNOWN ||
           catalog_lane_process(narrowing->catalog, lane)->rank == narrowing->focus->rank;
}

static void fit_window(Narrowing *narrowing, const ScopeArray *scopes) {
    int64_t start = INT64_MAX, end = 0;
    array_each (scope, scopes) {
        start = MIN(start, scope->start);
        end = MAX(end, scope_finish(scope));
    }
    narrowing->end = MIN(narrowing->end, end);
    narrowing->start = MIN(MAX(narrowing->start, start), narrowing->end);
}

/* Keeps the chosen iterations and those nested in them. */
static void choose_iterations(Narrowing *narrowing) {
    const Focus *focus = narrowing->focus;
    Scope single;
    if (profile_scope(narrowing->profile, SCOPE_ITERATION, focus->iteration, &single))
        fit_window(narrowing, &(ScopeArray){&single, 1, 1});
    ScopeArray *iterations = &narrowing->scopes[SCOPE_ITERATION];
    *iterations = profile_scopes(narrowing->profile, SCOPE_ITERATION, narrowing->start, narrowing->end);
    size_t kept = 0;
    int64_t last_chosen = -1;
    array_each (iteration, iterations) {
        if (!narrowing->by_iteration || iteration->id == focus->iteration ||
            (iteration->owner == narrowing->catalog->outline.main_loop &&
             iteration->number == focus->iteration_number))
            last_chosen = MAX(last_chosen, iteration->last);
        if (iteration->id <= last_chosen && rank_matches(narrowing, iteration->lane))
            iterations->items[kept++] = *iteration;
    }
    iterations->count = kept;
    if (narrowing->by_iteration)
        fit_window(narrowing, iterations);
}

static void choose_calls(Narrowing *narrowing) {
    const Focus *focus = narrowing->focus;
    ScopeArray *calls = &narrowing->scopes[SCOPE_CALL];
    Scope single;
    if (profile_scope(narrowing->profile, SCOPE_CALL, focus->call, &single))
        array_push(calls, single);
    else if (focus->call == NO_ID)
        *calls = profile_scopes(narrowing->profile, SCOPE_CALL, narrowing->by_call ? 0 : narrowing->start,
                                narrowing->end);
    const ScopeArray *iterations = &narrowing->scopes[SCOPE_ITERATION];
    size_t kept = 0;
    array_each (call, calls) {
        /* A decoding loop lies inside its call, and not around it. */
        bool meets_iteration =
            holds(iterations, call->iteration) ||
            (narrowing->by_call && iterations->count && call->start <= iterations->items->start &&
             call->end >= iterations->items->end);
        if ((focus->network == NO_ID || call->owner == focus->network) &&
            rank_matches(narrowing, call->lane) && (!narrowing->by_iteration || meets_iteration))
            calls->items[kept++] = *call;
    }
    calls->count = kept;
    if (narrowing->by_call)
        fit_window(narrowing, calls);
}

static bool in_iterations(const Narrowing *narrowing, const StoredEvent *event) {
    const ScopeArray *chosen = &narrowing->scopes[SCOPE_ITERATION];
    if (chosen->count && narrowing->catalog->loops.items[chosen->items->owner].inferred == LOOP_OF_BLOCKS)
        return block_holds(narrowing->catalog, chosen->items, event);
    return holds(chosen, event->iteration);
}

static bool visit(void *context, const StoredEvent *event) {
    Narrowing *narrowing = context;
    if ((narrowing->by_call && !holds(&narrowing->scopes[SCOPE_CALL], event->call)) ||
        (narrowing->by_iteration && !in_iterations(narrowing, event)))
        return true;
    const Label *label = profile_label(narrowing->profile, event->label);
    const Lane *lane = &narrowing->catalog->lanes.items[event->lane];
    uint32_t device = narrowing->catalog->tracks.items[lane->track].device;
    if (label->row != lane->row)
        return true; /* only in a damaged profile */
    tally_add(
        narrowing->tally,
        &(TallyEvent){
            .start = event->start,
            .end = event->end,
            .track = lane->track,
            .lane = event->lane,
            .device = device,
            .label_id = event->label,
            .label = label,
            .source = label->layer == NO_ID ? 0 : profile_layer(narrowing->profile, label->layer)->source,
        });
    if (narrowing->by_time && (device != NO_ID || lane->track == narrowing->catalog->outline.main_thread))
        measurer_add(&narrowing->measurer, MAX(event->start, narrowing->focus->start),
                     MIN(event->end, narrowing->focus->end), label, device);
    return true;
}

static bool is_in_focus(void *context, uint32_t lane) {
    const Narrowing *narrowing = context;
    const Focus *focus = narrowing->focus;
    uint32_t device = catalog_lane_track(narrowing->catalog, lane)->device;
    return rank_matches(narrowing, lane) &&
           (row_has_layer_time(narrowing->catalog->lanes.items[lane].row) || !focus->layers_only) &&
           (focus->device == NO_ID || device == NO_ID || device == focus->device);
}

static void scan_window(Narrowing *narrowing) {
    const Focus *focus = narrowing->focus;
    int64_t start = narrowing->start, end = narrowing->end;
    /* Clock error can put GPU work before its launch. */
    for (int kind = 0; kind < SCOPE_KIND_COUNT; kind++)
        array_each (scope, &narrowing->scopes[kind])
            start = scope->measure.operations ? MIN(start, scope->gpu_start) : start;
    scan_lanes(narrowing->profile, is_in_focus, MAX(start, focus->start), MIN(end + 1, focus->end), visit,
               narrowing);
}

static void sum_up_scopes(const Narrowing *narrowing, Summary *summary) {
    const Catalog *catalog = narrowing->catalog;
    ScopeList *calls = group_by_owner(&narrowing->scopes[SCOPE_CALL], catalog->networks.count);
    for (size_t id = 0; id < catalog->networks.count; id++) {
        array_push(&summary->networks, catalog->networks.items[id]);
        network_sum_up(array_last(&summary->networks), &calls[id]);
        array_free(&calls[id]);
    }
    free(calls);
    ScopeList *iterations = group_by_owner(&narrowing->scopes[SCOPE_ITERATION], catalog->loops.count);
    for (size_t id = 0; id < catalog->loops.count; id++) {
        if (iterations[id].count) {
            array_push(&summary->loops, catalog->loops.items[id]);
            loop_sum_up(array_last(&summary->loops), &iterations[id]);
        }
        array_free(&iterations[id]);
    }
    free(iterations);
}

/* With the working window of the chosen scopes, or else the time range, or else the profile's own. */
static Summary empty_summary(const Narrowing *narrowing) {
    const Outline *outline = &narrowing->catalog->outline;
    int64_t start = narrowing->start, end = narrowing->end;
    for (ScopeKind kind = 0; kind < SCOPE_KIND_COUNT; kind++) {
        const ScopeArray *scopes = &narrowing->scopes[kind];
        int64_t first, last;
        if ((kind == SCOPE_CALL ? narrowing->by_call : narrowing->by_iteration) && scopes->count &&
            find_working_window(scopes, scopes->items->owner, &first, &last))
            end = CLAMP(last, start, end);
    }
    bool narrowed = narrowing->by_call || narrowing->by_iteration || narrowing->by_time;
    start = narrowed ? start : outline->window_start;
    end = narrowed ? end : outline->window_end;
    return (Summary){.window_start = start, .window_end = end};
}

typedef struct {
    Tally *tally;
    Measurer measurer;
    bool wants_measure;
    int64_t start, end;
    Summary summary;
} Sums;

static void finish_sums(void *state) {
    Sums *sums = state;
    sums->summary.totals = tally_finish(sums->tally, sums->summary.window_start, sums->summary.window_end);
    if (sums->wants_measure)
        sums->summary.measure = measurer_finish(&sums->measurer, sums->start, sums->end, NULL);
    measurer_free(&sums->measurer);
}

static void discard_sums(void *state) {
    summary_free(&((Sums *)state)->summary);
}

static Summary summarize_window(Narrowing *narrowing) {
    const Focus *focus = narrowing->focus;
    if (narrowing->by_iteration || !focus->layers_only)
        choose_iterations(narrowing);
    if (narrowing->by_call || !focus->layers_only)
        choose_calls(narrowing);
    narrowing->tally = tally_new(focus->start, focus->end);
    scan_window(narrowing);

    bool wants_measure = narrowing->by_time && !profile_interrupted(narrowing->profile);
    Sums sums = {narrowing->tally, narrowing->measurer, wants_measure,
                 narrowing->start, narrowing->end,      empty_summary(narrowing)};
    take_last_step(narrowing->profile, (LastStep){finish_sums, discard_sums}, &sums, sizeof sums);
    if (!focus->layers_only)
        sum_up_scopes(narrowing, &sums.summary);
    for (int kind = 0; kind < SCOPE_KIND_COUNT; kind++)
        array_free(&narrowing->scopes[kind]);
    return sums.summary;
}

static void keep_network(Profile *profile, Totals *totals, uint32_t network) {
    size_t layers = 0, operations = 0;
    array_each (total, &totals->layers)
        if (profile_layer(profile, total->layer)->network == network)
            totals->layers.items[layers++] = *total;
    array_each (total, &totals->operations)
        if (profile_layer(profile, total->layer)->network == network)
            totals->operations.items[operations++] = *total;
    totals->layers.count = layers;
    totals->operations.count = operations;
}

Summary profile_summarize(Profile *profile, const Focus *focus) {
    const Catalog *catalog = profile_catalog(profile);
    Narrowing narrowing = {
        .profile = profile,
        .catalog = catalog,
        .focus = focus,
        .by_call = focus->network != NO_ID || focus->call != NO_ID,
        .by_iteration = focus->iteration != NO_ID || focus->iteration_number,
        .by_time = focus->start > 0 || focus->end < LONGEST_PROFILE_NS,
        .start = focus->start,
        .end = MAX(focus->start, MIN(focus->end, catalog->run.duration_ns)),
    };
    if (narrowing.by_iteration || narrowing.by_time || focus->call != NO_ID || focus->device != NO_ID ||
        focus->rank != UNKNOWN || (focus->network != NO_ID && !focus->layers_only))
        return summarize_window(&narrowing);

    Summary summary = {.totals = store_totals(profile, focus->layers_only),
                       .window_start = catalog->outline.window_start,
                       .window_end = catalog->outline.window_end};
    if (focus->network != NO_ID) {
        keep_network(profile, &summary.totals, focus->network);
        leave_out_backward(profile, &summary.totals);
    }
    array_each (network, &catalog->networks)
        array_push(&summary.networks, *network);
    array_each (loop, &catalog->loops)
        array_push(&summary.loops, *loop);
    return summary;
}

void summary_free(Summary *summary) {
    totals_free(&summary->totals);
    array_free(&summary->networks);
    array_free(&summary->loops);
}
