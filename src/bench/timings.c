#include "bench/timings.h"

#include "base/text.h"
#include "bench/figures.h"
#include "profile/losses.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    int64_t start, end, finish, ns; /* it finishes with its GPU work */
    uint32_t track;
    GpuWork work;
} Call;

typedef ARRAY(Call) Calls;

typedef struct {
    Profile *profile;
    const char *name;
    Calls calls;
} RangeSearch;

static int earliest_first(const void *left, const void *right) {
    const Call *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(b->end, a->end);
}

static int by_track(const void *left, const void *right) {
    const Call *a = left, *b = right;
    return a->track != b->track ? COMPARE(a->track, b->track) : earliest_first(left, right);
}

static bool take_if_named(void *context, const StoredEvent *event) {
    RangeSearch *search = context;
    const Label *label = profile_label(search->profile, event->label);
    if (!(label->flags & (FLAG_UNCLOSED | FLAG_CAPTURED)) &&
        (!strcmp(profile_string(search->profile, label->name), search->name) ||
         !strcmp(profile_string(search->profile, label->title), search->name)))
        array_push(&search->calls,
                   (Call){event->start, event->end, MAX(event->end, event->work.end), 0,
                          profile_catalog(search->profile)->lanes.items[event->lane].track, event->work});
    return true;
}

static int64_t busy_between(Profile *profile, uint32_t device, int64_t start, int64_t end) {
    Account account = profile_account(profile, device, start, end);
    return account_total(&account) - account.ns[GPU_IDLE];
}

/* As for a predict call, the wait behind earlier work is left out. A range does not name its GPU, so of
 * those at work when its first operation starts, the one that kept it waiting least counts. */
static int64_t network_time(Profile *profile, const Call *call) {
    size_t devices =
        call->work.operations && call->work.start > call->start ? profile_catalog(profile)->devices.count : 0;
    int64_t queued = INT64_MAX;
    for (uint32_t device = 0; device < devices; device++) {
        if (devices > 1 && !busy_between(profile, device, call->work.start, call->work.start + 1))
            continue;
        int64_t busy = busy_between(profile, device, call->start, call->work.start);
        queued = MIN(queued, busy);
    }
    queued = queued == INT64_MAX ? 0 : queued;
    return MAX(call->finish - queued, call->end) - call->start;
}

/* A range inside another of its name, as an operator that calls itself, is part of the outer one. */
static Calls find_ranges(Profile *profile, const char *name) {
    RangeSearch search = {profile, name, {0}};
    const Catalog *catalog = profile_catalog(profile);
    for (uint32_t lane = 0; lane < catalog->lanes.count; lane++)
        if (catalog->lanes.items[lane].row <= ROW_API && catalog->lanes.items[lane].row != ROW_MARKS)
            profile_scan(profile, lane, 0, LONGEST_PROFILE_NS, take_if_named, &search);
    Calls calls = search.calls;
    array_sort(&calls, by_track);
    size_t kept = 0;
    array_each (call, &calls) {
        if (kept && calls.items[kept - 1].track == call->track && call->start < calls.items[kept - 1].end &&
            call->end <= calls.items[kept - 1].end)
            continue;
        call->ns = network_time(profile, call);
        calls.items[kept++] = *call;
    }
    calls.count = kept;
    return calls;
}

static uint32_t find_network(Profile *profile, const char *name) {
    const Catalog *catalog = profile_catalog(profile);
    for (uint32_t id = 0; name && id < catalog->networks.count; id++)
        if (!strcmp(profile_string(profile, catalog->networks.items[id].name), name))
            return id;
    return name ? NO_ID : catalog->outline.main_network;
}

static Calls find_predict_calls(Profile *profile, uint32_t network) {
    Calls calls = {0};
    ScopeArray scopes = profile_scopes(profile, SCOPE_CALL, 0, LONGEST_PROFILE_NS);
    array_each (scope, &scopes)
        if (scope->owner == network && !scope->unclosed)
            array_push(&calls, (Call){.start = scope->start,
                                      .end = scope->end,
                                      .finish = scope_finish(scope),
                                      .ns = scope->measure.network_ns});
    array_free(&scopes);
    return calls;
}

static void fail_without_calls(Case *own, Profile *profile) {
    const Timed *timed = &own->configuration->timed;
    Buffer known = {0};
    array_each (network, &profile_catalog(profile)->networks)
        buffer_printf(&known, "%s%s", known.count ? ", " : "", profile_string(profile, network->name));
    if (timed->kind == TIME_RANGE)
        case_fail(own, CASE_FAILED, "it has no range named '%s'; 'dlperf-tui run' shows those it has",
                  timed->name);
    else if (timed->name && known.count)
        case_fail(own, CASE_FAILED, "it has no predict function named '%s', only %s", timed->name,
                  buffer_text(&known));
    else
        case_fail(own, CASE_FAILED, "it made no predict calls; mark them, or measure range:NAME or process");
    array_free(&known);
}

/* Over the calls after warm-up, on the GPUs that worked then. */
static void add_utilization(Case *own, Profile *profile, const Call *first, const Call *last) {
    int64_t end = first->start;
    for (const Call *call = first; call <= last; call++)
        end = MAX(end, call->finish);
    for (uint32_t device = 0; device < profile_catalog(profile)->devices.count; device++) {
        Account account = profile_account(profile, device, first->start, end);
        if (account.ns[GPU_IDLE] < account_total(&account)) {
            own->utilization_sum += account_utilization(&account);
            own->utilization_count++;
        }
    }
}

