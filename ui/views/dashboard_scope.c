#include "views/dashboard.h"
#include "views/scope_steps.h"

static const Scope no_scope = {.id = NO_ID};

/* A call is all forward work, so its split is that of what is around it. */
static PhaseTotals phases_around(const Dashboard *dashboard, Coverage coverage, const Scope *iteration) {
    if (!dashboard->has_phases || coverage == COVER_NETWORK || iteration->id == NO_ID)
        return dashboard->run_phases;
    Focus focus = WHOLE_PROFILE;
    focus.layers_only = true;
    focus.iteration = iteration->id;
    Summary summary = profile_summarize(dashboard->profile, &focus);
    PhaseTotals phases = totals_by_phase(&summary.totals);
    summary_free(&summary);
    return phases;
}

/* Changes nothing, and returns false, if the user interrupts it. */
static bool dashboard_cover(Dashboard *dashboard, Coverage coverage, Scope call, Scope iteration) {
    Focus focus = WHOLE_PROFILE;
    focus.layers_only = true;
    Measure measure = dashboard->catalog->outline.whole;
    if (coverage == COVER_CALL) {
        focus.call = call.id;
        measure = call.measure;
    } else if (coverage == COVER_NETWORK) {
        focus.network = call.owner;
        measure = dashboard->catalog->networks.items[call.owner].total;
    } else if (coverage == COVER_ITERATION) {
        focus.iteration = iteration.id;
        measure = iteration.measure;
    } else if (coverage == COVER_MARK) {
        focus.start = dashboard->mark.start;
        focus.end = dashboard->mark.end;
    }
    Summary summary = profile_summarize(dashboard->profile, &focus);
    PhaseTotals phases = coverage <= COVER_NETWORK ? phases_around(dashboard, coverage, &iteration)
                                                   : totals_by_phase(&summary.totals);
    if (profile_interrupted(dashboard->profile)) {
        summary_free(&summary);
        return false;
    }
    summary_free(&dashboard->summary);
    dashboard->summary = summary;
    dashboard->measure = coverage == COVER_MARK ? summary.measure : measure;
    dashboard->bottleneck.count = 0;
    describe_bottleneck(&dashboard->bottleneck, dashboard->profile, &focus, &dashboard->measure);
    dashboard->phases = phases;
    dashboard->coverage = coverage;
    dashboard->call = call;
    dashboard->iteration = iteration;
    dashboard_rebuild_tree(dashboard);
    return true;
}

static Scope scope_or_none(Profile *profile, ScopeKind kind, uint32_t id) {
    Scope scope;
    return profile_scope(profile, kind, id, &scope) ? scope : no_scope;
}

/* The main network's first call in the iteration, so that the scope key can go on to it. */
static Scope call_within(const Dashboard *dashboard, const Scope *iteration) {
    Scope call;
    bool found = iteration->id != NO_ID && profile_scope_beside(dashboard->profile, SCOPE_CALL,
                                                                dashboard->catalog->outline.main_network,
                                                                iteration->start, -1, FORWARD, &call);
    return found && call.start < iteration->end
               ? call
               : scope_or_none(dashboard->profile, SCOPE_CALL, dashboard->catalog->outline.opening_call);
}

static bool is_available(const Dashboard *dashboard, Coverage coverage, const Scope *call,
                         const Scope *iteration) {
    switch (coverage) {
    case COVER_CALL:
        return call->id != NO_ID;
    case COVER_NETWORK:
        return call->id != NO_ID && dashboard->catalog->networks.items[call->owner].calls > 1;
    case COVER_ITERATION:
        return iteration->id != NO_ID;
    case COVER_MARK:
        return dashboard->mark.end > dashboard->mark.start;
    default:
        return true;
    }
}

static Place place_of(const StoredEvent *event) {
    return event ? (Place){event->lane, event->start} : (Place){NO_ID, 0};
}

void dashboard_open(Dashboard *dashboard, const StoredEvent *event, TimeRange mark) {
    const Outline *outline = &dashboard->catalog->outline;
    Scope call = scope_or_none(dashboard->profile, SCOPE_CALL, event ? event->call : outline->opening_call);
    Scope iteration = scope_or_none(dashboard->profile, SCOPE_ITERATION,
                                    event ? event->iteration : outline->opening_iteration);
    dashboard->opened = true;
    dashboard->opened_on = place_of(event);
    dashboard->mark = mark;
    Coverage coverage = mark.end > mark.start   ? COVER_MARK
                        : call.id != NO_ID      ? COVER_CALL
                        : iteration.id != NO_ID ? COVER_ITERATION
                                                : COVER_PROFILE;
    if (dashboard->catalog->run.stated_layers && coverage != COVER_MARK)
        coverage = COVER_PROFILE;
    if (call.id == NO_ID)
        call = call_within(dashboard, &iteration);
    layer_tree_free(&dashboard->root);
    dashboard->depth = 0;
    /* There is always something to show: a scope with no layers gives way to the next wider one. */
    bool covered = dashboard_cover(dashboard, coverage, call, iteration);
    if (covered && !dashboard->root.children.count && coverage == COVER_CALL && iteration.id != NO_ID)
        covered = dashboard_cover(dashboard, COVER_ITERATION, call, iteration);
    if (covered && !dashboard->root.children.count && coverage != COVER_MARK)
        covered = dashboard_cover(dashboard, COVER_PROFILE, call, iteration);
    if (covered && !dashboard->root.children.count)
        dashboard_cover(dashboard, coverage, call, iteration);

    const Label *label = event ? profile_label(dashboard->profile, event->label) : NULL;
    if (label && !(label->flags & FLAG_PREDICT) && coverage != COVER_MARK && label->layer != NO_ID)
        dashboard_select_layer(dashboard, label->layer);
}

bool dashboard_was_opened_on(const Dashboard *dashboard, const StoredEvent *event, TimeRange mark) {
    Place place = place_of(event);
    return dashboard->opened && dashboard->opened_on.lane == place.lane &&
           dashboard->opened_on.start == place.start && dashboard->mark.start == mark.start &&
           dashboard->mark.end == mark.end;
}

const char *dashboard_next_coverage(Dashboard *dashboard) {
    Coverage next = dashboard->coverage;
    do
        next = (next + 1) % COVER_COUNT;
    while (!is_available(dashboard, next, &dashboard->call, &dashboard->iteration));
    if (next == dashboard->coverage)
        return "There is no call, iteration or marked range to narrow this to";
    dashboard_cover(dashboard, next, dashboard->call, dashboard->iteration);
    return NULL;
}

const char *dashboard_step(Dashboard *dashboard, ScopeKind kind, Direction direction) {
    Scope from = kind == SCOPE_CALL ? dashboard->call : dashboard->iteration, next;
    const char *message;
    if (!step_scope(dashboard->profile, kind, from.start, from.id, direction, &next, &message))
        return message;
    if (kind == SCOPE_CALL)
        dashboard_cover(dashboard, COVER_CALL, next,
                        scope_or_none(dashboard->profile, SCOPE_ITERATION, next.iteration));
    else
        dashboard_cover(dashboard, COVER_ITERATION, call_within(dashboard, &next), next);
    return message;
}
