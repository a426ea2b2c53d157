/* The samples of one run, and the totals of just those iterations or calls. */
#include "analysis/statistics.h"
#include "profile/compare_parts.h"

enum { SLOW_FIRST_CALL = 2, STUB_FRACTION = 10 };

/* Of a thousand or so, as it only sets thresholds. */
static int64_t median_time(const ScopeTimes *scopes) {
    TimeArray times = {0};
    for (size_t i = 0; i < scopes->count; i += scopes->count / 1000 + 1)
        array_push(&times, scopes->items[i].network_ns);
    int64_t median = percentile(&times, 50);
    array_free(&times);
    return median;
}

/* A profiler's final step is often an empty stub. */
static bool is_stub(const ScopeTimes *scopes, const ScopeTime *scope, int64_t median) {
    bool is_last = scope == array_last(scopes) || scope[1].number <= scope->number;
    return is_last && !scope->operations && scope->network_ns < median / STUB_FRACTION;
}

/* Leaves the owner's steady scopes, and returns how many of its others there were. */
static int64_t keep_steady(ScopeTimes *scopes, ScopeKind kind, uint32_t owner) {
    size_t count = 0;
    array_each (scope, scopes)
        if (scope->owner == owner)
            scopes->items[count++] = *scope;
    scopes->count = count;

    int64_t median = median_time(scopes);
    bool warming = kind == SCOPE_CALL; /* analysis marks the warm-up of loops only */
    size_t kept = 0;
    array_each (scope, scopes) {
        warming = warming && scope->network_ns / SLOW_FIRST_CALL > median;
        if (!warming && !scope->warmup && !scope->unclosed &&
            !(kind == SCOPE_ITERATION && is_stub(scopes, scope, median)))
            scopes->items[kept++] = *scope;
    }
    scopes->count = kept;
    return (int64_t)(count - kept);
}

/* Ranks take each step together, so their times are one sample and not several. */
static void add_samples(Measured *measured, const ScopeTimes *scopes) {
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
        steps.items[index].host_ns += scope->cpu_ns;
        steps.items[index].network_ns += scope->network_ns;
        steps.items[index].count++;
        measured->host_ns += (double)scope->cpu_ns;
        measured->gpu_ns += (double)scope->gpu_ns;
        for (int part = 0; part < GPU_ACTIVITY_COUNT; part++)
            measured->account[part] += (double)scope->gpu[part];
    }
    array_each (step, &steps) {
        array_push(&measured->host_times.times, step->host_ns / step->count);
        array_push(&measured->network_times.times, step->network_ns / step->count);
    }
    measured->units += (int64_t)scopes->count;
    array_free(&steps);
    pool_free(&numbers);
}

static Totals measure_stated_layers(Measured *measured, Profile *profile) {
    Totals totals = stored_totals(profile, &WHOLE_PROFILE);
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
    Totals totals = stored_totals(profile, &WHOLE_PROFILE);
    array_each (device, &totals.devices)
        for (int part = 0; part < GPU_ACTIVITY_COUNT; part++)
            measured->account[part] += (double)device->span.ns[part] / (double)totals.devices.count;
    array_push(&measured->host_times.times, duration);
    array_push(&measured->network_times.times, duration);
    measured->units++;
    return totals;
}

Totals measure_run(Measured *measured, Profile *profile, Unit unit, uint32_t owner, bool by_gpu_time) {
    Totals totals;
    if (has_only_totals(profile)) {
        totals = measure_stated_layers(measured, profile);
    } else if (unit == PER_RUN) {
        totals = measure_whole_run(measured, profile);
    } else {
        ScopeKind kind = unit == PER_CALL ? SCOPE_CALL : SCOPE_ITERATION;
        ScopeTimes scopes = store_scope_times(profile, kind);
        size_t id_count = scopes.count;
        measured->left_out += keep_steady(&scopes, kind, owner);
        add_samples(measured, &scopes);
        totals = totals_of_scopes(profile, kind, &scopes, id_count, by_gpu_time);
        array_free(&scopes);
    }
    samples_end_run(&measured->host_times);
    samples_end_run(&measured->network_times);
    return totals;
}
