/* The samples of one run, and the totals of just those iterations or calls. */
#include "analysis/statistics.h"
#include "analysis/tally.h"
#include "base/progress.h"
#include "profile/compare_parts.h"

enum { SLOW_FIRST_CALL = 2, STUB_FRACTION = 10 };

typedef struct {
    Profile *profile;
    ScopeKind kind;
    uint8_t *chosen; /* by scope id */
    size_t id_count;
    Tally *tally;
} Gathering;

static int64_t median_time(const ScopeArray *scopes) {
    TimeArray times = {0};
    array_each (scope, scopes)
        array_push(&times, scope->measure.network_ns);
    int64_t median = percentile(&times, 50);
    array_free(&times);
    return median;
}

/* A profiler's final step is often an empty stub. */
static bool is_stub(const ScopeArray *scopes, const Scope *scope, int64_t median) {
    bool is_last = scope == array_last(scopes) || scope[1].number <= scope->number;
    return is_last && !scope->measure.operations && scope->measure.network_ns < median / STUB_FRACTION;
}

/* Leaves the owner's steady scopes, and returns how many of its others there were. */
static int64_t keep_steady(ScopeArray *scopes, ScopeKind kind, uint32_t owner) {
    size_t count = 0;
    array_each (scope, scopes)
        if (scope->owner == owner)
            scopes->items[count++] = *scope;
    scopes->count = count;

    int64_t median = median_time(scopes);
    bool warming = kind == SCOPE_CALL; /* analysis marks the warm-up of loops only */
    size_t kept = 0;
    array_each (scope, scopes) {
        warming = warming && scope->measure.network_ns / SLOW_FIRST_CALL > median;
        if (!warming && !scope->warmup && !scope->unclosed &&
            !(kind == SCOPE_ITERATION && is_stub(scopes, scope, median)))
            scopes->items[kept++] = *scope;
    }
    scopes->count = kept;
    return (int64_t)(count - kept);
}

/* Ranks take each step together, so their times are one sample and not several. */
static void add_samples(Measured *measured, const ScopeArray *scopes) {
    typedef struct {
        int64_t host_ns, network_ns, count;
    } Step;
    Pool numbers = {0};
    ARRAY(Step) steps = {0};
    bool one_series = true;
    for (size_t i = 1; i < scopes->count; i++)
        one_series &= scopes->items[i].number > scopes->items[i - 1].number;
    array_each (scope, scopes) {
        size_t index = one_series ? steps.count : pool_intern(&numbers, &scope->number, sizeof scope->number);
        if (index == steps.count)
            array_push(&steps, (Step){0});
        steps.items[index].host_ns += scope->measure.cpu_ns;
        steps.items[index].network_ns += scope->measure.network_ns;
        steps.items[index].count++;
        measured->host_ns += (double)scope->measure.cpu_ns;
        measured->gpu_ns += (double)scope->measure.gpu_ns;
        for (int part = 0; part < GPU_ACTIVITY_COUNT; part++)
            measured->account[part] += (double)scope->measure.gpu[part];
    }
    array_each (step, &steps) {
        array_push(&measured->host_times.times, step->host_ns / step->count);
        array_push(&measured->network_times.times, step->network_ns / step->count);
    }
    measured->units += (int64_t)scopes->count;
    array_free(&steps);
    pool_free(&numbers);
}

static bool gather(void *context, const StoredEvent *event) {
    Gathering *gathering = context;
    uint32_t scope = gathering->kind == SCOPE_CALL ? event->call : event->iteration;
    if (scope >= gathering->id_count || !gathering->chosen[scope])
        return true;
    const Catalog *catalog = profile_catalog(gathering->profile);
    const Label *label = profile_label(gathering->profile, event->label);
    const Lane *lane = &catalog->lanes.items[event->lane];
    if (label->row == lane->row && label->layer != NO_ID &&
        (kind_is_gpu_operation(label->kind) || label->flags & FLAG_LAYER))
        tally_add(gathering->tally, &(TallyEvent){
                                        .start = event->start,
                                        .end = event->end,
                                        .track = lane->track,
                                        .lane = event->lane,
                                        .device = catalog->tracks.items[lane->track].device,
                                        .label_id = event->label,
                                        .label = label,
                                        .source = profile_layer(gathering->profile, label->layer)->source,
                                    });
    return true;
}

/* One pass over the lanes that hold layer time, however many scopes there are. */
static Totals totals_of(Profile *profile, ScopeKind kind, const ScopeArray *scopes, size_t id_count) {
    Gathering gathering = {profile, kind, memory_new(id_count, 1), id_count,
                           tally_new(0, LONGEST_PROFILE_NS)};
    array_each (scope, scopes) {
        size_t last = kind == SCOPE_CALL ? scope->id : scope->last;
        for (size_t id = scope->id; id <= last && id < id_count; id++)
            gathering.chosen[id] = true;
    }
    const Catalog *catalog = profile_catalog(profile);
    for (uint32_t lane = 0; lane < catalog->lanes.count; lane++) {
        RowKind row = catalog->lanes.items[lane].row;
        progress_report("comparing", lane, catalog->lanes.count);
        if (row == ROW_FUNCTIONS || row == ROW_LAYERS || row == ROW_API || row == ROW_STREAM)
            profile_scan(profile, lane, 0, LONGEST_PROFILE_NS, gather, &gathering);
    }
    free(gathering.chosen);
    return tally_finish(gathering.tally, 0, 0);
}

static Totals whole_totals(Profile *profile) {
    Summary summary = profile_summarize(profile, &WHOLE_PROFILE);
    Totals totals = summary.totals;
    summary.totals = (Totals){0};
    summary_free(&summary);
    return totals;
}

static Totals measure_stated_layers(Measured *measured, Profile *profile) {
    Totals totals = whole_totals(profile);
    int64_t inferences = 1;
    __int128 sum = 0;
    array_each (layer, &totals.layers) {
        inferences = MAX(inferences, layer->calls);
        sum += layer->gpu_ns;
    }
    array_push(&measured->network_times.times, (int64_t)MIN(sum / inferences, LONGEST_PROFILE_NS));
    measured->units += MIN(inferences, LONGEST_PROFILE_NS);
    return totals;
}

static Totals measure_whole_run(Measured *measured, Profile *profile) {
    int64_t duration = profile_catalog(profile)->run.duration_ns;
    Totals totals = whole_totals(profile);
    array_each (device, &totals.devices)
        for (int part = 0; part < GPU_ACTIVITY_COUNT; part++)
            measured->account[part] += (double)device->span.ns[part] / (double)totals.devices.count;
    array_push(&measured->host_times.times, duration);
    array_push(&measured->network_times.times, duration);
    measured->units++;
    return totals;
}

Totals measure_run(Measured *measured, Profile *profile, Unit unit, uint32_t owner) {
    Totals totals;
    if (has_only_totals(profile)) {
        totals = measure_stated_layers(measured, profile);
    } else if (unit == PER_RUN) {
        totals = measure_whole_run(measured, profile);
    } else {
        ScopeKind kind = unit == PER_CALL ? SCOPE_CALL : SCOPE_ITERATION;
        ScopeArray scopes = profile_scopes(profile, kind, 0, LONGEST_PROFILE_NS);
        size_t id_count = scopes.count;
        measured->left_out += keep_steady(&scopes, kind, owner);
        add_samples(measured, &scopes);
        totals = totals_of(profile, kind, &scopes, id_count);
        array_free(&scopes);
    }
    samples_end_run(&measured->host_times);
    samples_end_run(&measured->network_times);
    return totals;
}