/* An encoder timed without its decoder would pass for the whole model. */
static void warn_of_other_networks(Case *own, Profile *profile) {
    const Catalog *catalog = profile_catalog(profile);
    const Network *timed = &catalog->networks.items[catalog->outline.main_network], *largest = NULL;
    array_each (network, &catalog->networks)
        if (network != timed && (!largest || network->total.network_ns > largest->total.network_ns))
            largest = network;
    if (largest)
        case_warn(own,
                  "only %s is timed, though it also calls %s; measure predict:NAME, or a range around both",
                  profile_string(profile, timed->name), profile_string(profile, largest->name));
}

static void read_calls(Case *own, const Plan *plan, Profile *profile) {
    const Timed *timed = &own->configuration->timed;
    Calls calls = timed->kind == TIME_RANGE ? find_ranges(profile, timed->name)
                                            : find_predict_calls(profile, find_network(profile, timed->name));
    array_sort(&calls, earliest_first);
    int64_t made = (int64_t)calls.count, inner = plan->inner_iterations.value;
    int64_t asked = plan->iterations.value * inner, warming = plan->warmup.value * inner;
    if (!made && (timed->kind || !plan->phases.count)) {
        fail_without_calls(own, profile);
    } else if (made && made < warming + inner) {
        case_fail(own, CASE_FAILED,
                  "it made %" PRId64 " call%s of the %" PRId64 " asked for, which leaves no sample after the "
                  "warm-up; make it read DLPERF_ITERATIONS, or lower the warm-up",
                  made, plural(made), asked);
    } else if (made) {
        if (made != asked)
            case_warn(own, "it made %" PRId64 " call%s, %s than the %" PRId64 " asked for", made,
                      plural(made), made > asked ? "more" : "fewer", asked);
        if (!timed->name)
            warn_of_other_networks(own, profile);
        array_each (call, &calls)
            array_push(&own->calls, call->ns);
        case_end_run(own, plan);
        add_utilization(own, profile, &calls.items[warming], array_last(&calls));
    }
    array_free(&calls);
}

static void read_phases(Case *own, const Plan *plan, Profile *profile) {
    bool any = false;
    for (size_t i = 0; i < plan->phases.count; i++) {
        Calls calls = find_ranges(profile, plan->phases.items[i].text);
        int64_t total = 0;
        array_each (call, &calls)
            total += call->ns;
        if (calls.count) {
            array_push(&own->phases[i].totals, total);
            own->phases[i].calls = (int64_t)calls.count;
        } else {
            case_warn(own, "it has no range named '%s'", plan->phases.items[i].text);
        }
        any |= calls.count > 0;
        array_free(&calls);
    }
    if (!any && !own->samples.times.count && !case_has_failed(own))
        case_fail(own, CASE_FAILED, "it has neither predict calls nor any of the phases; check their names");
}

static void check_shapes(Case *own, Profile *profile) {
    Focus focus = WHOLE_PROFILE;
    focus.layers_only = true;
    Summary summary = profile_summarize(profile, &focus);
    const char *example = NULL;
    bool agrees = false;
    array_each (total, &summary.totals.layers) {
        const char *shape = profile_string(profile, profile_layer(profile, total->layer)->shape);
        if (*shape != '[' || shape[1] == ']')
            continue;
        agrees |= strtoll(shape + 1, NULL, 10) == own->batch_size;
        example = example ? example : shape;
    }
    if (example && !agrees)
        case_warn(own,
                  "no recorded shape begins with the batch size %" PRId64
                  " (one is %s), so the throughput may be wrong",
                  own->batch_size, example);
    summary_free(&summary);
}

/* A call whose GPU work was lost takes only as long as its launches, and would meet any budget. */
static void check_losses(Case *own, Profile *profile) {
    array_each (anomaly, &profile_catalog(profile)->anomalies)
        if (strcmp(profile_string(profile, anomaly->kind), "no-gpu-data") != 0)
            case_warn(own, "%s", profile_string(profile, anomaly->message));
    const char *loss = lost_gpu_work(profile);
    if (!loss)
        return;
    case_warn(own, "%s", loss);
    case_warn(own, "GPU work is missing, so the times may be too short and the throughput too high");
    if (own->configuration->budgets.count && !case_has_failed(own))
        case_fail(own, CASE_FAILED, "its budgets cannot be judged without all its GPU work. %s", loss);
}

void case_read_profile(Case *own, const Plan *plan, Profile *profile) {
    const Catalog *catalog = profile_catalog(profile);
    read_calls(own, plan, profile);
    read_phases(own, plan, profile);
    check_shapes(own, profile);
    for (uint32_t device = 0; device < catalog->devices.count; device++) {
        int64_t peak = device_peak(catalog, device, COUNTER_MEMORY);
        if (peak != UNKNOWN)
            own->metrics[METRIC_DEVICE_MEMORY] = fmax(own->metrics[METRIC_DEVICE_MEMORY], (double)peak);
    }
    check_losses(own, profile);
    if (profile_failure(profile))
        case_fail(own, CASE_FAILED, "%s", profile_failure(profile));
}
